name: Inbox conformance
description: Judges an inbox implementation over its adapter or driver, and writes the scorecard to the job summary.
branding:
  icon: inbox
  color: blue

inputs:
  adapter:
    description: The command that starts the adapter. Quotes group words; nothing is expanded.
    default: ""
  driver:
    description: The command that starts a driver, in place of an adapter. It is split like `adapter`.
    default: ""
  seeds:
    description: A range such as 0..200, to simulate instead of running the suite.
    default: ""
  baseline:
    description: A file of known failures.
    default: ""
  strict:
    description: Whether a breach of a SHOULD fails too (true or false).
    default: "false"
  args:
    description: More arguments for `run` or `simulate`, split like `adapter`.
    default: ""
  working-directory:
    description: The folder to run in.
    default: .

outputs:
  verdict:
    description: pass, fail or none.
    value: ${{ steps.run.outputs.verdict }}
  reports:
    description: A folder with report.html and any shrunk failures.
    value: ${{ steps.run.outputs.reports }}

# Inputs reach the scripts as environment variables only, so no input is ever read as shell.
runs:
  using: composite
  steps:
    - id: locate
      shell: bash
      run: '"$GITHUB_ACTION_PATH/.github/action/locate"'
    - id: cache
      uses: actions/cache/restore@v6
      with:
        path: ${{ steps.locate.outputs.root }}
        key: ${{ steps.locate.outputs.key }}
    - if: steps.cache.outputs.cache-hit != 'true'
      shell: bash
      working-directory: ${{ github.action_path }}
      env:
        ROOT: ${{ steps.locate.outputs.root }}
      run: cargo install --locked --path conformance --root "$ROOT" --target-dir "$ROOT-build"
    # Saved before the run, since a job that fails would not save it afterwards.
    - if: steps.cache.outputs.cache-hit != 'true'
      uses: actions/cache/save@v6
      with:
        path: ${{ steps.locate.outputs.root }}
        key: ${{ steps.locate.outputs.key }}
    - id: run
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      env:
        INPUT_ADAPTER: ${{ inputs.adapter }}
        INPUT_DRIVER: ${{ inputs.driver }}
        INPUT_SEEDS: ${{ inputs.seeds }}
        INPUT_BASELINE: ${{ inputs.baseline }}
        INPUT_STRICT: ${{ inputs.strict }}
        INPUT_ARGS: ${{ inputs.args }}
      run: '"$GITHUB_ACTION_PATH/.github/action/run"'

# Judges the pinned runtimes again, and fails if a result differs from the one that is committed.
name: Runtimes

on:
  schedule:
    - cron: "17 4 * * 1"
  workflow_dispatch:

permissions:
  contents: read

jobs:
  runtime:
    strategy:
      fail-fast: false
      matrix:
        runtime: [pi, codex, opencode, claude-code, langgraph, dbos, supercode]
    runs-on: ubuntu-24.04
    timeout-minutes: 180
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - uses: ./.github/toolchain
      - uses: ./.github/sandbox
      - run: cargo xtask runtimes "$RUNTIME" --check
        env:
          RUNTIME: ${{ matrix.runtime }}

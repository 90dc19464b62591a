name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

concurrency:
  group: ci-${{ github.ref }}
  cancel-in-progress: ${{ github.event_name == 'pull_request' }}

jobs:
  checks:
    runs-on: ubuntu-24.04
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
          # The released API is read from an earlier commit.
          fetch-depth: 0
      - uses: ./.github/toolchain
      - uses: ./.github/sandbox
      - uses: mamba-org/setup-micromamba@v3
      - uses: Swatinem/rust-cache@v2
      - run: .ci/run

  action:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-24.04, macos-15]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - id: conformance
        uses: ./
        with:
          adapter: python3 conformance/templates/python/adapter.py
          strict: true
      - uses: actions/upload-artifact@v7
        if: ${{ !cancelled() && steps.conformance.outputs.reports }}
        with:
          name: reports-${{ matrix.os }}
          path: ${{ steps.conformance.outputs.reports }}

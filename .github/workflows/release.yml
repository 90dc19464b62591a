# A tag `vVERSION` makes a draft release with an archive and wheels for each platform, and the npm packages. Run
# by hand, it only builds them.
name: Release

on:
  push:
    tags: ["v[0-9]*"]
  workflow_dispatch:

permissions:
  contents: read

jobs:
  package:
    runs-on: ubuntu-24.04
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - uses: ./.github/toolchain
      - name: The tag names this version
        if: github.ref_type == 'tag'
        run: grep --fixed-strings --line-regexp "version = \"${GITHUB_REF_NAME#v}\"" Cargo.toml
      - run: cargo package --locked --workspace --exclude xtask --exclude inbox-mutants --exclude inbox-runtimes --exclude inbox-bench

  dist:
    strategy:
      fail-fast: false
      matrix:
        # Linux builds are made in Debian 12, so that they run on an older C library than the runner's.
        include:
          - { os: ubuntu-24.04, container: "rust:bookworm" }
          - { os: ubuntu-24.04-arm, container: "rust:bookworm" }
          - { os: macos-15 }
          - { os: macos-15-intel }
    runs-on: ${{ matrix.os }}
    container: ${{ matrix.container }}
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - uses: ./.github/toolchain
      - name: Install maturin
        run: cargo install --locked --no-default-features maturin@1.17.1
      - run: cargo xtask dist
      - uses: actions/upload-artifact@v7
        with:
          name: ${{ matrix.os }}
          path: |
            target/dist/*.tar.gz*
            target/dist/*.whl*
          if-no-files-found: error

  npm:
    needs: dist
    runs-on: ubuntu-24.04
    timeout-minutes: 15
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - uses: ./.github/toolchain
      - uses: actions/download-artifact@v8
        with:
          merge-multiple: true
          path: target/dist
      - run: cargo xtask dist --npm
      - uses: actions/upload-artifact@v7
        with:
          name: npm
          path: target/dist/*.tgz*
          if-no-files-found: error

  release:
    if: github.ref_type == 'tag'
    needs: [package, dist, npm]
    runs-on: ubuntu-24.04
    timeout-minutes: 10
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v8
        with:
          merge-multiple: true
      - run: sha256sum --check ./*.sha256
      - run: gh release create "$GITHUB_REF_NAME" ./* --draft --verify-tag --generate-notes
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}

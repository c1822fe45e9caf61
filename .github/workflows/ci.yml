name: CI

on:
  push:
  pull_request:

permissions:
  contents: read

# These runners have no GPU, so tests that need one are skipped.
jobs:
  debian:
    runs-on: ubuntu-latest
    container:
      image: debian:bookworm
      options: --cap-add SYS_ADMIN # The tests with UHD run in a network namespace of their own.
    strategy:
      fail-fast: false
      matrix:
        script:
          - .ci/run
          - scripts/check-builds address
          - scripts/check-builds thread
    steps:
      - run: apt-get update && apt-get install -y git
      - uses: actions/checkout@v4
      - run: git config --global --add safe.directory "$GITHUB_WORKSPACE"
      - run: ${{ matrix.script }}

  conda-forge:
    runs-on: ubuntu-latest
    container: debian:bookworm
    strategy:
      fail-fast: false
      matrix:
        build: [conda, cuda12]
    steps:
      - run: apt-get update && apt-get install -y bzip2 ca-certificates curl git
      - uses: actions/checkout@v4
      - uses: mamba-org/setup-micromamba@v2
        with:
          init-shell: none
      - run: scripts/check-builds ${{ matrix.build }}

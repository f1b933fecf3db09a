name: Checks

on:
  push:
  pull_request:

permissions:
  contents: read

jobs:
  run:
    name: ${{ matrix.script }} on ${{ matrix.system }}
    runs-on: ubuntu-latest
    container: ${{ matrix.system }}
    timeout-minutes: 45
    strategy:
      fail-fast: false
      matrix:
        script: [test, sanitize, lint]
        system: ["debian:12"]
        include:
          - {script: test, system: "debian:13"}
          - {script: test, system: "ubuntu:24.04"}
    steps:
      # Without git, the checkout is an archive and reports cannot name their commit.
      - run: apt-get update -qq && apt-get install -qqy git ca-certificates
      - uses: actions/checkout@v4
      - run: git config --global --add safe.directory "$GITHUB_WORKSPACE"
      - run: ci/${{ matrix.script }}

  model-check:
    runs-on: ubuntu-latest
    container: debian:12
    timeout-minutes: 30
    steps:
      - run: apt-get update -qq && apt-get install -qqy git ca-certificates
      - uses: actions/checkout@v4
      - run: >-
          ci/check --out reports/traces --json reports/catalog.json --junit reports/catalog.xml
          --html reports/site --markdown "$GITHUB_STEP_SUMMARY"
      - uses: actions/upload-artifact@v4
        if: ${{ !cancelled() }}
        with:
          name: model-check
          path: reports

  prove:
    runs-on: ubuntu-latest
    container: debian:12
    timeout-minutes: 30
    steps:
      - run: apt-get update -qq && apt-get install -qqy git ca-certificates
      - uses: actions/checkout@v4
      - run: ci/install solvers && ci/build pool-prove
      - run: build/bin/pool-prove --solver z3 --markdown "$GITHUB_STEP_SUMMARY"
      - run: build/bin/pool-prove --solver cvc5
      - run: build/bin/pool-prove conform --least-share 95

  reference:
    runs-on: ubuntu-latest
    container: debian:12
    timeout-minutes: 15
    steps:
      - run: apt-get update -qq && apt-get install -qqy git ca-certificates
      - uses: actions/checkout@v4
      - run: git config --global --add safe.directory "$GITHUB_WORKSPACE"
      - run: ci/reference && ci/install check build && ci/examples
      - uses: actions/upload-artifact@v4
        with:
          name: reference
          path: build/reference/html

  workflows:
    runs-on: ubuntu-latest
    timeout-minutes: 10
    steps:
      - uses: actions/checkout@v4
      - uses: mamba-org/setup-micromamba@v2
        with:
          environment-name: lint
          create-args: --channel conda-forge actionlint
      - run: micromamba run --name lint actionlint

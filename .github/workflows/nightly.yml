name: Nightly fuzz

on:
  schedule:
    - cron: "17 2 * * *"
  workflow_dispatch:

permissions:
  contents: read

jobs:
  fuzz:
    runs-on: ubuntu-latest
    container: debian:12
    timeout-minutes: 60
    strategy:
      fail-fast: false
      matrix:
        shard: [1, 2, 3, 4]
    steps:
      - run: apt-get update -qq && apt-get install -qqy git ca-certificates
      - uses: actions/checkout@v4
      # Each shard of each night has a seed of its own, and so scenarios of its own.
      - run: >-
          ci/check fuzz --seed ${{ github.run_number }}${{ matrix.shard }} --time-limit 1200
          --out reports/traces --json reports/fuzz.json --markdown "$GITHUB_STEP_SUMMARY"
      - uses: actions/upload-artifact@v4
        if: ${{ !cancelled() }}
        with:
          name: fuzz-${{ matrix.shard }}
          path: reports

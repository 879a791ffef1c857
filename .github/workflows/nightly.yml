name: Nightly

on:
  schedule:
    - cron: "17 3 * * *"
  workflow_dispatch:

permissions: {}

# One at a time, since each night builds on the history that the last one saved.
concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}

jobs:
  matrix:
    uses: ./.github/workflows/faultline.yml
    permissions:
      contents: read
      issues: write
    with:
      profile: nightly
      nightly: true
      gpu-runs-on: ${{ vars.GPU_RUNNER }}
      build-runs-on: ${{ vars.GPU_RUNNER && 'ubuntu-latest' || '' }}

name: Pull request

on:
  pull_request:
    # `labeled` is how a maintainer lets a fork's commit onto the project's own runners.
    types: [opened, synchronize, reopened, labeled]

permissions: {}

jobs:
  matrix:
    if: github.event.action != 'labeled' || github.event.label.name == 'faultline-approved'
    concurrency:
      group: ${{ github.workflow }}-${{ github.event.pull_request.number }}
      cancel-in-progress: true
    uses: ./.github/workflows/faultline.yml
    permissions:
      contents: read
      pull-requests: write
    with:
      profile: pr
      gpu-runs-on: ${{ vars.GPU_RUNNER }}
      build-runs-on: ${{ vars.GPU_RUNNER && 'ubuntu-latest' || '' }}

# What only a real GPU can check, for each engine. The runner needs an NVIDIA driver, the NVIDIA Container
# Toolkit with a CDI description, micromamba, Docker, Podman and the dagger CLI. The repository variable
# GPU_RUNNER names its label. Pull requests never start this, so no fork's code reaches the runner.
name: GPU

on:
  schedule:
    - cron: "43 5 * * 1"
  workflow_dispatch:

permissions: {}

jobs:
  engine:
    if: vars.GPU_RUNNER != ''
    runs-on: ${{ vars.GPU_RUNNER }}
    timeout-minutes: 90
    permissions:
      contents: read
    strategy:
      fail-fast: false
      matrix:
        engine: [dagger, docker, podman, host]
    env:
      ENGINE: ${{ matrix.engine }}
      _EXPERIMENTAL_DAGGER_GPU_SUPPORT: "1"
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-go@v6
        with:
          go-version-file: go.mod
      - name: Conformance
        run: FAULTLINE_TEST_REQUIRE="$ENGINE,gpu,conda,registry,slow" go test -v -timeout 40m -run "Conformance/$ENGINE" ./pipelines
      - name: cub-reduce
        run: go run ./ci --profile incidents --example cub-reduce --engine "$ENGINE" --strict

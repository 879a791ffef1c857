# The conformance suite on the engines that .ci/run cannot have: Dagger's official one, and Docker.
name: Conformance

on:
  pull_request:
    paths: ["pipelines/**", "ci/tracing*", go.mod, .github/workflows/conformance.yml]
  schedule:
    - cron: "17 5 * * 1"
  workflow_dispatch:

permissions: {}

concurrency:
  group: conformance-${{ github.ref }}
  cancel-in-progress: true

jobs:
  engine:
    name: ${{ matrix.engine }}, image from ${{ matrix.image }}
    runs-on: ubuntu-latest
    timeout-minutes: 45
    permissions:
      contents: read
    strategy:
      fail-fast: false
      matrix:
        include:
          - {engine: dagger, image: registry}
          - {engine: dagger, image: docker} # which Faultline imports into the engine
          - {engine: docker, image: docker}
    env:
      ENGINE: ${{ matrix.engine }}
      FAULTLINE_TEST_REQUIRE: ${{ matrix.engine }},conda,registry,restart
      FAULTLINE_TEST_RESTART_DAGGER: docker restart "$(docker ps --quiet --filter name=dagger-engine)"
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - uses: actions/setup-go@v6
        with:
          go-version-file: go.mod
      - name: Install Faultline and Dagger
        uses: ./
        with:
          dagger: ${{ matrix.engine == 'dagger' }}
      # The action leaves it out, since the runner has conda. Containers can borrow only micromamba.
      - name: Install micromamba
        run: bash action/install.sh micromamba "$RUNNER_TEMP/faultline-bin"
      - name: Pull the image
        if: matrix.image == 'docker'
        run: docker pull debian:12
      # This starts Dagger's engine. In the checkout it would also ask for what matrix.yaml needs, such as a GPU.
      - name: Doctor
        working-directory: ${{ runner.temp }}
        run: faultline doctor --timeout 3m
      - name: Conformance
        run: go test -v -timeout 35m -run "Conformance/$ENGINE" ./pipelines
      - name: Traces
        if: matrix.engine == 'dagger'
        run: go test -v -timeout 5m -run '(IsASpan|OutputIsLive|NotTraced)/dagger' ./ci
      - name: Under dagger run
        if: matrix.engine == 'dagger'
        working-directory: ${{ runner.temp }}
        shell: bash # with pipefail
        run: |
          mkdir project && cd project
          cat >matrix.yaml <<'MATRIX'
          version: 1
          examples: {a: {image: "debian:12", test: "echo answer=$((6 * 7))"}}
          MATRIX
          dagger --progress plain -v run faultline --engine dagger 2>&1 | tee ../progress
          grep -q answer=42 ../progress

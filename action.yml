name: Faultline
description: Run examples across a matrix of versions, and find the release and the commit that broke them.
branding:
  icon: git-commit
  color: red

inputs:
  args:
    description: >-
      Arguments for faultline, split at spaces outside quotes and never read by a shell.
      With none, the action only puts faultline on PATH.
    default: ""
  working-directory:
    description: Where to run it.
    default: "."
  token:
    description: The token for --github. The examples' scripts never get it.
    default: ${{ github.token }}
  dagger:
    description: Install the Dagger CLI that Faultline was built for.
    default: "false"
  conda:
    description: Install micromamba, if the runner has no conda client.
    default: "true"
  cache:
    description: Keep the built program in the Actions cache, which forks can read.
    default: "true"

runs:
  using: composite
  steps:
    - name: Name this version of Faultline
      id: source
      shell: bash
      run: |
        cd "$GITHUB_ACTION_PATH"
        hash=$(find go.mod go.sum schema.go matrix.schema.json ci internal pipelines reporters -type f -exec cksum {} + | LC_ALL=C sort | git hash-object --stdin)
        echo "hash=$hash" >>"$GITHUB_OUTPUT"

    # The first job of a workflow builds it, so that no GPU runner has to. The path is part of the cache's key, and
    # only one in the workspace is the same on every runner.
    - uses: actions/cache/restore@v5
      id: binary
      if: inputs.cache == 'true'
      with:
        path: .faultline-bin
        key: faultline-bin-${{ runner.os }}-${{ runner.arch }}-${{ steps.source.outputs.hash }}

    - uses: actions/setup-go@v6
      if: steps.binary.outputs.cache-hit != 'true'
      with:
        go-version-file: ${{ github.action_path }}/go.mod
        cache: false

    - name: Build Faultline
      if: steps.binary.outputs.cache-hit != 'true'
      shell: bash
      run: CGO_ENABLED=0 GOWORK=off go build -C "$GITHUB_ACTION_PATH" -o "$PWD/.faultline-bin/faultline" ./ci

    # Saved now, before any example's script could touch it.
    - uses: actions/cache/save@v5
      if: inputs.cache == 'true' && steps.binary.outputs.cache-hit != 'true'
      with:
        path: .faultline-bin
        key: ${{ steps.binary.outputs.cache-primary-key }}

    # In the workspace it would be one of the examples' files.
    - name: Put Faultline on PATH
      shell: bash
      run: |
        mkdir -p "$RUNNER_TEMP/faultline-bin"
        mv .faultline-bin/faultline "$RUNNER_TEMP/faultline-bin/"
        rm -r .faultline-bin
        echo "$RUNNER_TEMP/faultline-bin" >>"$GITHUB_PATH"

    # A failure stops nothing, since the examples may need no conda package. One that does says what is missing.
    - name: Provide a conda client
      if: inputs.conda == 'true'
      shell: bash
      run: |
        command -v micromamba || command -v mamba || command -v conda ||
          bash "$GITHUB_ACTION_PATH/action/install.sh" micromamba "$RUNNER_TEMP/faultline-bin" ||
          echo "::warning::The runner has no conda client, and micromamba could not be installed."

    - name: Install Dagger
      if: inputs.dagger == 'true'
      shell: bash
      run: bash "$GITHUB_ACTION_PATH/action/install.sh" dagger "$RUNNER_TEMP/faultline-bin"

    - name: Run Faultline
      if: inputs.args != ''
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      env:
        ARGS: ${{ inputs.args }}
        GITHUB_TOKEN: ${{ inputs.token }}
      run: |
        words=$(xargs printf '%s\n' <<<"$ARGS")
        args=()
        while IFS= read -r word; do args+=("$word"); done <<<"$words"
        # With exec, a cancelled job's signal reaches Faultline, which then stops its containers.
        exec faultline "${args[@]}"

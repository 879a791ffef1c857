# The environment is the cell's own, since steps install more into it.
for: [mamba-org/setup-micromamba]
ignored: ["cache-*", "micromamba-*", download-micromamba, log-level, post-cleanup, init-shell, generate-run-shell]
profile: true
inputs:
  environment-file: {}
  environment-name: {}
  create-args: {}
  condarc: {default: "channels: [conda-forge]"}
  condarc-file: {}
outputs:
  environment-path: {value: "${{ steps.create.outputs.path }}"}
runs:
  steps:
    - uses: install
      with: {package: micromamba, version: latest}
    - shell: bash
      env:
        SETTINGS: ${{ inputs.condarc }}
        SETTINGS_FILE: ${{ inputs.condarc-file }}
      run: |
        root=$RUNNER_TEMP/micromamba
        mkdir -p "$root/conda-meta"
        if [ -n "$SETTINGS_FILE" ]; then cp "$SETTINGS_FILE" "$root/.condarc"; else echo "$SETTINGS" >"$root/.condarc"; fi
        printf '%s=%s\n' MAMBA_ROOT_PREFIX "$root" MAMBA_ALWAYS_YES true >>"$GITHUB_ENV"
        echo 'eval "$(micromamba shell hook --shell bash)"' >"$RUNNER_TEMP/.profile"
    - id: create
      if: inputs.environment-file != '' || inputs.environment-name != ''
      shell: bash
      env:
        FILE: ${{ inputs.environment-file }}
        NAME: ${{ inputs.environment-name }}
        ARGUMENTS: ${{ inputs.create-args }}
      run: |
        [ -n "$NAME" ] || NAME=$(sed -n 's/^name:[^[:alnum:]_]*\([[:alnum:]_.-]*\).*/\1/p' "$FILE")
        set -f # the arguments are split into words, but a * in them is conda's
        micromamba create --name "${NAME:?the environment has no name}" ${FILE:+--file "$FILE"} $ARGUMENTS
        printf 'micromamba activate %q\n' "$NAME" >>"$RUNNER_TEMP/.profile"
        echo "path=$MAMBA_ROOT_PREFIX/envs/$NAME" >>"$GITHUB_OUTPUT"

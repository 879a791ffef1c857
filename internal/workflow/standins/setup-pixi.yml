for: [prefix-dev/setup-pixi]
ignored: ["cache*", "global-cache*", log-level, post-cleanup, pixi-bin-path]
inputs:
  pixi-version: {default: latest}
  run-install: {default: "true"}
  environments: {default: default}
  activate-environment: {default: "false"}
  manifest-path: {}
  working-directory: {default: .}
  locked: {}
  frozen: {}
runs:
  steps:
    - uses: install
      with: {package: pixi, version: "${{ inputs.pixi-version }}"}
    - if: inputs.run-install != 'false'
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      env:
        ENVIRONMENTS: ${{ inputs.environments }}
        MANIFEST: ${{ inputs.manifest-path }}
        LOCK: ${{ inputs.frozen == 'true' && '--frozen' || inputs.locked == 'true' && '--locked' || '' }}
        LOCKED: ${{ inputs.locked }}
      run: |
        if [ -z "$LOCK$LOCKED" ] && [ -f "$(dirname "${MANIFEST:-.}")/pixi.lock" ]; then LOCK=--locked; fi
        for name in $ENVIRONMENTS; do pixi install --environment "$name" $LOCK ${MANIFEST:+--manifest-path "$MANIFEST"}; done
    - if: inputs.activate-environment != 'false'
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      env:
        NAME: ${{ inputs.activate-environment == 'true' && inputs.environments || inputs.activate-environment }}
        MANIFEST: ${{ inputs.manifest-path }}
      run: |
        hook=$(pixi shell-hook --shell bash --environment "$NAME" ${MANIFEST:+--manifest-path "$MANIFEST"})
        declare -A before
        for name in $(compgen -e); do before[$name]=${!name}; done
        eval "$hook"
        for name in $(compgen -e); do
          [ "${before[$name]-}" = "${!name}" ] || printf '%s<<END_OF_VALUE\n%s\nEND_OF_VALUE\n' "$name" "${!name}" >>"$GITHUB_ENV"
        done

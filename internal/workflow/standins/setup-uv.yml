for: [astral-sh/setup-uv]
# The action can read uv's version from the project. uv checks that `required-version` itself.
ignored:
  - "*cache*"
  - checksum
  - github-token
  - ignore-empty-workdir
  - add-problem-matchers
  - quiet
  - download-from-astral-mirror
inputs:
  version: {}
  version-file: {}
  python-version: {}
  activate-environment: {}
  venv-path: {default: .venv}
  no-project: {}
  working-directory: {default: .}
outputs:
  cache-hit: {value: "false"}
runs:
  steps:
    - if: inputs.version-file != ''
      uses: note
      with: {text: "cells get the newest uv, and not the one in version-file"}
    - if: inputs.version == ''
      uses: install
      with: {package: uv, version: latest}
    - if: inputs.version != ''
      uses: install
      with: {package: uv, version: "${{ inputs.version }}"}
    # uv finds this Python, and downloads any that conda does not have.
    - if: inputs.python-version != ''
      uses: install
      with: {package: python, version: "${{ inputs.python-version }}", optional: true}
    - if: inputs.python-version != ''
      shell: bash
      env:
        UV_PYTHON: ${{ inputs.python-version }}
      run: echo "UV_PYTHON=$UV_PYTHON" >>"$GITHUB_ENV"
    - if: inputs.activate-environment == 'true'
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      env:
        VENV: ${{ inputs.venv-path }}
      run: |
        uv venv ${{ inputs.no-project == 'true' && '--no-project' || '' }} "$VENV"
        cd "$VENV"
        echo "VIRTUAL_ENV=$PWD" >>"$GITHUB_ENV"
        echo "$PWD/bin" >>"$GITHUB_PATH"

# Poetry gets a virtual environment of the job's Python, as from its own installer.
for: [snok/install-poetry]
ignored: [installer-parallel]
inputs:
  version: {default: latest}
  virtualenvs-create: {default: "true"}
  virtualenvs-in-project: {default: "false"}
  virtualenvs-path: {}
  plugins: {}
runs:
  steps:
    - shell: bash
      env:
        REQUIREMENT: ${{ inputs.version == 'latest' && 'poetry' || format('poetry=={0}', inputs.version) }}
        PLUGINS: ${{ inputs.plugins }}
        IN_PROJECT: ${{ inputs.virtualenvs-in-project }}
        FOLDER: ${{ inputs.virtualenvs-path }}
      run: |
        home=$RUNNER_TEMP/poetry
        python3 -m venv "$home"
        "$home/bin/pip" install --quiet "$REQUIREMENT" $PLUGINS
        mkdir "$home/path"
        ln -s "$home/bin/poetry" "$home/path"
        echo "$home/path" >>"$GITHUB_PATH"
        FOLDER=${FOLDER:-$home/virtualenvs}
        printf '%s=%s\n' POETRY_VIRTUALENVS_IN_PROJECT "$IN_PROJECT" POETRY_VIRTUALENVS_PATH "${FOLDER/#\~/$HOME}" >>"$GITHUB_ENV"
    - if: inputs.virtualenvs-create == 'false'
      shell: bash
      run: echo POETRY_VIRTUALENVS_CREATE=false >>"$GITHUB_ENV"

for: [actions/setup-python]
ignored: ["cache*", check-latest, token, allow-prereleases, update-environment, pip-version]
inputs:
  python-version: {}
  python-version-file: {default: .python-version}
  architecture: {default: x64}
  freethreaded: {}
outputs:
  cache-hit: {value: "false"}
runs:
  steps:
    - if: inputs.architecture == 'x86' || inputs.freethreaded == 'true'
      uses: todo
      with: {text: actions/setup-python for a 32-bit or free-threaded Python}
    - uses: install
      with:
        action: actions/setup-python
        package: python
        version: ${{ inputs.python-version }}
        file: ${{ inputs.python-version-file }}

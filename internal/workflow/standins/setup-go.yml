for: [actions/setup-go]
ignored: ["cache*", check-latest, token, architecture]
inputs:
  go-version: {}
  go-version-file: {}
outputs:
  cache-hit: {value: "false"}
runs:
  steps:
    - uses: install
      with:
        action: actions/setup-go
        package: go
        version: ${{ inputs.go-version }}
        file: ${{ inputs.go-version-file }}

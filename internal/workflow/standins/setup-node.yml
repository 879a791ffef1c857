for: [actions/setup-node]
# The registry's settings are for publishing, which fails without them.
ignored: ["cache*", package-manager-cache, check-latest, token, architecture, registry-url, scope, always-auth]
inputs:
  node-version: {}
  node-version-file: {}
outputs:
  cache-hit: {value: "false"}
runs:
  steps:
    - uses: install
      with:
        action: actions/setup-node
        package: nodejs
        version: ${{ inputs.node-version }}
        file: ${{ inputs.node-version-file }}

for: [actions/setup-java]
# The server's and GPG's settings are for publishing, which fails without them.
ignored: ["cache*", check-latest, token, job-status, "server-*", "gpg-*", settings-path, overwrite-settings, "mvn-toolchain-*"]
inputs:
  java-version: {}
  java-version-file: {}
  java-package: {default: jdk}
  distribution: {}
  architecture: {default: x64}
outputs:
  cache-hit: {value: "false"}
runs:
  steps:
    - if: inputs.architecture == 'x86'
      uses: todo
      with: {text: actions/setup-java for a 32-bit JDK}
    - if: startsWith(inputs.distribution, 'graal') || inputs.distribution == 'semeru' || contains(inputs.distribution, 'openj9') || contains(inputs.java-package, '+')
      uses: note
      with: {text: "cells get conda's plain OpenJDK, and not this kind of JDK"}
    - uses: install
      with:
        action: actions/setup-java
        package: openjdk
        version: ${{ inputs.java-version }}
        file: ${{ inputs.java-version-file }}
        distribution: ${{ inputs.distribution }}

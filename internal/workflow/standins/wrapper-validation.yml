for: [gradle/actions/wrapper-validation, gradle/wrapper-validation-action]
ignored: ["*"]
runs:
  steps:
    - uses: note
      with: {text: "the check of the Gradle wrapper's checksum is left out"}

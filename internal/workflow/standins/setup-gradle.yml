# Mostly a cache. Its older versions also run Gradle, if they are given `arguments`.
for: [gradle/actions/setup-gradle, gradle/gradle-build-action]
ignored:
  - "*cache*"
  - "*job-summary*"
  - "dependency-graph*"
  - "build-scan-*"
  - "develocity-*"
  - "*-wrappers"
  - artifact-retention-days
  - github-token
inputs:
  gradle-version: {}
  arguments: {}
  build-root-directory: {default: .}
runs:
  steps:
    - if: inputs.gradle-version != '' && inputs.gradle-version != 'wrapper'
      uses: install
      with:
        package: gradle
        version: ${{ inputs.gradle-version == 'current' && 'latest' || inputs.gradle-version }}
    - if: inputs.arguments != ''
      is-test: true
      shell: bash
      working-directory: ${{ inputs.build-root-directory }}
      env:
        GRADLE_ARGUMENTS: ${{ inputs.arguments }}
      # xargs splits words and quotes as the action does, and runs none of them as code.
      run: echo "$GRADLE_ARGUMENTS" | xargs ${{ (inputs.gradle-version == '' || inputs.gradle-version == 'wrapper') && './gradlew' || 'gradle' }}

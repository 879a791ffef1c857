# The action installs only the launcher. The project's build.properties chooses the version of sbt.
for: [sbt/setup-sbt]
ignored: ["*"]
runs:
  steps:
    - uses: install
      with: {package: sbt, version: latest}

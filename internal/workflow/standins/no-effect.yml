# Whatever their inputs, these change nothing that a test sees. Actions that publish test reports are not among
# them, since they may be what fails the job.
for:
  - actions/cache/save
  - codecov/codecov-action
  - codecov/test-results-action
  - coverallsapp/github-action
  - github/codeql-action/upload-sarif
  - jlumbroso/free-disk-space
  - step-security/harden-runner
  - styfle/cancel-workflow-action
ignored: ["*"]

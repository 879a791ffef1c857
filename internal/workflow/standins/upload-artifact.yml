for: [actions/upload-artifact]
ignored: ["*"]
inputs:
  if-no-files-found: {}
runs:
  steps:
    - if: inputs.if-no-files-found == 'error'
      uses: note
      with: {text: "this upload is left out, so a cell does not fail when its files are missing"}

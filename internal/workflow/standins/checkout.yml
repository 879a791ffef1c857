# A cell starts in a copy of the repository. Another `repository`, `ref` or `path` is a TODO.
for: [actions/checkout]
ignored: [token, "ssh-*", persist-credentials, clean, filter, "sparse-checkout*", show-progress, set-safe-directory, github-server-url]
inputs:
  fetch-depth: {default: "1"}
  fetch-tags: {}
  submodules: {default: "false"}
  lfs: {}
runs:
  steps:
    - if: inputs.fetch-depth != '1' || inputs.fetch-tags == 'true'
      uses: note
      with: {text: "a cell gets the repository's files, but not its git history"}
    - if: inputs.submodules != 'false' || inputs.lfs == 'true'
      uses: note
      with: {text: "submodules and LFS files are not fetched; a cell gets those that your checkout has"}

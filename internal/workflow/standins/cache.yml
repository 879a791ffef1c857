# A job must work when its cache is empty, so every cache is a miss. Faultline has caches of its own.
for: [actions/cache, actions/cache/restore, coursier/cache-action, Swatinem/rust-cache]
ignored: ["*"]
inputs:
  fail-on-cache-miss: {}
outputs:
  cache-hit: {value: ""}
  cache-matched-key: {value: ""}
runs:
  steps:
    - if: inputs.fail-on-cache-miss == 'true'
      uses: todo
      with: {text: "a cache that another job must fill (fail-on-cache-miss)"}

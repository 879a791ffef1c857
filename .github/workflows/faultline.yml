# plan → shards → merge → bisect → publish. docs/github.md says how to call it.
#
# Each job has the project in project/, Faultline in faultline/ and the state folder in state/. No expression
# stands inside a `run:`; values reach the scripts as environment variables.
name: Faultline

on:
  workflow_call:
    inputs:
      profile:
        description: A profile of the matrix file.
        type: string
        default: ""
      nightly:
        description: >-
          Take the newest versions, refresh images and setup steps, be strict, bisect new failures and keep the history.
          Otherwise cells run on their last green versions.
        type: boolean
        default: false
      file:
        description: The matrix file.
        type: string
        default: matrix.yaml
      changed:
        description: A commit. Only the examples that differ from it run.
        type: string
        default: ""
      engine:
        description: Where cells run.
        type: string
        default: auto
      shards:
        description: The most jobs to run cells in; 0 goes by their past durations.
        type: number
        default: 0
      runs-on:
        description: The runner for whatever names no other.
        type: string
        default: ubuntu-latest
      gpu-runs-on:
        description: The runner for cells that need a GPU and have no `runs-on`.
        type: string
        default: ""
      bisect-time:
        description: How long one bisect may take in a night. An unfinished one goes on the next.
        type: string
        default: 2h
      bisect-lanes:
        description: How many probes of one bisect may run at once on its runner.
        type: number
        default: 1
      name:
        description: Tells the history and the artifacts of one matrix file from another's.
        type: string
        default: faultline
      faultline-repository:
        description: The repository that holds this workflow, if it is not the caller's.
        type: string
        default: ""
      faultline-ref:
        description: The version of it that the caller's `uses:` names.
        type: string
        default: ""

env:
  FILE: ${{ inputs.file }}
  ENGINE: ${{ inputs.engine }}

defaults:
  run:
    shell: bash

# Every `runs-on` starts with the same test. It keeps a fork's commit on GitHub's own runners unless this very run
# was started by a maintainer's label. It is no job's output, since the fork's code runs in those jobs.
jobs:
  plan:
    runs-on: &runner >-
      ${{ github.event.pull_request && github.event.pull_request.head.repo.full_name != github.repository
      && !(github.event.action == 'labeled' && github.event.label.name == 'faultline-approved') && 'ubuntu-latest'
      || inputs.runs-on }}
    timeout-minutes: 20
    permissions:
      contents: read
    outputs:
      shards: ${{ steps.plan.outputs.shards }}
    steps:
      - uses: actions/checkout@v6
        with:
          path: project
          persist-credentials: false
          fetch-depth: ${{ inputs.changed && '0' || '1' }}
      - &source
        uses: actions/checkout@v6
        with:
          repository: ${{ inputs.faultline-repository || github.repository }}
          ref: ${{ inputs.faultline-ref }}
          path: faultline
          persist-credentials: false
      - &install
        uses: ./faultline
      - &clear
        name: Clear an earlier job's results, and keep its toolchains
        run: rm -rf state/runs state/bisects state/*.json state/report.* changed
      - &history
        uses: actions/cache/restore@v5
        with:
          path: |
            state/history.json
            state/bisects
          key: ${{ inputs.name }}.history.${{ github.run_id }}.${{ github.run_attempt }}
          restore-keys: ${{ inputs.name }}.history.
      - name: Resolve the versions and pack the cells
        id: plan
        working-directory: project
        env:
          PROFILE: ${{ inputs.profile }}
          CHANGED: ${{ inputs.changed }}
          SHARDS: ${{ inputs.shards }}
          VERSIONS: ${{ inputs.nightly && 'latest' || 'last-green' }}
          GITHUB_TOKEN: ${{ github.token }} # for lists of releases
        run: |
          shards=$(faultline plan -f "$FILE" --state ../state --profile "$PROFILE" --versions "$VERSIONS" \
            --changed "$CHANGED" --shards "$SHARDS" --out ../state/plan.json --job-matrix)
          echo "shards=$shards" >>"$GITHUB_OUTPUT"
      - uses: actions/upload-artifact@v7
        with:
          name: ${{ inputs.name }}.plan
          path: state/plan.json
          overwrite: true
          retention-days: 7

  shard:
    name: shard ${{ matrix.shard }}
    needs: plan
    if: needs.plan.outputs.shards != '[]'
    strategy:
      fail-fast: false
      matrix:
        include: ${{ fromJSON(needs.plan.outputs.shards) }}
    runs-on: &cells-runner >-
      ${{ github.event.pull_request && github.event.pull_request.head.repo.full_name != github.repository
      && !(github.event.action == 'labeled' && github.event.label.name == 'faultline-approved') && 'ubuntu-latest'
      || matrix.runs_on || matrix.gpu && inputs.gpu-runs-on || inputs.runs-on }}
    timeout-minutes: 360
    permissions:
      contents: read
    steps:
      - uses: actions/checkout@v6
        with:
          path: project
          persist-credentials: false
      - *source
      - *install
      - *clear
      - &plan
        uses: actions/download-artifact@v8
        with:
          name: ${{ inputs.name }}.plan
          path: state
      - name: Run the cells
        timeout-minutes: 345 # leaves time to hand on the cells that have finished
        # Where a pull request's GPU cells can only be built, this shard alone shows nothing. `publish` judges the whole.
        continue-on-error: ${{ !inputs.nightly && !!matrix.gpu }}
        working-directory: project
        env:
          SHARD: ${{ matrix.shard }}
          STRICT: ${{ inputs.nightly && '--strict' || '' }}
          REFRESH: ${{ inputs.nightly && '--refresh' || '' }}
        run: |
          exec faultline run -f "$FILE" --state ../state --plan ../state/plan.json --shard "$SHARD" --engine "$ENGINE" \
            ${STRICT:+"$STRICT"} ${REFRESH:+"$REFRESH"}
      - uses: actions/upload-artifact@v7
        if: always()
        with:
          name: ${{ inputs.name }}.shard.${{ matrix.number }}
          path: state/runs
          overwrite: true
          retention-days: 7

  merge:
    needs: [plan, shard]
    if: ${{ !cancelled() && needs.plan.result == 'success' }}
    runs-on: *runner
    timeout-minutes: 20
    permissions:
      contents: read
    outputs:
      bisects: ${{ steps.merge.outputs.bisects }}
    steps:
      - *source
      - *install
      - *clear
      - *history
      - *plan
      - &shards
        uses: actions/download-artifact@v8
        with:
          pattern: ${{ inputs.name }}.shard.*
          path: state/runs
          merge-multiple: true
      - name: Merge the shards into the history
        id: merge
        run: |
          # 1 and 3 are the run's verdict, which the last job gives.
          bisects=$(faultline report --state state --plan state/plan.json --result state/result.json --job-matrix) || [[ $? == [13] ]]
          echo "bisects=$bisects" >>"$GITHUB_OUTPUT"
      - uses: actions/upload-artifact@v7
        with:
          name: ${{ inputs.name }}.merged
          path: |
            state/result.json
            state/history.json
            state/bisects
          overwrite: true
          retention-days: 7

  bisect:
    name: bisect ${{ matrix.cell }}
    needs: merge
    if: ${{ !cancelled() && inputs.nightly && needs.merge.result == 'success' && needs.merge.outputs.bisects != '[]' }}
    strategy:
      fail-fast: false
      matrix:
        include: ${{ fromJSON(needs.merge.outputs.bisects) }}
    runs-on: *cells-runner
    timeout-minutes: 360
    permissions:
      contents: read
    steps:
      - uses: actions/checkout@v6
        with:
          path: project
          persist-credentials: false
          fetch-depth: 0 # the project's own commits are suspects too
      - *source
      - *install
      - *clear
      - &merged
        uses: actions/download-artifact@v8
        with:
          name: ${{ inputs.name }}.merged
          path: state
      - name: Bisect one cell's failures
        timeout-minutes: 345
        working-directory: project
        env:
          CELL: ${{ matrix.cell }}
          CAUSES: ${{ matrix.causes }}
          PROFILE: ${{ inputs.profile || 'default' }}
          TIME: ${{ inputs.bisect-time }}
          LANES: ${{ inputs.bisect-lanes }}
          GITHUB_TOKEN: ${{ github.token }} # for lists of releases
        run: |
          mkdir -p ../state/bisects && touch ../state/started.json
          # This runner's cached setup steps may be older than the failure, hence --refresh.
          # 1 says that there is no single culprit, which is an answer too.
          faultline bisect -f "$FILE" --state ../state --new --cell "$CELL" --cause "$CAUSES" --profile "$PROFILE" \
            --engine "$ENGINE" --strict --refresh --max-time "$TIME" --lanes "$LANES" || [[ $? == 1 ]]
      - name: Pick out this job's search, so that it overwrites no other's
        if: always()
        run: mkdir -p changed && find state/bisects -type f -newer state/started.json -exec cp {} changed \;
      - uses: actions/upload-artifact@v7
        if: always()
        with:
          name: ${{ inputs.name }}.bisect.${{ matrix.number }}
          path: changed
          if-no-files-found: ignore
          overwrite: true
          retention-days: 7

  # The check to require. It runs, and fails, even when there is nothing to report, since a skipped check would
  # pass. It alone takes the caller's permissions, and it runs none of the project's examples.
  publish:
    needs: [merge, bisect]
    if: ${{ !cancelled() }}
    runs-on: *runner
    timeout-minutes: 20
    steps:
      - *source
      - *install
      - *clear
      - *merged
      - *shards
      - uses: actions/download-artifact@v8
        with:
          pattern: ${{ inputs.name }}.bisect.*
          path: state/bisects
          merge-multiple: true
      - uses: actions/cache/save@v5
        if: inputs.nightly
        with:
          path: |
            state/history.json
            state/bisects
          key: ${{ inputs.name }}.history.${{ github.run_id }}.${{ github.run_attempt }}
      - name: Report
        env:
          GITHUB_TOKEN: ${{ github.token }}
        run: faultline report state/result.json --state state --github --result state/result.json --html state/report.html --junit state/report.xml
      - uses: actions/upload-artifact@v7
        if: ${{ !cancelled() }}
        with:
          name: ${{ inputs.name }}.report
          path: |
            state/report.html
            state/report.xml
            state/result.json
            state/runs
          overwrite: true

# plan → builds → shards → merge → bisect → fix → publish. docs/github.md says how to call it.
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
        description: The runner for whatever names no other. One label, or JSON such as ["self-hosted", "linux"].
        type: string
        default: ubuntu-latest
      gpu-runs-on:
        description: The runner for cells that need a GPU and have no `runs-on`.
        type: string
        default: ""
      build-runs-on:
        description: A runner that builds the cells that need a GPU, so that the GPU's runner only tests them.
        type: string
        default: ""
      upload-private-builds:
        description: Use `build-runs-on` even with secrets. Whoever can read the repository can download the builds.
        type: boolean
        default: false
      disk:
        description: The disk that a shard's images and toolchains should fit; 0 is no limit.
        type: string
        default: 14GB
      cache-megabytes:
        description: How much of the Actions cache one night's downloads and toolchains may take; 0 carries none.
        type: number
        default: 4000
      dagger:
        description: Install the Dagger CLI where cells run.
        type: boolean
        default: false
      submodules:
        description: Check out the project's submodules.
        type: boolean
        default: true
      lfs:
        description: Fetch the project's LFS files.
        type: boolean
        default: true
      forks-skip-secrets:
        description: On a fork's pull request, skip the examples that need a secret. Otherwise they fail the check.
        type: boolean
        default: false
      bisect-time:
        description: How long one bisect may take in a night. An unfinished one goes on the next.
        type: string
        default: 2h
      bisect-lanes:
        description: How many probes of one bisect may run at once on its runner.
        type: number
        default: 1
      fix:
        description: >-
          At night, prove the edit for each culprit and the lifting of each hold that is no longer needed, and send them as
          pull requests. The caller grants `contents: write` and `pull-requests: write`, or gives `fix-token`.
        type: boolean
        default: false
      name:
        description: Tells the history and the artifacts of one matrix file from another's.
        type: string
        default: faultline
      faultline-repository:
        description: The repository that holds Faultline. The default is this workflow's.
        type: string
        default: ""
      faultline-ref:
        description: The version of Faultline. The default is this workflow's commit.
        type: string
        default: ""
    secrets:
      env:
        description: The examples' secrets, as NAME=value lines. A value of several lines goes between NAME<<END and END.
        required: false
      registry-logins:
        description: A container registry, a user and a password on each line.
        required: false
      maven-settings:
        description: The text of a settings.xml.
        required: false
      git-token:
        description: A token that can read the project, its private submodules and any other private repository that it names.
        required: false
      faultline-token:
        description: A token that can read Faultline's repository, if that is private.
        required: false
      fix-token:
        description: A token for the pull requests of `fix`, so that their checks start without anyone's approval.
        required: false

env:
  FILE: ${{ inputs.file }}
  ENGINE: ${{ inputs.engine }}
  GIT_LFS_SKIP_SMUDGE: ${{ !inputs.lfs }} # a bisect's older commits get LFS files only if today's has them
  # Not empty for a fork's pull request. GitHub can be set to send secrets to those, so each use of one tests this.
  FORK: ${{ github.event.pull_request && github.event.pull_request.head.repo.full_name != github.repository && 'true' || '' }}

defaults:
  run:
    shell: bash

# Every `runs-on` starts with the same test. It keeps a fork's commit on GitHub's own runners unless this very run
# was started by a maintainer's label. It is no job's output, since the fork's code runs in those jobs.
# A runner's name that has a quote in it is JSON.
jobs:
  plan:
    runs-on: &runner >-
      ${{ github.event.pull_request && github.event.pull_request.head.repo.full_name != github.repository
      && !(github.event.action == 'labeled' && github.event.label.name == 'faultline-approved') && 'ubuntu-latest'
      || contains(inputs.runs-on, '"') && fromJSON(inputs.runs-on) || inputs.runs-on }}
    timeout-minutes: 20
    permissions:
      contents: read
    outputs:
      shards: ${{ steps.plan.outputs.shards }}
      builds: ${{ steps.plan.outputs.builds }}
    steps:
      - uses: actions/checkout@v6
        with:
          path: project
          token: &git-token ${{ !env.FORK && secrets.git-token || github.token }}
          persist-credentials: false
          submodules: &submodules ${{ inputs.submodules && 'recursive' || 'false' }}
          # A pull request is compared with the commit of the last green run.
          fetch-depth: ${{ inputs.nightly && !inputs.changed && '1' || '0' }}
      - &source
        uses: actions/checkout@v6
        with:
          repository: ${{ inputs.faultline-repository || job.workflow_repository || github.repository }}
          ref: ${{ inputs.faultline-ref || !inputs.faultline-repository && job.workflow_sha || '' }}
          path: faultline
          token: ${{ !env.FORK && secrets.faultline-token || github.token }}
          persist-credentials: false
      - uses: ./faultline
        with:
          cache: &source-is-public ${{ !secrets.faultline-token }}
      - &clear
        name: Clear an earlier job's results, and keep its toolchains
        run: rm -rf state/runs state/bisects state/*.json state/report.* state/builds state/carried state/bisects-before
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
          DISK: ${{ inputs.disk }}
          VERSIONS: ${{ inputs.nightly && 'latest' || 'last-green' }}
          # Builds pass as artifacts, which any reader of the repository can download. So one made with a secret stays on its runner.
          BUILD_APART: >-
            ${{ inputs.build-runs-on && (inputs.upload-private-builds
            || !(secrets.env || secrets.registry-logins || secrets.maven-settings || secrets.git-token)) && 'true' || '' }}
          GITHUB_TOKEN: *git-token # for lists of releases
          FAULTLINE_SECRETS: &secrets ${{ !env.FORK && secrets.env || '' }}
          FAULTLINE_REGISTRY_LOGINS: &logins ${{ !env.FORK && secrets.registry-logins || '' }}
          FAULTLINE_MAVEN_SETTINGS: &maven ${{ !env.FORK && secrets.maven-settings || '' }}
          FAULTLINE_GIT_TOKEN: &given-git-token ${{ !env.FORK && secrets.git-token || '' }}
        run: |
          mkdir -p ../state && echo '[]' >../state/builds.json
          shards=$(faultline plan -f "$FILE" --state ../state --profile "$PROFILE" --versions "$VERSIONS" --changed "$CHANGED" \
            --shards "$SHARDS" --disk "$DISK" --out ../state/plan.json --job-matrix ${BUILD_APART:+--gpu-job-matrix ../state/builds.json})
          echo "shards=$shards" >>"$GITHUB_OUTPUT"
          echo "builds=$(<../state/builds.json)" >>"$GITHUB_OUTPUT"
      - uses: actions/upload-artifact@v7
        with:
          name: ${{ inputs.name }}.plan
          path: state/plan.json
          overwrite: true
          retention-days: 7

  # `shard`, `build` and `gpu-shard` have the same steps. ROLE says which of them a job is.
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
      || matrix.labels
      || matrix.gpu && (contains(inputs.gpu-runs-on, '"') && fromJSON(inputs.gpu-runs-on) || inputs.gpu-runs-on)
      || contains(inputs.runs-on, '"') && fromJSON(inputs.runs-on) || inputs.runs-on }}
    timeout-minutes: 360
    permissions:
      contents: read
    env:
      ROLE: whole
    steps: &cells
      - uses: actions/checkout@v6
        with:
          path: project
          token: *git-token
          persist-credentials: false
          submodules: *submodules
      - *source
      - &lfs
        name: Fetch LFS files
        if: inputs.lfs
        working-directory: project
        env:
          TOKEN: *git-token
        run: bash ../faultline/action/pull-lfs.sh
      - &install-for-cells
        uses: ./faultline
        with:
          cache: *source-is-public
          dagger: ${{ inputs.dagger }}
      - *clear
      - &plan
        uses: actions/download-artifact@v8
        with:
          name: ${{ inputs.name }}.plan
          path: state
      - uses: actions/download-artifact@v8
        if: env.ROLE == 'test'
        with:
          name: ${{ inputs.name }}.builds.${{ matrix.number }}
          path: state/builds
      # A self-hosted runner keeps its own.
      - &carried
        id: carried
        uses: actions/cache/restore@v5
        if: runner.environment == 'github-hosted' && inputs.cache-megabytes > 0
        with:
          path: state/carried
          key: ${{ inputs.name }}.carried.${{ runner.os }}.${{ runner.arch }}.${{ matrix.example }}.${{ matrix.toolchain }}.${{ github.run_id }}
          restore-keys: |
            ${{ inputs.name }}.carried.${{ runner.os }}.${{ runner.arch }}.${{ matrix.example }}.${{ matrix.toolchain }}.
            ${{ inputs.name }}.carried.${{ runner.os }}.${{ runner.arch }}.${{ matrix.example }}.
      - name: Run the cells
        id: cells
        timeout-minutes: 345 # leaves time to hand on the cells that have finished
        working-directory: project
        env:
          SHARD: ${{ matrix.shard }}
          NIGHTLY: ${{ inputs.nightly && 'true' || '' }}
          MAY_LACK_SECRETS: ${{ env.FORK && inputs.forks-skip-secrets && 'true' || '' }}
          # Only the default branch's caches reach other branches, so pull requests store none.
          SHARES: >-
            ${{ inputs.nightly && env.ROLE != 'test' && steps.carried.outcome == 'success'
            && steps.carried.outputs.cache-hit != 'true' && matrix.cache_shares || '' }}
          MEGABYTES: ${{ inputs.cache-megabytes }}
          FAULTLINE_SECRETS: *secrets
          FAULTLINE_REGISTRY_LOGINS: *logins
          FAULTLINE_MAVEN_SETTINGS: *maven
          FAULTLINE_GIT_TOKEN: *given-git-token
        run: |
          # A shard fails only for a cell that failed or has no verdict, so that "Re-run failed jobs" repeats just those.
          flags=(--allow-untested --carry ../state/carried)
          [[ -z $NIGHTLY ]] || flags+=(--strict --refresh)
          [[ -n $MAY_LACK_SECRETS ]] || flags+=(--require-secrets)
          [[ $ROLE != build ]] || flags+=(--export ../state/builds)
          [[ $ROLE != test ]] || flags+=(--import ../state/builds)
          if [[ -n $SHARES ]]; then
            share=$((MEGABYTES / SHARES))
            flags+=(--carry-limit "$((share < 2000 ? share : 2000))MB") # more would crowd the runner's disk
            echo "carry=true" >>"$GITHUB_OUTPUT"
          fi
          export -n FILE ENGINE FORK ROLE SHARD NIGHTLY MAY_LACK_SECRETS SHARES MEGABYTES # not for the examples' scripts
          exec faultline run -f "$FILE" --state ../state --plan ../state/plan.json --shard "$SHARD" --engine "$ENGINE" "${flags[@]}"
      - uses: actions/upload-artifact@v7
        if: always()
        with:
          name: ${{ inputs.name }}.${{ env.ROLE == 'build' && 'builds' || 'shard' }}.${{ matrix.number }}
          path: ${{ env.ROLE == 'build' && 'state/builds' || 'state/runs' }}
          include-hidden-files: true
          overwrite: true
          retention-days: 7
      # Faultline has left no archive if the job had a secret.
      - name: Look for archives to carry on
        id: archives
        if: ${{ !cancelled() && steps.cells.outputs.carry }}
        run: if compgen -G 'state/carried/*'; then echo "found=true" >>"$GITHUB_OUTPUT"; fi
      - uses: actions/cache/save@v5
        if: ${{ !cancelled() && steps.archives.outputs.found }}
        with:
          path: state/carried
          key: ${{ steps.carried.outputs.cache-primary-key }}
      - &prune
        name: Prune what this runner has not used for a week
        if: ${{ !cancelled() && inputs.nightly && runner.environment == 'self-hosted' }}
        continue-on-error: true
        run: faultline cache prune --state state

  build:
    name: build ${{ matrix.shard }}
    needs: plan
    if: needs.plan.outputs.builds != '[]'
    strategy: &gpu-shards
      fail-fast: false
      matrix:
        include: ${{ fromJSON(needs.plan.outputs.builds) }}
    runs-on: >-
      ${{ github.event.pull_request && github.event.pull_request.head.repo.full_name != github.repository
      && !(github.event.action == 'labeled' && github.event.label.name == 'faultline-approved') && 'ubuntu-latest'
      || contains(inputs.build-runs-on, '"') && fromJSON(inputs.build-runs-on) || inputs.build-runs-on }}
    timeout-minutes: 360
    permissions:
      contents: read
    env:
      ROLE: build
    steps: *cells

  # It runs after a failed build too, whose export says what failed.
  gpu-shard:
    name: shard ${{ matrix.shard }}
    needs: [plan, build]
    if: ${{ !cancelled() && needs.plan.result == 'success' && needs.plan.outputs.builds != '[]' }}
    strategy: *gpu-shards
    runs-on: *cells-runner
    timeout-minutes: 360
    permissions:
      contents: read
    env:
      ROLE: test
    steps: *cells

  merge:
    needs: [plan, shard, gpu-shard]
    if: ${{ !cancelled() && needs.plan.result == 'success' }}
    runs-on: *runner
    timeout-minutes: 20
    permissions:
      contents: read
    outputs:
      bisects: ${{ steps.merge.outputs.bisects }}
      examples: ${{ steps.merge.outputs.examples }}
      attempt: ${{ github.run_attempt }} # tells these bisects from those of a run that was repeated
    steps:
      - *source
      - &install
        uses: ./faultline
        with:
          cache: *source-is-public
          conda: false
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
        env:
          LIST_EXAMPLES: ${{ inputs.fix && '--fix-job-matrix' || '--watch-job-matrix' }}
        run: |
          # 1 and 3 are the run's verdict, which the last job gives.
          bisects=$(faultline report --state state --plan state/plan.json --result state/result.json --job-matrix \
            "$LIST_EXAMPLES" state/examples.json) || [[ $? == [13] ]]
          examples=$(<state/examples.json)
          echo "bisects=$bisects" >>"$GITHUB_OUTPUT"
          echo "examples=$examples" >>"$GITHUB_OUTPUT"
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
      - &whole-project
        uses: actions/checkout@v6
        with:
          path: project
          token: *git-token
          persist-credentials: false
          submodules: *submodules
          fetch-depth: 0 # the project's own commits are suspects too
      - *source
      - *lfs
      - *install-for-cells
      - *clear
      - &merged
        id: merged
        uses: actions/download-artifact@v8
        with:
          name: ${{ inputs.name }}.merged
          path: state
      - *carried
      - name: Bisect one cell's failures
        timeout-minutes: 345
        working-directory: project
        env:
          CELL: ${{ matrix.cell }}
          CAUSES: ${{ matrix.causes }}
          PROFILE: ${{ inputs.profile || 'default' }}
          TIME: ${{ inputs.bisect-time }}
          LANES: ${{ inputs.bisect-lanes }}
          GITHUB_TOKEN: *git-token # for lists of releases, and older LFS files
          FAULTLINE_SECRETS: *secrets
          FAULTLINE_REGISTRY_LOGINS: *logins
          FAULTLINE_MAVEN_SETTINGS: *maven
          FAULTLINE_GIT_TOKEN: *given-git-token
        run: |
          mkdir -p ../state/bisects && cp -R ../state/bisects ../state/bisects-before
          export -n FILE ENGINE FORK CELL CAUSES PROFILE TIME LANES # not for the examples' scripts
          # This runner's cached setup steps may be older than the failure, hence --refresh.
          # 1 says that there is no single culprit, which is an answer too.
          faultline bisect -f "$FILE" --state ../state --new --cell "$CELL" --cause "$CAUSES" --profile "$PROFILE" --engine "$ENGINE" \
            --strict --refresh --carry ../state/carried --max-time "$TIME" --lanes "$LANES" || [[ $? == 1 ]]
      - &changed
        name: Keep only what this job has changed, so that it overwrites no other's search
        id: changed
        if: always()
        run: |
          test -d state/bisects-before
          cd state/bisects
          find . -type f -exec cmp -s {} ../bisects-before/{} \; -delete
      - uses: actions/upload-artifact@v7
        if: always() && steps.changed.outcome == 'success'
        with:
          name: ${{ inputs.name }}.bisect.${{ needs.merge.outputs.attempt }}.${{ matrix.number }}
          path: state/bisects
          include-hidden-files: true
          if-no-files-found: ignore
          overwrite: true
          retention-days: 7
      - *prune

  # It runs an example's scripts, so it may write nothing. Whatever becomes of it, the night's verdict stands.
  fix:
    name: holds and fixes of ${{ matrix.subject }}
    needs: [merge, bisect]
    if: ${{ !cancelled() && inputs.nightly && needs.merge.result == 'success' && needs.merge.outputs.examples != '[]' }}
    continue-on-error: true
    strategy:
      fail-fast: false
      matrix:
        include: ${{ fromJSON(needs.merge.outputs.examples) }}
    runs-on: *cells-runner
    timeout-minutes: 360
    permissions:
      contents: read
    steps:
      - *whole-project
      - *source
      - *lfs
      - *install-for-cells
      - *clear
      - *merged
      - &bisects
        uses: actions/download-artifact@v8
        with:
          pattern: ${{ inputs.name }}.bisect.${{ needs.merge.outputs.attempt }}.*
          path: state/bisects
          merge-multiple: true
      - *carried
      - name: Try the example without its holds, and prove its edits
        timeout-minutes: 345
        working-directory: project
        env:
          EXAMPLE: ${{ matrix.subject }}
          FIX: ${{ inputs.fix && 'true' || '' }}
          TIME: ${{ inputs.bisect-time }}
          GITHUB_TOKEN: *git-token
          FAULTLINE_SECRETS: *secrets
          FAULTLINE_REGISTRY_LOGINS: *logins
          FAULTLINE_MAVEN_SETTINGS: *maven
          FAULTLINE_GIT_TOKEN: *given-git-token
        run: |
          mkdir -p ../state/bisects && cp -R ../state/bisects ../state/bisects-before
          export -n FILE ENGINE FORK EXAMPLE FIX TIME # not for the examples' scripts
          flags=(-f "$FILE" --state ../state --example "$EXAMPLE" --engine "$ENGINE" --strict --refresh --carry ../state/carried)
          faultline bisect --holds --max-time "$TIME" "${flags[@]}"
          [[ -z $FIX ]] || faultline fix --new "${flags[@]}"
      - *changed
      - uses: actions/upload-artifact@v7
        if: always() && steps.changed.outcome == 'success'
        with:
          name: ${{ inputs.name }}.fix.${{ needs.merge.outputs.attempt }}.${{ matrix.number }}
          path: state/bisects
          include-hidden-files: true
          if-no-files-found: ignore
          overwrite: true
          retention-days: 7
      - *prune

  # The check to require, as `CALLER'S JOB / publish`. A skipped check would pass, so it runs, and fails, even when the run
  # was cancelled with nothing to report. It alone takes the caller's permissions, and it runs none of the project's examples.
  publish:
    needs: [merge, bisect, fix]
    if: always()
    runs-on: *runner
    timeout-minutes: 20
    steps:
      - *source
      - *install
      - *clear
      - *merged
      - *shards
      - *bisects
      - uses: actions/download-artifact@v8
        with:
          pattern: ${{ inputs.name }}.fix.${{ needs.merge.outputs.attempt }}.*
          path: state/bisects
          merge-multiple: true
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
            state/bisects
          include-hidden-files: true
          overwrite: true
      - uses: actions/checkout@v6
        id: project
        if: ${{ !cancelled() && inputs.nightly && inputs.fix && steps.merged.outcome == 'success' }}
        continue-on-error: true
        with:
          path: project
          token: *git-token
          persist-credentials: false
      - name: Send the proven edits
        if: ${{ !cancelled() && steps.project.outcome == 'success' }}
        continue-on-error: true
        working-directory: project
        env:
          GITHUB_TOKEN: ${{ !env.FORK && secrets.fix-token || github.token }}
        run: faultline fix -f "$FILE" --state ../state --github
      # Forks can read the cache, and a probe may have made these with a secret.
      - name: Leave the probes' logs and artifacts out of the history
        id: records
        if: always() && inputs.nightly && steps.merged.outcome == 'success'
        run: |
          mkdir -p state/bisects
          rm -rf state/bisects/*/*/
          find state/bisects -type f ! -name '*.json' ! -name '*.jsonl' -delete
      - uses: actions/cache/save@v5
        if: always() && steps.records.outcome == 'success'
        with:
          path: |
            state/history.json
            state/bisects
          key: ${{ inputs.name }}.history.${{ github.run_id }}.${{ github.run_attempt }}

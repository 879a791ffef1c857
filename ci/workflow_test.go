package main

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"faultline/internal/record"
	"faultline/internal/testenv"
	"faultline/reporters/github/githubtest"
)

const (
	hosted = "ubuntu20"
	green  = hosted + " success"
	red    = hosted + " failure"
)

func TestWorkflowUnderAct(t *testing.T) {
	if !isolate(t) {
		return
	}
	tools := newToolbox(t)
	for name, play := range map[string]func(*testing.T, *toolbox){
		"private project": privateProject,
		"missing secrets": missingSecrets,
		"own runners":     ownRunners,
		"carried caches":  carriedCaches,
		"fix":             proposedFixes,
	} {
		t.Run(name, func(t *testing.T) { play(t, tools) })
	}
}

// release makes a version of lib the newest.
func (c *caller) release(newest int) {
	sh(c.T, c.outside, `seq -f %g.0 "$1" >lib`, fmt.Sprint(newest))
}

func statuses(run *record.Run) (list []record.Status) {
	for _, c := range run.Cells {
		list = append(list, c.Status)
	}
	return list
}

// privateProject is green, broken, a pull request, fixed. It has a secret, a private submodule, an LFS file and a private Faultline.
func privateProject(t *testing.T, tools *toolbox) {
	c := newCaller(t, tools, `
version: 1
axes:
  jdk: [11, 17]
  lib: {values: [latest], releases: {command: 'cat "$OUTSIDE/lib"'}}
examples:
  udf:
    secrets: [LICENCE]
    artifacts: ["*.txt"]
    test: |
      grep -q shared vendor/header; grep rows data.bin
      test "$LICENCE" = "$(cat "$OUTSIDE/licence")"
      echo "lib $MATRIX_LIB with $LICENCE$GITHUB_TOKEN$FAULTLINE_SECRETS$FAULTLINE_GIT_TOKEN" | tee dump-12:30.txt
      mkdir -p "$FAULTLINE_CACHE/maven"; echo private >"$FAULTLINE_CACHE/maven/private.jar"
      case $MATRIX_LIB in 3.0 | 4.0) echo "java.lang.NoSuchMethodError: org.lib.Table.join ##[error] @someone"; exit 1; esac
`)
	const licence, gitToken, faultlineToken = "first 'line' of it\nsecond=$line of it", "token-for-submodules", "token-for-faultline"
	write(t, filepath.Join(c.outside, "licence"), licence)
	c.with["shards"] = 2
	c.secrets = object{"env": "LICENCE<<END\n" + licence + "\nEND\n", "git-token": gitToken, "faultline-token": faultlineToken}
	vendor := t.TempDir()
	c.forge.serve("acme/vendor", vendor, gitToken)
	c.forge.serve(githubtest.Repository, c.project, gitToken, githubtest.Token)
	c.forge.serve(faultlineRepository, c.source, faultlineToken)
	sh(t, vendor, `git init -q; echo shared >header; git add .; git commit -qm start`)
	sh(t, c.project, `git -c protocol.file.allow=always submodule -q add "$1" vendor; git config -f .gitmodules submodule.vendor.url ../vendor
		git lfs install --local; git lfs track '*.bin'; echo 3 rows >data.bin; git add .; git commit -qm data`, vendor)

	c.release(1)
	c.expect("green", statuses(c.night()), "[passed passed]")
	c.expect("its check", c.jobs["publish"]+c.api.TakeWrites(), green)

	// The project moves too, so the bisect needs the older commit's LFS file.
	sh(t, c.project, `echo 4 rows >data.bin; git commit -qam more`)
	c.release(4)
	run := c.night()
	c.expect("broken", statuses(run), "[failed failed]")
	c.expect("its jobs", []string{c.jobs["shard 2/2"], c.jobs["bisect"], c.jobs["publish"]}, fmt.Sprint([]string{red, green, red}))
	c.expect("its issue", c.api.TakeWrites(), "create #1")
	c.expect("its culprit", strings.Contains(c.api.Issues[0].Title, "LIB 3.0 breaks udf"), "true")
	for _, want := range []string{"| `lib` | `1.0` | `4.0` |", "jdk=11", "jdk=17", "faultline repro udf-"} {
		c.expect("its body has "+want, strings.Contains(c.api.Issues[0].Body, want), "true")
	}
	c.expect("an artifact", read(t, c.inReport(run.Cells[0].Artifacts[0])), "lib 4.0 with ***\n")
	var logs string
	for _, probe := range run.Bisects[0].Trail {
		log := read(t, c.inReport(probe.Log))
		c.expect("a probe's log", strings.Contains(log, "lib "+probe.Values["lib"]+" with"), "true")
		logs += log
	}
	c.expect("the older LFS file", strings.Contains(logs, "3 rows"), "true")
	packages, _ := filepath.Glob(filepath.Join(c.store, "caches/*/*/state/bisects/*/*.packages.json"))
	c.expect("the probes' packages are in the history", len(packages) > 1, "true")
	read(t, c.inReport("report.xml"))
	links := linkedFiles(t, c.inReport("report.html"))
	for _, path := range []string{run.Cells[0].Log, run.Cells[1].Log, run.Cells[0].Artifacts[0], run.Bisects[0].Trail[len(run.Bisects[0].Trail)-1].Log} {
		c.expect("the page links to "+path, slices.Contains(links, path), "true")
	}
	page := unpackedPage(t, c.inReport("report.html"))
	c.expect("the page has a probe's log", strings.Contains(page, "lib 3.0 with ***"), "true")

	// A pull request stays on the last green versions, and so passes while the nightly is red.
	run = c.pullRequest(pull(githubtest.Repository, "synchronize", ""))
	c.expect("a pull request", fmt.Sprint(statuses(run), run.Cells[0].Values["lib"]), "[passed passed]1.0")
	c.expect("its check", c.jobs["publish"]+", "+c.api.TakeWrites(), green+", comment #1")

	c.release(5)
	c.env["RUNNER_ENVIRONMENT"] = "self-hosted"
	run = c.night()
	c.expect("runners that pruned", strings.Count(c.log, "Success - Main Prune"), "2")
	c.expect("fixed", run.Cells[0].Past.Trend, "fixed")
	c.expect("its check", c.jobs["publish"]+", "+c.api.TakeWrites(), green+", close #1, comment #1")

	for _, name := range c.cached() {
		isRecord := strings.HasSuffix(name, ".json") || strings.HasSuffix(name, ".jsonl")
		if !isRecord || !strings.HasPrefix(name, "state/history") && !strings.HasPrefix(name, "state/bisects/") {
			t.Errorf("the cache has %s", name)
		}
	}
	texts := []string{c.api.Issues[0].Body, page}
	for _, path := range c.stored(".") {
		texts = append(texts, read(t, path))
	}
	for _, secret := range append(strings.Split(licence, "\n"), gitToken, faultlineToken, githubtest.Token) {
		if strings.Contains(strings.Join(texts, ""), secret) {
			t.Errorf("%q is in an artifact, a cache or the issue", secret)
		}
	}
}

// proposedFixes goes from a break to the lifting of its hold, with nothing but the cache between the nights.
func proposedFixes(t *testing.T, tools *toolbox) {
	testenv.Slow(t)
	c := newCaller(t, tools, `
version: 1
axes:
  lib: {values: [latest], releases: {command: 'cat "$OUTSIDE/lib"'}}
examples:
  udf:
    test: 'case $MATRIX_LIB in 2.0 | 3.0) echo "java.lang.NoSuchMethodError: org.lib.Table.join"; exit 1; esac'
`)
	c.api.GitDir = filepath.Join(c.project, ".git")
	c.with["fix"] = true
	c.release(1)
	c.night()
	c.expect("a green night", c.jobs["fix"]+c.api.TakeWrites(), "")

	c.release(2)
	c.night()
	c.expect("a red one", c.jobs["fix"]+", "+c.api.TakeWrites(), green+", create #1, branch, pull #2")
	c.night()
	c.expect("while the pull request waits", c.jobs["bisect"]+c.jobs["fix"]+c.api.TakeWrites(), "")

	c.api.Merge(2)
	c.release(5)
	hold := c.night().Holds[0]
	c.expect("the hold", fmt.Sprint(hold.Status, " ", hold.FixedIn), "liftable 4.0")
	c.expect("its lifting", c.jobs["publish"]+", "+c.api.TakeWrites(), green+", edit #1, branch, pull #3")
	c.expect("the file", c.api.File(c.api.Issues[2].Branch, "matrix.yaml"), read(t, filepath.Join(c.project, "matrix.yaml")))
}

func missingSecrets(t *testing.T, tools *toolbox) {
	testenv.Slow(t)
	c := newCaller(t, tools, `
version: 1
examples:
  open: {test: 'env | cat - "${DOCKER_CONFIG:-/none}/config.json" "$FAULTLINE_HOSTCONFIG/private/settings.xml" >"$OUTSIDE/seen" || true'}
  licensed: {secrets: [LICENCE], test: "true"}
  kernel: {gpu: 1, build: "true", test: "true"}
`)
	c.api.Add(githubtest.Issue{Pull: true})
	c.with["shards"] = 1
	c.with["forks-skip-secrets"] = true // which does not excuse a branch
	c.with["build-runs-on"] = "builder"
	c.secrets = object{
		"env":             "LICENCE=\nEXTRA=given-variable\n", // as GitHub writes a secret that does not exist
		"registry-logins": "registry.example user password",
		"maven-settings":  "<settings><!-- given-settings --></settings>",
	}
	given := func() (found []string) {
		for _, text := range []string{"given-variable", "registry.example", "given-settings"} {
			if strings.Contains(read(t, filepath.Join(c.outside, "seen")), text) {
				found = append(found, text)
			}
		}
		return found
	}
	c.expect("a branch", statuses(c.pullRequest(pull(githubtest.Repository, "opened", ""))), "[passed error built]")
	c.expect("its check", c.jobs["publish"], red)
	c.expect("a build with secrets that was uploaded", c.jobs["build 1/1"], "")
	c.expect("what it was given", given(), "[given-variable registry.example given-settings]")

	// act sends secrets to a fork, as GitHub can be set to. An approval does not change what it gets.
	c.secrets["env"] = "LICENCE=given-variable\nEXTRA=given-variable\n"
	c.secrets["git-token"] = "a checkout with this would fail"
	c.secrets["faultline-token"] = "and so would one with this"
	delete(c.with, "forks-skip-secrets")
	c.expect("a fork", statuses(c.pullRequest(pull("fork/widgets", "labeled", "faultline-approved"))), "[passed error built]")
	c.expect("its check", c.jobs["publish"], red)
	c.expect("what it was given", given(), "[]")
}

func ownRunners(t *testing.T, tools *toolbox) {
	testenv.Slow(t)
	c := newCaller(t, tools, `
version: 1
examples:
  docs: {runs-on: [self-hosted, a100], test: "true"}
  licensed: {runs-on: [self-hosted, a100], secrets: [LICENCE], test: "true"}
  kernel: {gpu: 1, build: 'echo "$ImageOS" >made', test: 'echo "built on $(cat made), tested on $ImageOS"; false'}
`)
	c.api.Add(githubtest.Issue{Pull: true})
	c.with["runs-on"] = `["self-hosted", "own"]`
	c.with["gpu-runs-on"] = `["self-hosted", "t4"]`
	c.with["build-runs-on"] = "builder"
	c.with["forks-skip-secrets"] = true
	c.with["upload-private-builds"] = true
	c.secrets["env"] = "LICENCE=given-variable"

	c.play("pull_request", "refs/pull/1/merge", pull("fork/widgets", "labeled", "bug"))
	c.expect("any label starts", c.jobs, "map[]")

	run := c.pullRequest(pull("fork/widgets", "synchronize", ""))
	c.expect("a fork", statuses(run), "[passed skipped built]")
	for _, job := range []string{"plan", "shard 2/2", "build 1/2", "gpu-shard 1/2", "merge", "publish"} {
		c.expect(job, c.jobs[job], green)
	}

	c.env["FAULTLINE_GPUS"] = "GPU-00000000-0000-0000-0000-000000000000"
	run = c.pullRequest(pull("fork/widgets", "labeled", "faultline-approved"))
	// Only a job that failed is repeated by "Re-run failed jobs".
	c.expect("approved", c.jobs,
		"map[build 1/2:builder success gpu-shard 1/2:t4 failure merge:own success plan:own success publish:own failure shard 2/2:a100 success]")
	c.expect("the build", strings.Contains(read(t, c.inReport(run.Cells[2].Log)), "built on builder, tested on t4"), "true")
}

func carriedCaches(t *testing.T, tools *toolbox) {
	testenv.Slow(t)
	c := newCaller(t, tools, `
version: 1
axes: {n: [1, 2]}
examples:
  udf:
    test: |
      mkdir -p "$FAULTLINE_CACHE/maven"
      [ -e "$FAULTLINE_CACHE/maven/lib.jar" ] || echo "download" | tee "$FAULTLINE_CACHE/maven/lib.jar" >>"$OUTSIDE/downloads"
`)
	downloads := func() int { return strings.Count(read(t, filepath.Join(c.outside, "downloads")), "\n") }
	c.with["shards"] = 2
	c.night()
	c.expect("two new machines", downloads(), "2")
	c.expect("the cache", c.cached(), "[.faultline-bin/faultline state/carried/host-maven.carried.tar.gz state/history.json]")
	c.expect("builds of Faultline", strings.Count(c.log, "Run Main Build Faultline"), "1")

	c.env["LOST_ARTIFACT"] = "faultline.shard.2"
	run := c.night()
	c.expect("two more", downloads(), "2")
	c.expect("a shard that died", run.Count(), "map[error:1 passed:1]")
	c.expect("its check", c.jobs["publish"]+c.api.TakeWrites(), red)

	c.with["changed"] = "HEAD"
	c.expect("an empty plan", fmt.Sprint(len(c.night().Cells), c.jobs), fmt.Sprintf("0 map[merge:%[1]s plan:%[1]s publish:%[1]s]", green))

	c.env["LOST_ARTIFACT"] = "faultline.merged"
	c.play("schedule", "refs/heads/main", object{})
	c.expect("with no merged result", c.jobs["publish"], red)
}

package pipelines

import (
	"context"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"faultline/internal/record"
	"faultline/internal/testenv"
	"faultline/pipelines/internal/cell"
	"faultline/pipelines/internal/engine"
)

// TestConformance holds every engine that is reachable to the same behaviour. Steps of all engines share
// $FAULTLINE_CACHE, so that is where a script leaves a trace for a later one.
func TestConformance(t *testing.T) {
	cases := []struct {
		name string
		test func(*bench)
	}{
		{"exit codes", exitCodes}, {"files kept", filesKept}, {"retry", retry}, {"setup", setupCache},
		{"changed source", changedSource}, {"repeated test", repeatedTest}, {"cancel", cancel}, {"values", values},
		{"secrets", secrets}, {"unruly", unruly}, {"conda", condaToolchain}, {"dockerfile", dockerfile},
		{"limits", limits}, {"host settings", hostSettings}, {"borrowed conda", borrowedConda}, {"export", exportImport}, {"gpu", realGPU},
		{"narrowed", narrowed}, {"refreshed setup", refreshedSetup}, {"refreshed dockerfile", refreshedDockerfile},
		{"kept builds", keptBuilds}, {"parallel setups", parallelSetups}, {"setup on a dockerfile", setupOnDockerfile},
		{"broken dockerfiles", brokenDockerfiles}, {"restart", restart}, {"unchanged source", unchangedSource},
		{"second checkout", secondCheckout}, {"live log", liveLog}, {"bare image", bareImage},
		{"built image", builtImage}, {"image refuses the driver", imageRefusesDriver},
	}
	// These make many images. Every run of .ci/run has Podman, and must end in time.
	slowInPodman := []string{
		"conda", "borrowed conda", "refreshed setup", "refreshed dockerfile", "parallel setups", "setup on a dockerfile", "restart", "built image",
	}
	for _, e := range engines {
		t.Run(e.name, func(t *testing.T) {
			testenv.Need(t, e.name, reachable(t, e.name, engine.Image{Ref: testImage}))
			for _, c := range cases {
				t.Run(c.name, func(t *testing.T) {
					if e.name == "podman" && slices.Contains(slowInPodman, c.name) {
						testenv.Slow(t)
					}
					c.test(newBench(t, e.name))
				})
			}
		})
	}
}

func exitCodes(b *bench) {
	cells := b.run(`
axes: {how: [exit 0, exit 1, exit 125, no-such-program, kill -ABRT $$, kill -SEGV $$, exit 126, kill -KILL $$]}
examples:
  a: {image: IMAGE, test: 'eval "$MATRIX_HOW"'}
`, "passed failed skipped failed failed failed failed failed")
	for i, want := range map[int]int{1: 1, 3: 127, 4: 134, 5: 139, 6: 126, 7: 137} {
		if got := cells[i].Failure.ExitCode; got != want || cells[i].Failure.Infra {
			b.Errorf("%v: exit code %d, want %d and no blame on the infrastructure", cells[i].Values, got, want)
		}
	}
}

func filesKept(b *bench) {
	cells := b.run(`
x-: &keep {image: IMAGE, artifacts: ["out/*.{txt,log}"], timeout: 1s}
examples:
  crash: {<<: *keep, timeout: 1m, test: "mkdir out; echo kept > out/a.txt; echo said=last; kill -ABRT $$"}
  hang: {<<: *keep, test: "mkdir out; echo kept > out/a.txt; echo said=last; sleep 600"}
  stubborn: {<<: *keep, build: "mkdir out; echo kept > out/a.txt; echo said=last; trap '' TERM; sleep 600"}
  polite: {<<: *keep, test: "mkdir out; echo kept > out/a.txt; echo said=last; trap 'exit 0' TERM; sleep 600 & wait"}
`, "failed failed failed failed")
	for i, c := range cells {
		if (c.Failure.Kind == record.Timeout) != (i > 0) {
			b.Errorf("%s: kind %s", c.Example, c.Failure.Kind)
		}
		if len(c.Artifacts) != 1 || len(b.said(c, "said")) != 1 {
			b.Fatalf("%s: artifacts %v, log %q", c.Example, c.Artifacts, b.log(c))
		}
		if data, _ := os.ReadFile(b.state.Path(c.Artifacts[0])); string(data) != "kept\n" {
			b.Errorf("%s: the artifact holds %q", c.Example, data)
		}
	}
}

const random = `$(od -An -N8 -tx8 /dev/urandom)`

func retry(b *bench) {
	b.options.Retries = 1
	c := b.run(`
examples:
  a:
    image: IMAGE
    build: test ! -e built; echo build=`+random+` | tee built
    test: |
      test ! -e tested; touch tested; mkdir -p "$FAULTLINE_CACHE"
      rm "$FAULTLINE_CACHE/NONCE" || { touch "$FAULTLINE_CACHE/NONCE"; false; }
`, "flaky")[0]
	if builds := b.said(c, "build"); len(builds) != 2 || builds[0] == builds[1] {
		b.Errorf("builds %v, want two that differ", builds)
	}
}

func setupCache(b *bench) {
	const matrix = `
axes: {n: [%s]}
examples:
  a:
    image: IMAGE
    setup:
      - run: |
          echo tried=` + random + `; mkdir -p "$FAULTLINE_CACHE"
          rm "$FAULTLINE_CACHE/NONCE" || { touch "$FAULTLINE_CACHE/NONCE"; false; }
          echo made=` + random + ` > made
    test: cat made; echo changed > made
`
	if failed := b.run(fmt.Sprintf(matrix, "1"), "failed")[0]; failed.Failure.Stage != record.StageSetup {
		b.Errorf("the stage is %s", failed.Failure.Stage)
	}
	var made, tried []string
	for _, c := range slices.Concat(b.run(fmt.Sprintf(matrix, "1, 2, 3"), "passed passed passed"), b.run(fmt.Sprintf(matrix, "4"), "passed")) {
		made = append(made, b.said(c, "made")...)
		tried = append(tried, b.said(c, "tried")...)
	}
	if len(made) != 4 || len(slices.Compact(made)) != 1 || len(tried) != 1 {
		b.Errorf("setup ran as %v and gave %v, want once for all four cells", tried, made)
	}
}

func changedSource(b *bench) {
	for _, text := range []string{"one", "two"} {
		b.write("src/file", "file="+text+"\n")
		cells := b.run(`
examples:
  direct: {image: IMAGE, test: cat src/file}
  staged: {image: IMAGE, setup: ["cp src/file set-up # NONCE"], build: cp set-up built, test: cat built}
`, "passed passed")
		for _, c := range cells {
			if got := b.said(c, "file"); !slices.Equal(got, []string{text}) {
				b.Errorf("%s saw %v, want %s", c.Example, got, text)
			}
		}
	}
}

// repeatedTest is what a bisect does with a flaky probe.
func repeatedTest(b *bench) {
	p, jobs := b.jobs(`
examples:
  a: {image: IMAGE, build: 'echo build=1; echo "$PWD" > path', test: 'test "$(cat path)" = "$PWD"; rm path; echo test=` + random + `'}`)
	r, err := p.Open(b.Context(), Cells(jobs), b.options)
	if err != nil {
		b.Fatal(err)
	}
	defer r.Close()
	trial := r.Prepare(jobs[0].Cell, Pins{}, "probes")
	defer trial.Close()
	c := b.expect(&record.Run{Cells: []record.Cell{trial.Test(b.Context()), trial.Test(b.Context())}}, "passed passed")[1]
	if tests := b.said(c, "test"); len(b.said(c, "build")) != 1 || len(tests) != 2 || tests[0] == tests[1] {
		b.Errorf("want one build and two tests:\n%s", b.log(c))
	}
}

// narrowed is a probe of some tests, whose files lie in folders of the step's inputs.
func narrowed(b *bench) {
	const awkward = `it's "two" $(touch x) ` + "`id` [é] \\n; *"
	b.Setenv("FAULTLINE_TESTS", "an outer run's")
	prober := b.prober(`
examples:
  a:
    image: IMAGE
    reports: [none.xml]
    test: |
      printf '%s\n' "${FAULTLINE_TESTS-all}" | sed 's/^/asked=/'
      test ! -e x
      test -z "${FAULTLINE_TESTS-}" || test -f "${PYTHONPATH##*:}/faultline_narrow.py"
`)
	some, err := prober.Probe(b.Context(), cell.ProbeSpec{Tests: []string{"a.b", awkward}})
	if err != nil || some.Status != record.Passed {
		b.Fatalf("%s, %v\n%s", some.Status, err, b.log(some.Cell))
	}
	if some.Results().Passed(failureOf("a.b")) {
		b.Error("a test that did not run counts as passed")
	}
	all, err := prober.Probe(b.Context(), cell.ProbeSpec{})
	if err != nil || all.Failure == nil || all.Failure.Kind != record.NoTests {
		b.Errorf("a whole run without its report gave %+v, %v", all.Failure, err)
	}
	if asked := append(b.said(some.Cell, "asked"), b.said(all.Cell, "asked")...); !slices.Equal(asked, []string{"a.b", awkward, "all"}) {
		b.Errorf("the script was asked for %q", asked)
	}
}

func cancel(b *bench) {
	if processes("") == 0 {
		b.Skip("there is no /proc to look for processes in")
	}
	sleep := fmt.Sprintf("sleep %d", 100000+rand.IntN(900000))
	p, jobs := b.jobs(fmt.Sprintf(`
examples:
  building: {image: IMAGE, build: "trap '' TERM; %[1]s"}
  testing: {image: IMAGE, test: "setsid %[1]s >/dev/null 2>&1 & %[1]s"}
`, sleep))
	ctx, stop := context.WithCancel(b.Context())
	defer stop()
	done := make(chan *record.Run)
	go func() { done <- b.runIn(ctx, p, jobs) }()
	eventually(b.TB, "the steps run", func() bool { return processes(sleep) == 3 })
	stop()
	run := <-done
	if b.expect(run, "skipped skipped"); !run.Interrupted {
		b.Error("the run is not marked as interrupted")
	}
	eventually(b.TB, "nothing is left running", func() bool { return processes(sleep) == 0 })
	if left, _ := os.ReadDir(b.state.Path("tmp")); len(left) > 0 {
		b.Errorf("%v is left", left)
	}
}

func values(b *bench) {
	const awkward = "it's \"two  words\" $(touch x) `id` $HOME \\n; *\nnext line é"
	b.write("want", awkward)
	c := b.run(fmt.Sprintf(`
axes:
  my-flags: [{name: %[1]q, extra-text: %[1]q}]
  scala: [2.12.18]
examples:
  a:
    image: IMAGE
    shell: bash
    env: {COPY: "${my-flags}"}
    record: {series: 'echo "$MATRIX_SCALA_MAJOR_MINOR"'}
    test: |
      for v in "$MATRIX_MY_FLAGS" "$MATRIX_MY_FLAGS_EXTRA_TEXT" "$COPY"; do [[ $v == "$(cat want)" ]]; done
      test ! -e x && test -z "$CUDA_VISIBLE_DEVICES"
`, awkward), "passed")[0]
	if c.Env.Records["series"] != "2.12" || c.Env.OS == "" {
		b.Errorf("environment %+v", c.Env)
	}
}

func secrets(b *bench) {
	const matrix = `
examples:
  a:
    image: IMAGE
    secrets: [TEST_TOKEN]
    setup: ['test -n "$TEST_TOKEN" # NONCE', 'echo setup=1']
    record: {token: echo $TEST_TOKEN}
    artifacts: [leak]
    test: 'echo "length=${#TEST_TOKEN}"; echo "error: $TEST_TOKEN" | tee leak; printf "me:$TEST_TOKEN" | base64; false'
`
	for round, secret := range []string{"s3cret/" + b.nonce, "rotated/" + b.nonce} {
		b.Setenv("TEST_TOKEN", secret)
		c := b.run(matrix, "failed")[0]
		if !slices.Equal(b.said(c, "length"), []string{fmt.Sprint(len(secret))}) || len(b.said(c, "setup")) != 1-round {
			b.Errorf("want the secret given, and not in the cache key:\n%s", b.log(c))
		}
		_ = filepath.WalkDir(string(b.state), func(path string, _ fs.DirEntry, _ error) error {
			if data, _ := os.ReadFile(path); strings.Contains(string(data), secret) {
				b.Errorf("%s holds the secret", path)
			}
			return nil
		})
		for _, entry := range Caches(b.Context(), b.state) {
			if entry.Kind == "image" && entry.Where != "state" {
				if out, err := exec.Command(entry.Where, "image", "inspect", entry.Name).Output(); err != nil || strings.Contains(string(out), secret) {
					b.Errorf("the image %s holds the secret (%v)", entry.Name, err)
				}
			}
		}
	}
}

func unruly(b *bench) {
	sleep := fmt.Sprintf("sleep %d", 100000+rand.IntN(900000))
	cells := b.run(`
examples:
  binary: {image: IMAGE, test: "head -c 3000000 /dev/urandom; head -c 30000000 /dev/zero; false"}
  closed: {image: IMAGE, test: "exec >&- 2>&- <&-; sleep 0.2; exit 3"}
  daemon: {image: IMAGE, build: "`+sleep+` &", test: "setsid `+sleep+` &"}
  group: {image: IMAGE, test: "trap '' TERM; kill 0; cat"}
  readonly: {image: IMAGE, build: "mkdir -p a/b; touch a/b/c; chmod -R a-w a", test: test -f a/b/c}
`, "failed failed passed passed passed")
	if size := len(b.log(cells[0])); size < 33_000_000 || len(cells[0].Failure.Cause) > 5000 || cells[1].Failure.ExitCode != 3 {
		b.Errorf("log of %d bytes, failures %+v and %+v", size, cells[0].Failure, cells[1].Failure)
	}
	eventually(b.TB, "the daemons are gone", func() bool { return processes(sleep) == 0 })
}

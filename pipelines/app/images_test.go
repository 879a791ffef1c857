package app_test

import (
	"bytes"
	"context"
	"crypto/rand"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/google/go-containerregistry/pkg/crane"
	"github.com/google/go-containerregistry/pkg/registry"
	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/empty"
	"github.com/google/go-containerregistry/pkg/v1/mutate"
	"github.com/google/go-containerregistry/pkg/v1/tarball"

	"faultline/internal/record"
	"faultline/internal/state"
	"faultline/internal/testenv"
	"faultline/pipelines"
	"faultline/pipelines/app"
	"faultline/pipelines/internal/gittest"
	"faultline/pipelines/internal/resolved/resolvedtest"
	"faultline/reporters/advice"
)

// smallImage writes a root with a shell and a few tools, which is quick to pull. As Rocky Linux's, it has no find.
const smallImage = `cd /usr/bin && tools="sh cat chown cp date grep ls mkdir mv rm sed sleep" && mkdir -p /small/bin /small/tmp &&
cp -L $tools /small/bin && cp -L --parents $(ldd $tools | grep -o '/lib[^ ]*' | sort -u) /small && tar -cC /small .`

var smallRoot = sync.OnceValues(func() ([]byte, error) {
	return exec.Command("podman", "run", "--rm", "--network=none", "localhost/debian:12", "sh", "-c", smallImage).Output()
})

// runners is a project in git whose jobs each get a Podman that has none of its images, as hosted runners do.
type runners struct {
	*gittest.Repo
	t        *testing.T
	state    string
	folder   string // for what is not the project's
	registry string
	nonce    string

	mu       sync.Mutex
	requests []string // that the registry got
	notes    []string
}

func newRunners(t *testing.T) *runners {
	t.Helper()
	resolvedtest.NeedPodman(t, "localhost/debian:12")
	r := &runners{Repo: gittest.New(t), t: t, state: t.TempDir(), folder: t.TempDir(), nonce: strings.ToLower(rand.Text())}
	images := registry.New(registry.Logger(log.New(io.Discard, "", 0)))
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		r.mu.Lock()
		r.requests = append(r.requests, request.Method+" "+request.URL.Path)
		r.mu.Unlock()
		images.ServeHTTP(w, request)
	}))
	t.Cleanup(server.Close)
	r.registry = strings.TrimPrefix(server.URL, "http://")
	// The registry also stands in for Docker Hub. As on Debian, no registry is searched for a short name.
	const settings = "[[registry]]\nlocation = %[1]q\ninsecure = true\n[[registry]]\nprefix = \"docker.io\"\nlocation = %[1]q\ninsecure = true\n"
	resolvedtest.Write(t, r.folder, map[string]string{"registries.conf": fmt.Sprintf(settings, r.registry)})
	t.Setenv("CONTAINERS_REGISTRIES_CONF", filepath.Join(r.folder, "registries.conf"))
	t.Cleanup(r.newMachine)
	return r
}

func (r *runners) podman(args ...string) string {
	r.t.Helper()
	out, err := exec.Command("podman", args...).CombinedOutput()
	if err != nil {
		r.t.Fatalf("podman %v: %v\n%s", args, err, out)
	}
	return string(out)
}

// publish makes the registry's team/base:1 an image whose /base has the word.
func (r *runners) publish(word string, env ...string) {
	r.t.Helper()
	check := func(err error) {
		r.t.Helper()
		if err != nil {
			r.t.Fatal(err)
		}
	}
	root, err := smallRoot()
	check(err)
	own, err := crane.Layer(map[string][]byte{"base": []byte(word)})
	check(err)
	tools, err := tarball.LayerFromOpener(func() (io.ReadCloser, error) { return io.NopCloser(bytes.NewReader(root)), nil })
	check(err)
	image, err := mutate.AppendLayers(empty.Image, tools, own)
	check(err)
	config, err := image.ConfigFile()
	check(err)
	config.OS = "linux"
	config.Architecture = runtime.GOARCH
	config.Config = v1.Config{Env: env, Labels: map[string]string{"test": r.nonce}}
	image, err = mutate.ConfigFile(image, config)
	check(err)
	check(crane.Push(image, r.registry+"/team/base:1"))
}

// newMachine deletes the test's images, and all of the state folder but the history and the results.
func (r *runners) newMachine() {
	r.t.Helper()
	if _, err := pipelines.Prune(context.Background(), state.Dir(r.state), pipelines.PruneOptions{}); err != nil {
		r.t.Fatal(err)
	}
	// An image that others were built on goes after them.
	for try := 0; try < 5 && r.images() != ""; try++ {
		_ = exec.Command("podman", append([]string{"rmi", "--force"}, strings.Fields(r.images())...)...).Run()
	}
	if left := r.images(); left != "" {
		r.t.Fatalf("these images are left: %s", left)
	}
	if err := state.Remove(filepath.Join(r.state, "cache")); err != nil {
		r.t.Fatal(err)
	}
}

func (r *runners) images() string {
	return r.podman("images", "--all", "--quiet", "--filter", "label=test="+r.nonce)
}

// commit writes files, in which BASE is the published image.
func (r *runners) commit(files map[string]string) {
	for name, text := range files {
		files[name] = strings.ReplaceAll(text, "BASE", r.registry+"/team/base:1")
	}
	resolvedtest.Write(r.t, r.Dir, files)
	r.Git("add", "--all")
	r.Commit("Edit")
}

func (r *runners) open() *app.Project {
	r.t.Helper()
	project, err := app.Open(app.Config{File: filepath.Join(r.Dir, "matrix.yaml"), State: r.state, Events: func(e app.Event) {
		r.mu.Lock()
		defer r.mu.Unlock()
		if e.Kind == record.EventNote {
			r.notes = append(r.notes, e.Text)
		}
	}})
	if err != nil {
		r.t.Fatal(err)
	}
	return project
}

// run returns the first cell. All must end as wanted.
func (r *runners) run(want record.Status, o app.RunOptions) app.Cell {
	r.t.Helper()
	o.Engine = "podman"
	run, err := r.open().Run(r.t.Context(), o)
	if err != nil {
		r.t.Fatal(err)
	}
	for _, c := range run.Cells {
		if c.Status != want {
			text, _ := os.ReadFile(filepath.Join(r.state, c.Log))
			r.t.Fatalf("%s is %s (%s), want %s\n%s\n%q", c.ID, c.Status, c.Reason, want, text, r.notes)
		}
	}
	return run.Cells[0]
}

// bisect checks the outcome and the culprits, written as "found: name good→bad".
func (r *runners) bisect(want string) record.Bisect {
	r.t.Helper()
	run, err := r.open().BisectNew(r.t.Context(), app.BisectNewOptions{Engine: "podman", Search: app.Search{Depth: "releases", Confidence: 0.9}})
	if err != nil || len(run.Bisects) != 1 {
		r.t.Fatalf("want one bisect, got %+v: %v", run, err)
	}
	b := advice.Fill(run.Bisects[0])
	got := string(b.Outcome) + ":"
	for _, c := range b.Culprits {
		got += fmt.Sprintf(" %s %s→%s", c.Axis, c.LastGood, c.FirstBad)
	}
	if got != want {
		r.t.Fatalf("the bisect ended as %q, want %q\n%q\n%+v", got, want, b.Notes, b.Trail)
	}
	return b
}

var nightly = app.RunOptions{Machine: app.Machine{Refresh: new(true)}}

func imageChanges(c app.Cell) (names []string) {
	for _, change := range c.Past.Changes {
		if change.Kind == record.ImageChange {
			names = append(names, change.Name)
		}
	}
	return names
}

func TestDockerfileIsBisectedWithItsImageDeleted(t *testing.T) {
	testenv.Slow(t)
	r := newRunners(t)
	r.publish("old")
	r.commit(map[string]string{
		"app/Dockerfile": "FROM team/base:1\nRUN mkdir -p /var/log && date +%N >/var/log/noise && ! grep broken /base && cp /base /tool\n",
		"matrix.yaml": `version: 1
axes: {lib: {values: [latest], releases: {command: cat ` + r.folder + `/releases}}}
examples: {a: {dir: app, dockerfile: Dockerfile, test: '[ $MATRIX_LIB != 3 ] && grep old /tool'}}`,
	})
	night := func(releases string, want record.Status) app.Cell {
		resolvedtest.Write(t, r.folder, map[string]string{"releases": releases})
		defer r.newMachine()
		return r.run(want, nightly)
	}
	parent := func(c app.Cell) string { return c.Env.Built.From["team/base:1"] }

	// The image is built three times, and is the same each time.
	green := night("1", record.Passed)
	red := night("1\n2\n3", record.Failed)
	if green.Env.Built.ID == red.Env.Built.ID || green.Env.Digest != red.Env.Digest || imageChanges(red) != nil {
		t.Errorf("two builds on the same inputs are %+v and %+v, with the changes %q", green.Env.Built, red.Env.Built, imageChanges(red))
	}
	r.publish("new") // after the night, so it must not reach the probes
	if b := r.bisect("found: lib 2→3"); len(b.Bad) != 1 {
		t.Errorf("the suspects are %v, want only lib", b.Bad)
	}
	r.newMachine()

	// The base image has moved, and so have the project and the axis, which are innocent.
	r.commit(map[string]string{"app/README": "words"})
	red = night("1\n2", record.Failed)
	b := r.bisect(fmt.Sprintf("found: base image %s→%s", parent(green), parent(red)))
	if b.Remedy != "FROM "+parent(green) {
		t.Errorf("the remedy is %q", b.Remedy)
	}
	r.newMachine()
	good := b.LastGoodRerun
	again, _, err := r.open().Repro(t.Context(), app.ReproOptions{Cell: good.Cell, Lock: good.Lock, Engine: "podman"})
	if err != nil || again.Cells[0].Status != record.Passed || strings.Contains(b.LastGoodCommand, "--from") {
		t.Errorf("%s gives %+v: %v", b.LastGoodCommand, again, err)
	}
	r.run(record.Passed, app.RunOptions{Selection: app.Selection{LastGreen: true}})
	r.newMachine()

	// A base image may also break the build itself.
	r.publish("broken")
	unbuilt := night("1\n2", record.Failed)
	r.bisect(fmt.Sprintf("found: base image %s→%s", parent(red), parent(unbuilt)))
}

// downloading commits a Dockerfile that gets a file from outside its inputs, and returns what changes that file.
func (r *runners) downloading() (serve func(text string)) {
	r.publish("old")
	serve = func(text string) {
		resolvedtest.Write(r.t, r.folder, map[string]string{"home/.m2/settings.xml": text})
	}
	for name, path := range map[string]string{"XDG_DATA_HOME": ".local/share", "XDG_CONFIG_HOME": ".config"} {
		if os.Getenv(name) == "" { // Podman keeps its own settings where they were
			r.t.Setenv(name, filepath.Join(os.Getenv("HOME"), path))
		}
	}
	r.t.Setenv("HOME", filepath.Join(r.folder, "home"))
	r.commit(map[string]string{
		"Dockerfile":  "FROM BASE\nRUN --mount=type=secret,id=maven-settings cat /run/secrets/maven-settings >/tool\n",
		"matrix.yaml": "version: 1\nexamples: {a: {dockerfile: Dockerfile, setup: [cp /tool /copy], test: grep good /copy}}",
	})
	return serve
}

func TestRefreshedDockerfileIsASuspectIfItsFilesDiffer(t *testing.T) {
	testenv.Slow(t)
	r := newRunners(t)
	serve := r.downloading()
	serve("good")
	first := r.run(record.Passed, nightly)

	green := r.run(record.Passed, nightly)
	if green.Env.Built.ID == first.Env.Built.ID || !record.SameImage(first.Env, green.Env) {
		t.Errorf("a refresh that got the same gave %+v after %+v", green.Env.Built, first.Env.Built)
	}

	serve("bad")
	red := r.run(record.Failed, nightly)
	if !slices.Equal(imageChanges(red), []string{"image"}) {
		t.Errorf("the changes are %+v", red.Past.Changes)
	}
	r.bisect(fmt.Sprintf("found: image %s→%s", green.Env.Built.ID, red.Env.Built.ID))

	// Another machine cannot take the download back, and must blame nothing else.
	r.newMachine()
	if err := state.Remove(filepath.Join(r.state, "bisects")); err != nil {
		t.Fatal(err)
	}
	b := r.bisect("baseline-fails:")
	if notes := strings.Join(b.Notes, "\n"); !strings.Contains(notes, "no probe could take that back") {
		t.Errorf("the notes are:\n%s", notes)
	}
}

func TestSetupIsCachedByWhatTheDockerfileGave(t *testing.T) {
	testenv.Slow(t)
	r := newRunners(t)
	serve := r.downloading()
	rebuilt := func(text string, want record.Status) (setupWasCached bool) {
		serve(text)
		// A line that changes no file makes the builder run the next one again.
		dockerfile, _ := os.ReadFile(filepath.Join(r.Dir, "Dockerfile"))
		r.commit(map[string]string{
			"Dockerfile":  strings.Replace(string(dockerfile), "\n", "\nARG N"+rand.Text()+"=1\n", 1),
			"matrix.yaml": "version: 1\nexamples: {a: {dockerfile: Dockerfile, setup: [{run: cp /tool /copy, files: []}], test: grep good /copy}}",
		})
		return slices.ContainsFunc(r.run(want, app.RunOptions{}).CachedSteps, func(s record.CachedStep) bool { return s.Step == "setup 1" })
	}
	got := []bool{rebuilt("good", record.Passed), rebuilt("good", record.Passed), rebuilt("bad", record.Failed)}
	if !slices.Equal(got, []bool{false, true, false}) {
		t.Errorf("the setup step was cached: %v", got)
	}
}

// An earlier release stored a built image's ID as its digest.
func TestImageIDOfAnEarlierRelease(t *testing.T) {
	r := newRunners(t)
	serve := r.downloading()
	serve("good")
	green := r.run(record.Passed, nightly)
	id := green.Env.Built.ID
	green.Env.Digest = id
	green.Env.Built = nil
	old := filepath.Join(r.folder, "old.json")
	if err := state.WriteJSON(old, record.Run{Format: record.Format, Cells: []record.Cell{green}}); err != nil {
		t.Fatal(err)
	}
	repro := func() *app.Run {
		run, _, err := r.open().Repro(t.Context(), app.ReproOptions{Cell: green.ID, From: old})
		if err != nil {
			t.Fatal(err)
		}
		return run
	}
	serve("bad")
	r.run(record.Failed, nightly)
	if run := repro(); run.Cells[0].Status != record.Passed || run.Differences != nil {
		t.Errorf("with the image here, the cell is %s, and differs in %+v", run.Cells[0].Status, run.Differences)
	}
	r.newMachine()
	if run := repro(); run.Cells[0].Status != record.Failed || len(run.Differences) != 1 || run.Differences[0].From != id {
		t.Errorf("with the image gone, the cell is %s, and differs in %+v", run.Cells[0].Status, run.Differences)
	}
}

func TestPlanFixesImagesForAllShards(t *testing.T) {
	r := newRunners(t)
	r.publish("old")
	r.commit(map[string]string{
		"Dockerfile": "FROM BASE\nCOPY --from=BASE /base /copy\n",
		"matrix.yaml": `version: 1
axes: {n: {values: [1, latest], releases: [1]}}
examples:
  pulled: {image: "BASE", test: grep old /base}
  built: {dockerfile: Dockerfile, axes: [], test: grep old /base && grep old /copy}`,
	})
	path := filepath.Join(r.folder, "plan.json")
	plan := func(o app.PlanOptions) *app.Run {
		t.Helper()
		r.requests = nil
		o.Out = path
		t.Setenv("PATH", filepath.Dir(gitProgram(t)))
		plan, err := r.open().Plan(t.Context(), o)
		if err != nil {
			t.Fatal(err)
		}
		return plan
	}
	whole := os.Getenv("PATH")
	if loose := plan(app.PlanOptions{NoPins: true}); loose.Cells[0].Env != nil || r.requests != nil {
		t.Errorf("with no pins, the plan has %+v and asked for %q", loose.Cells[0].Env, r.requests)
	}
	plan(app.PlanOptions{Shards: 2})
	if asked := slices.DeleteFunc(r.requests, func(line string) bool { return line == "GET /v2/" }); !slices.Equal(asked, []string{"HEAD /v2/team/base/manifests/1"}) {
		t.Errorf("the plan asked for %q", asked)
	}
	t.Setenv("PATH", whole)

	r.publish("new")
	for _, shard := range []string{"1/2", "2/2"} {
		o := nightly
		o.Plan = path
		o.Shard = shard
		r.run(record.Passed, o)
	}
	if logs, _ := filepath.Glob(filepath.Join(r.state, "runs", "*", "logs", "*")); len(logs) != 2 {
		t.Errorf("`latest` is the listed version, so two tests should have run, not %q", logs)
	}

	r.commit(map[string]string{"matrix.yaml": "version: 1\nexamples: {a: {image: BASE-absent, test: 'true'}}"})
	loose := plan(app.PlanOptions{})
	t.Setenv("PATH", whole)
	if loose.Cells[0].Env != nil || !strings.Contains(strings.Join(r.notes, "\n"), "each shard looks up the image") {
		t.Errorf("a tag that the registry lacks gave %+v, with the notes %q", loose.Cells[0].Env, r.notes)
	}
}

// gitProgram returns a link to git in a folder that has no other program, so no engine.
func gitProgram(t *testing.T) string {
	t.Helper()
	real, err := exec.LookPath("git")
	link := filepath.Join(t.TempDir(), "git")
	if err != nil || os.Symlink(real, link) != nil {
		t.Fatal("cannot link to git", err)
	}
	return link
}

// This Podman cannot pass a device, so a cell that the image accepts ends as built.
func TestImageJudgesTheDriver(t *testing.T) {
	r := newRunners(t)
	r.publish("old", "NVIDIA_REQUIRE_CUDA=cuda>=13.0 brand=tesla,driver>=535,driver<536")
	r.commit(map[string]string{"matrix.yaml": "version: 1\nexamples: {a: {image: BASE, gpu: 1, cuda: '13.0', build: 'true', test: 'true'}}"})
	if specs, _ := filepath.Glob("/*/cdi/*nvidia*"); specs != nil {
		t.Skip("this machine can pass real devices")
	}
	r.run(record.Built, app.RunOptions{Machine: app.Machine{GPUs: "GPU-a:8.0:535.183.01"}})
	refused := r.run(record.Skipped, app.RunOptions{Machine: app.Machine{GPUs: "GPU-a:8.0:545.29"}})
	if !strings.Contains(refused.Reason, "NVIDIA_REQUIRE_CUDA (cuda>=13.0)") || refused.Env != nil {
		t.Errorf("the reason is %q, and the environment %+v", refused.Reason, refused.Env)
	}
}

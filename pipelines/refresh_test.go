package pipelines

import (
	"fmt"
	"io"
	"log"
	"net/http/httptest"
	"os/exec"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/google/go-containerregistry/pkg/registry"

	"faultline/internal/record"
	"faultline/internal/testenv"
	"faultline/pipelines/internal/engine"
)

// heard returns what each of the cells said under a name, in their order.
func (b *bench) heard(cells []record.Cell, name string) (values []string) {
	for _, c := range cells {
		values = append(values, b.said(c, name)...)
	}
	return values
}

// refreshedSetup is a case of TestConformance. Two examples share their first step, and only `a` is refreshed.
func refreshedSetup(b *bench) {
	const first = `"echo ran=first NONCE; echo first=` + random + ` >first"`
	const a = `
axes: {n: [1, 2]}
examples:
  a: {image: IMAGE, setup: [` + first + `, "echo ran=second; cp first second"], test: cat second}`
	const both = a + `
  b: {image: IMAGE, axes: [], setup: [` + first + `, "echo ran=third; cp first third"], test: cat third}`
	run := func(matrix, statuses string, wantRan int) (cells []record.Cell, made string) {
		b.Helper()
		cells = b.run(matrix, statuses)
		seen := slices.Compact(b.heard(cells, "first"))
		if ran := b.heard(cells, "ran"); len(ran) != wantRan || len(seen) != 1 {
			b.Fatalf("the steps %q ran, want %d; the tests saw %q, want one result", ran, wantRan, seen)
		}
		return cells, seen[0]
	}
	_, original := run(both, "passed passed passed", 3)
	b.options.Refresh = true
	cells, refreshed := run(a, "passed passed", 2)
	if refreshed == original || cells[0].CachedSteps != nil || cells[1].CachedSteps != nil {
		b.Errorf("a refresh gave %s after %s, with the cached steps %v and %v", refreshed, original, cells[0].CachedSteps, cells[1].CachedSteps)
	}
	b.options.Refresh = false
	cells, later := run(both, "passed passed passed", 1)
	if later != refreshed {
		b.Errorf("a later run got %s, not the refreshed %s", later, refreshed)
	}
	for _, c := range cells[:2] {
		if steps := c.CachedSteps; len(steps) != 2 || steps[1].Step != "setup 2" || time.Since(steps[1].Ran) > 24*time.Hour {
			b.Errorf("the cached steps are %v", steps)
		}
	}
	if b.options.Engine == "dagger" { // which collects its own garbage
		return
	}
	before := b.cachedSetups()
	if err := RemoveReplaced(b.Context(), b.state); err != nil {
		b.Fatal(err)
	}
	if after := b.cachedSetups(); after*2 != before {
		b.Errorf("%d folders and images are left of %d, want half", after, before)
	}
	run(both, "passed passed passed", 0)
}

func (b *bench) cachedSetups() (count int) {
	for _, entry := range Caches(b.Context(), b.state) {
		if entry.Kind == "setup" || entry.Kind == "image" {
			count++
		}
	}
	return count
}

// refreshedDockerfile is a case of TestConformance.
func refreshedDockerfile(b *bench) {
	b.write("Dockerfile", "FROM \\\n  "+testImage+" AS first\nRUN echo "+b.nonce+"; echo built="+random+" >/built\n"+
		"FROM "+testImage+"\nCOPY --from=first /built /\nRUN echo again="+random+" >>/built\nCOPY edited /\n")
	switch b.options.Engine {
	case "host":
		b.Skip("the host has no images")
	case "dagger":
		testenv.Need(b.TB, "registry", reachable(b.TB, "dagger", engine.Image{Context: b.dir, Dockerfile: "Dockerfile"}))
	}
	run := func(edited string) (record.Cell, []string) {
		b.write("edited", edited)
		c := b.run("examples: {a: {dockerfile: Dockerfile, test: cat /built}}", "passed")[0]
		return c, append(b.said(c, "built"), b.said(c, "again")...)
	}
	_, original := run("1")
	b.options.Refresh = true
	c, refreshed := run("1")
	if refreshed[0] == original[0] || refreshed[1] == original[1] || c.CachedSteps != nil {
		b.Errorf("a refresh gave %v after %v, with the cached steps %v", refreshed, original, c.CachedSteps)
	}
	b.options.Refresh = false
	if _, later := run("2"); !slices.Equal(later, refreshed) {
		b.Errorf("a later build got the layers %v, not the refreshed %v", later, refreshed)
	}
}

// A run keeps what it has, while another that shares its state folder refreshes the same step and cleans up.
func TestRefreshLeavesAnotherRunAlone(t *testing.T) {
	b := newBench(t, "host")
	const matrix = `examples: {a: {setup: ['echo made=` + random + ` >made; echo "$PWD" >where'], test: 'cat "$(cat where)/made"'}}`
	project, jobs := b.jobs(matrix)
	runner, err := project.Open(t.Context(), Cells(jobs), b.options)
	if err != nil {
		t.Fatal(err)
	}
	defer runner.Close()
	made := func(folder string) []string {
		trial := runner.Prepare(jobs[0].Cell, Pins{}, folder)
		defer trial.Close()
		return b.said(trial.Test(t.Context()), "made")
	}
	before := made("before")
	b.options.Refresh = true
	refreshed := b.heard(b.run(matrix, "passed"), "made")
	if err := RemoveReplaced(t.Context(), b.state); err != nil {
		t.Fatal(err)
	}
	if after := made("after"); len(before) != 1 || !slices.Equal(before, after) || slices.Equal(before, refreshed) {
		t.Errorf("the first run saw %v and then %v, and the second %v", before, after, refreshed)
	}
}

func TestRefreshPulls(t *testing.T) {
	testenv.Slow(t)
	testenv.Need(t, "podman", reachable(t, "podman", engine.Image{Ref: testImage}))
	b := newBench(t, "podman")
	server := httptest.NewServer(registry.New(registry.Logger(log.New(io.Discard, "", 0))))
	defer server.Close()
	address := strings.TrimPrefix(server.URL, "http://")
	b.write("registries.conf", fmt.Sprintf("[[registry]]\nlocation = %q\ninsecure = true\n", address))
	t.Setenv("CONTAINERS_REGISTRIES_CONF", b.dir+"/registries.conf")
	podman := func(args ...string) {
		t.Helper()
		if out, err := exec.Command("podman", args...).CombinedOutput(); err != nil {
			t.Fatalf("podman %v: %v\n%s", args, err, out)
		}
	}
	// This machine has the old image under both tags, and the registry the new one.
	plain := address + "/plain:1"
	from := address + "/from:1"
	local := "localhost/faultline-test:" + b.nonce
	b.write("image/Dockerfile", "FROM "+testImage+"\nARG AGE\nENV AGE=$AGE NONCE="+b.nonce+"\n")
	podman("build", "--layers=false", "--build-arg=AGE=new", "--tag", local, b.dir+"/image")
	podman("push", local, plain)
	podman("push", local, from)
	podman("rmi", local)
	podman("build", "--layers=false", "--build-arg=AGE=old", "--tag", plain, "--tag", from, b.dir+"/image")
	podman("build", "--layers=false", "--build-arg=AGE=local", "--tag", local, b.dir+"/image")
	t.Cleanup(func() { _ = exec.Command("podman", "rmi", plain, from, local).Run() })

	b.write("Dockerfile", "FROM "+from+"\n")
	matrix := fmt.Sprintf(`
examples:
  plain: {image: %q, test: echo age=$AGE}
  built: {dockerfile: Dockerfile, test: echo age=$AGE}
  local: {image: %q, test: echo age=$AGE}`, plain, local)
	var mu sync.Mutex
	var kept []string
	b.options.Events = func(e record.Event) {
		mu.Lock()
		defer mu.Unlock()
		if strings.HasSuffix(e.Text, "is used as it is") {
			kept = append(kept, e.Text)
		}
	}
	b.options.Refresh = true
	for _, wantNotes := range []int{1, 3} {
		kept = nil
		ages := b.heard(b.run(matrix, "passed passed passed"), "age")
		if !slices.Equal(ages, []string{"new", "new", "local"}) || len(kept) != wantNotes {
			t.Errorf("the images are %v, with the notes %q; want %d notes", ages, kept, wantNotes)
		}
		server.Close() // so that the second run meets an outage
	}
}

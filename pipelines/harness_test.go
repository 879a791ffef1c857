package pipelines

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"faultline/internal/matrix"
	"faultline/internal/record"
	"faultline/internal/state"
	"faultline/pipelines/internal/engine"
	"faultline/pipelines/internal/engine/container"
)

var testImage = cmp.Or(os.Getenv("FAULTLINE_TEST_IMAGE"), "debian:12")

// bench is a project folder with a state folder beside it.
type bench struct {
	testing.TB
	dir     string
	state   state.Dir
	options Options
	nonce   string
}

func newBench(t testing.TB, engineName string) *bench {
	b := &bench{TB: t, dir: t.TempDir(), state: state.Dir(t.TempDir()), options: Options{Engine: engineName, Jobs: 4}, nonce: engine.Nonce()}
	if engineName == container.Docker || engineName == container.Podman {
		t.Cleanup(func() { _, _ = Prune(context.Background(), b.state, PruneOptions{}) })
	}
	return b
}

// reachable says why the engine does not answer, or cannot get the image.
func reachable(t testing.TB, name string, image engine.Image) error {
	t.Helper()
	project := &Project{File: &matrix.File{}, State: state.Dir(t.TempDir())}
	r := project.newRunner(Options{})
	var err error
	if r.machine.Session, err = project.State.Begin(t.Context()); err != nil {
		t.Fatal(err)
	}
	defer r.Close()
	asked := time.Now()
	e, err := r.open(t.Context(), engines[slices.IndexFunc(engines, func(c candidate) bool { return c.name == name })], false)
	if err != nil {
		return err
	}
	defer e.Close()
	_, err = reach(t.Context(), e, needs{images: []*wanted{{image: image}}}, false, time.Since(asked))
	return err
}

func (b *bench) write(name, text string) {
	b.Helper()
	path := filepath.Join(b.dir, name)
	if err := cmp.Or(os.MkdirAll(filepath.Dir(path), 0o777), os.WriteFile(path, []byte(text), 0o777)); err != nil {
		b.Fatal(err)
	}
}

// jobs loads a matrix file in which IMAGE is the test image, and NONCE is this bench's own word.
func (b *bench) jobs(text string) (*Project, []Job) {
	b.Helper()
	text = strings.NewReplacer("IMAGE", strconv.Quote(testImage), "NONCE", b.nonce).Replace("version: 1\n" + text)
	file, err := matrix.Parse(filepath.Join(b.dir, "matrix.yaml"), []byte(text))
	if err != nil {
		b.Fatal(err)
	}
	p := &Project{File: file, State: b.state}
	p.Resolve(b.Context(), matrix.Selection{})
	plan, err := file.Plan(matrix.Selection{})
	if err != nil {
		b.Fatal(err)
	}
	return p, Jobs(plan.Cells)
}

func (b *bench) runIn(ctx context.Context, p *Project, jobs []Job) *record.Run {
	run := &record.Run{Format: record.Format}
	r, err := p.Open(ctx, Cells(jobs), b.options)
	if err == nil {
		err = cmp.Or(r.Run(ctx, run, jobs), r.Close())
	}
	if err != nil {
		b.Error(err)
	}
	return run
}

// run runs a matrix, whose cells must end with these statuses.
func (b *bench) run(text, statuses string) []record.Cell {
	b.Helper()
	p, jobs := b.jobs(text)
	return b.expect(b.runIn(b.Context(), p, jobs), statuses)
}

func (b *bench) expect(run *record.Run, statuses string) []record.Cell {
	b.Helper()
	var got []string
	for _, c := range run.Cells {
		got = append(got, string(c.Status))
	}
	if strings.Join(got, " ") != statuses {
		for _, c := range run.Cells {
			b.Logf("%s %v: %s %s\n%.3000s", c.Example, c.Values, c.Status, c.Reason, b.log(c))
		}
		b.Fatalf("statuses are %v, want %s", got, statuses)
	}
	return run.Cells
}

func (b *bench) log(c record.Cell) string {
	data, _ := os.ReadFile(b.state.Path(c.Log))
	return string(data)
}

// said returns what follows each "name=" at the start of a line of the cell's log.
func (b *bench) said(c record.Cell, name string) []string {
	var values []string
	for line := range strings.Lines(b.log(c)) {
		if value, ok := strings.CutPrefix(line, name+"="); ok {
			values = append(values, strings.TrimSpace(value))
		}
	}
	return values
}

// processes counts those whose command line starts with text. A local container's are among them.
func processes(text string) int {
	paths, _ := filepath.Glob("/proc/[0-9]*/cmdline")
	return len(slices.DeleteFunc(paths, func(path string) bool {
		line, _ := os.ReadFile(path)
		return !strings.HasPrefix(strings.ReplaceAll(string(line), "\x00", " "), text)
	}))
}

func eventually(t testing.TB, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); !holds(); time.Sleep(20 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("gave up waiting until %s", what)
		}
	}
}

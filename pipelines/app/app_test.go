package app_test

import (
	"cmp"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"dagger.io/dagger"

	"faultline/internal/record"
	"faultline/internal/testenv"
	"faultline/pipelines"
	"faultline/pipelines/app"
	"faultline/reporters/advice"
)

// open opens a project with a state folder of its own.
func open(t *testing.T, config app.Config) *app.Project {
	t.Helper()
	config.File = cmp.Or(config.File, "testdata/matrix.yaml")
	config.State = t.TempDir()
	project, err := app.Open(config)
	if err != nil {
		t.Fatal(err)
	}
	return project
}

func writeMatrix(t *testing.T, text string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "matrix.yaml")
	if err := os.WriteFile(path, []byte("version: 1\n"+text), 0o666); err != nil {
		t.Fatal(err)
	}
	return path
}

func expectStatuses(t *testing.T, run *app.Run, err error, want string) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
	var got []string
	for _, c := range run.Cells {
		got = append(got, string(c.Status))
	}
	if strings.Join(got, " ") != want {
		t.Fatalf("the statuses are %v, want %s\n%+v", got, want, run.Cells)
	}
}

func TestFromAnotherModule(t *testing.T) {
	testenv.Slow(t)
	repository, _ := filepath.Abs("../..")
	cmd := exec.Command("sh", "-ec", `
cp "$1"/pipelines/app/testdata/outside/main.go "$1"/pipelines/app/testdata/matrix.yaml "$1"/go.sum .
go mod init example.invalid/outside
go mod edit -require faultline@v0.0.0 -replace faultline="$1"
go run -mod=mod .`, "sh", repository)
	cmd.Dir = t.TempDir()
	var log strings.Builder
	cmd.Stderr = &log
	out, err := cmd.Output()
	if err != nil {
		t.Fatalf("%v\n%s", err, &log)
	}
	run, err := record.Decode(out)
	expectStatuses(t, run, err, "passed failed")
}

func TestRunBisectsAndStores(t *testing.T) {
	project := open(t, app.Config{Describe: advice.FillAll})
	run, err := project.Run(t.Context(), app.RunOptions{Bisect: app.Search{Depth: "releases"}})
	expectStatuses(t, run, err, "passed failed")
	if run.Cells[1].Past.Trend != record.TrendNew || run.Bisects[0].Culprits[0].FirstBad != "3.0" {
		t.Errorf("the history says %+v, and the bisects are %+v", run.Cells[1].Past, run.Bisects)
	}
	stored, err := record.Read(project.Dir().Path("runs", run.ID, "run.json"))
	if err != nil || !strings.HasPrefix(stored.Bisects[0].FirstBadCommand, "faultline run") {
		t.Errorf("the stored run is %+v: %v", stored, err)
	}
	report, err := project.Report(app.ReportOptions{})
	if err != nil || report.Run.ID != run.ID || len(report.ToBisect()) > 0 {
		t.Errorf("the report is %+v: %v", report, err)
	}
}

func TestEnvironReplacesTheProcessOwn(t *testing.T) {
	t.Setenv("OF_THE_PROCESS", "1")
	file := writeMatrix(t, `
axes:
  lib: {values: [latest], releases: {command: 'echo "$NEWEST"'}}
examples:
  a:
    gpu: 1
    secrets: [TOKEN]
    test: echo "token $TOKEN"; test "$MATRIX_LIB$OF_THE_PROCESS$CUDA_VISIBLE_DEVICES" = 7.0GPU-given
`)
	project := open(t, app.Config{File: file, Environ: []string{
		"PATH=" + os.Getenv("PATH"),
		"NEWEST=7.0",
		"TOKEN=open-sesame",
		"FAULTLINE_GPUS=GPU-given",
		"FAULTLINE_GPU_LOCKS=" + t.TempDir(),
	}})
	run, err := project.Run(t.Context(), app.RunOptions{Engine: "host"})
	expectStatuses(t, run, err, "passed")
	if log, _ := os.ReadFile(project.Dir().Path(run.Cells[0].Log)); !strings.Contains(string(log), "token ***") {
		t.Errorf("the secret is not masked in:\n%s", log)
	}
}

func TestCallersDaggerClientStaysOpen(t *testing.T) {
	if os.Getenv("_EXPERIMENTAL_DAGGER_CLI_BIN") == "" { // the SDK would download one
		testenv.Need(t, "dagger", errors.New("_EXPERIMENTAL_DAGGER_CLI_BIN names no dagger CLI"))
	}
	client, err := dagger.Connect(t.Context())
	testenv.Need(t, "dagger", err)
	defer client.Close()
	t.Setenv("_EXPERIMENTAL_DAGGER_CLI_BIN", "/no/second/connection")

	image := cmp.Or(os.Getenv("FAULTLINE_TEST_IMAGE"), "debian:12")
	file := writeMatrix(t, "examples: {a: {image: '"+image+"', test: 'true'}}")
	for range 2 {
		run, err := open(t, app.Config{File: file, Dagger: client}).Run(t.Context(), app.RunOptions{Engine: "dagger"})
		expectStatuses(t, run, err, "passed")
	}
}

func TestMistakesAreInputErrors(t *testing.T) {
	project := open(t, app.Config{})
	for want, o := range map[string]app.RunOptions{
		"unknown engine": {Engine: "lxc"},
		"--confidence":   {Bisect: app.Search{Confidence: 2}},
		"--retries":      {Retries: new(-1)},
		"--only":         {Selection: app.Selection{Only: []string{"colour=red"}}},
	} {
		run, err := project.Run(t.Context(), o)
		if run != nil || !errors.As(err, new(pipelines.InputError)) || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v and %v", want, run, err)
		}
	}
}

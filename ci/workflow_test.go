package main

import (
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"faultline/internal/record"
	"faultline/reporters/github/githubtest"
)

// The project has two dependencies on `latest`, whose releases stand in a folder outside it. Its test breaks on
// lib 3 and 4, and again from 7.
const widgetsMatrix = `
version: 1
axes:
  jdk: [11, 17, 21]
  lib: {values: [latest], releases: {command: cat %[1]s/lib}}
  tool: {values: [latest], releases: {command: cat %[1]s/tool}}
examples:
  udf:
    test: |
      case $MATRIX_LIB in 3.0 | 4.0 | 7.0)
        echo "java.lang.NoSuchMethodError: org.lib.Table.join ##[error] @someone token=$GITHUB_TOKEN"; exit 1
      esac
  docs: {axes: [tool], runs-on: small, test: "true"}
  kernel: {axes: [jdk], gpu: 1, test: "true"}
profiles:
  default: {rows: [{example: [udf, docs]}]}
  gpu: {rows: [{example: [udf, kernel]}]}
`

type widgets struct {
	*actions
	*githubtest.Server
	upstream string
}

func newWidgets(t *testing.T) widgets {
	for _, tool := range []string{"bash", "git"} {
		if _, err := exec.LookPath(tool); err != nil {
			t.Skip(err)
		}
	}
	t.Parallel()
	server := githubtest.New(t)
	env := server.Env()
	env["TOKEN"] = env["GITHUB_TOKEN"]
	delete(env, "GITHUB_TOKEN") // a step has it only if the workflow gives it
	w := widgets{&actions{t: t, project: t.TempDir(), env: env}, server, t.TempDir()}
	w.write(filepath.Join(w.project, "matrix.yaml"), fmt.Sprintf(widgetsMatrix, w.upstream))
	w.sh("git init -q . && git add . && git -c user.name=test -c user.email=test@example.test commit -qm start")
	return w
}

func (w widgets) write(name, content string) {
	if err := os.WriteFile(name, []byte(content), 0o666); err != nil {
		w.t.Fatal(err)
	}
}

func (w widgets) sh(script string) string {
	cmd := exec.Command("sh", "-ec", script)
	cmd.Dir, cmd.Env = w.project, []string{"PATH=" + os.Getenv("PATH")}
	out, err := cmd.Output()
	if err != nil {
		w.t.Fatalf("%s: %v", script, err)
	}
	return string(out)
}

// release makes the given versions of lib and tool the newest.
func (w widgets) release(lib, tool int) {
	for name, newest := range map[string]int{"lib": lib, "tool": tool} {
		var list string
		for n := 1; n <= newest; n++ {
			list += fmt.Sprintf("%d.0\n", n)
		}
		w.write(filepath.Join(w.upstream, name), list)
	}
}

func (w widgets) run(inputs scope) *record.Run {
	t := w.t
	t.Helper()
	inputs["engine"] = "host"
	w.dispatch(inputs)
	run, err := record.Read(filepath.Join(w.artifacts["faultline.report"], "result.json"))
	if err != nil {
		t.Fatalf("%v after %v:\n%s", err, w.ran, &w.log)
	}
	return run
}

func (w widgets) expect(what, got, want string) {
	w.t.Helper()
	if got != want {
		w.t.Fatalf("run %d, %s:\n got %s\nwant %s\n%s", w.runs, what, got, want, &w.log)
	}
}

func (w widgets) jobs(prefix string) string {
	return strings.Join(slices.DeleteFunc(slices.Clone(w.ran), func(job string) bool { return !strings.HasPrefix(job, prefix) }), ", ")
}

func TestFiveNights(t *testing.T) {
	w := newWidgets(t)
	for n := range 7 {
		w.Add(githubtest.Issue{Title: "someone else's", Labels: []string{"faultline"}, Pull: n%2 == 0})
	}
	const bisected, green, red = "bisect 1@ubuntu-latest=success", "publish@ubuntu-latest=success", "publish@ubuntu-latest=failure"
	for _, night := range []struct {
		lib, tool                       int
		trend                           record.Trend
		writes, bisect, publish, titled string
	}{
		{1, 1, "", "", "", green, ""},
		{4, 3, record.TrendNew, "create #8", bisected, red, "LIB 3.0 is the first bad release"},
		{4, 3, record.TrendOngoing, "", "", red, "LIB 3.0 is the first bad release"},
		{5, 3, record.TrendFixed, "close #8, comment #8", "", green, "LIB 3.0"},
		{7, 3, record.TrendBack, "reopen #8, comment #8", bisected, red, "LIB 7.0 is the first bad release"},
	} {
		w.release(night.lib, night.tool)
		w.Faults = []*githubtest.Fault{
			{Method: "GET", Times: 1, Status: http.StatusTooManyRequests, Header: map[string]string{"Retry-After": "0"}},
			{Method: "POST", Times: 1, Status: http.StatusTooManyRequests, Header: map[string]string{"Retry-After": "0"}},
		}
		run := w.run(scope{"nightly": true, "shards": 3})
		w.expect("the trend", string(run.Cells[0].Past.Trend), string(night.trend))
		w.expect("GitHub", w.TakeWrites(), night.writes)
		w.expect("bisects", w.jobs("bisect"), night.bisect)
		w.expect("the check", w.jobs("publish"), night.publish)
		if night.titled == "" {
			continue
		}
		issue := w.Issues[7]
		wants := []string{night.titled, "NoSuchMethodError", "jdk=11", "jdk=17", "jdk=21", "faultline repro udf-"}
		if night.trend == record.TrendNew {
			wants = append(wants, "| `lib` | `1.0` | `4.0` |", "| `tool` | `1.0` | `3.0` |")
		}
		for _, want := range wants {
			if !strings.Contains(issue.Body, want) || !strings.Contains(issue.Title, night.titled) {
				t.Fatalf("night %d: %q is missing from %s\n%s", w.runs, want, issue.Title, issue.Body)
			}
		}
		if all := issue.Body + w.log.String(); strings.Contains(all, githubtest.Token) || strings.Contains(all, "##[") {
			t.Fatalf("night %d: the token or a workflow command is in:\n%s", w.runs, all)
		}
	}
	w.expect("the end", fmt.Sprint(len(w.Issues), " ", w.Issues[7].State, " ", len(w.Issues[7].Comments)), "8 open 2")

	// A pull request stays on the last green versions, and so passes while the nightly is red.
	w.env["GITHUB_EVENT_NAME"], w.env["GITHUB_REF"] = "pull_request", "refs/pull/1/merge"
	w.expect("a pull request's versions", w.run(scope{}).Cells[0].Values["lib"], "5.0")
	w.expect("a pull request", w.jobs("publish")+", "+w.TakeWrites(), green+", comment #1")
	delete(w.env, "GITHUB_EVENT_NAME")
	delete(w.env, "GITHUB_REF")

	// The cache expires.
	w.caches = nil
	w.run(scope{"nightly": true})
	w.expect("with no history", w.TakeWrites(), "")
	w.release(8, 3)
	w.caches = nil
	w.run(scope{"nightly": true})
	w.expect("fixed, with no history", w.TakeWrites(), "close #8, comment #8")
}

func TestShardsGiveTheResultOfOneRun(t *testing.T) {
	w := newWidgets(t)
	w.release(3, 2)
	single, err := record.Decode([]byte(w.sh("faultline run --engine host --strict --json || test $? = 1")))
	if err != nil {
		t.Fatal(err)
	}
	essence := func(run *record.Run) (cells []record.Cell) {
		for _, c := range run.Cells {
			cells = append(cells, record.Cell{ID: c.ID, Values: c.Values, Status: c.Status, Failure: c.Failure})
		}
		return cells
	}
	sharded := w.run(scope{"nightly": true, "shards": 4})
	w.expect("shards", w.jobs("shard"), "shard 1@ubuntu-latest=failure, shard 2@ubuntu-latest=failure, shard 3@ubuntu-latest=failure, shard 4@small=success")
	if diff := cmp.Diff(essence(single), essence(sharded), cmpopts.IgnoreFields(record.Failure{}, "Since")); diff != "" {
		t.Error(diff)
	}
	for _, name := range []string{"report.html", "report.xml", sharded.Cells[0].Log} {
		if _, err := os.Stat(filepath.Join(w.artifacts["faultline.report"], name)); err != nil {
			t.Error(err)
		}
	}
}

func TestADeadShardIsNeverGreen(t *testing.T) {
	w := newWidgets(t)
	w.release(1, 1)
	w.dies = "shard 2"
	run := w.run(scope{"nightly": true, "shards": 4})
	w.expect("errors", fmt.Sprint(run.Count()), "map[error:1 passed:3]")
	w.expect("the check", w.jobs("publish")+w.TakeWrites(), "publish@ubuntu-latest=failure")

	w.dies = "plan"
	w.dispatch(scope{})
	w.expect("with no plan", strings.Join(w.ran, ", "), "plan@ubuntu-latest=failure, publish@ubuntu-latest=failure")
}

func TestAnEmptyPlanPasses(t *testing.T) {
	w := newWidgets(t)
	w.release(1, 1)
	run := w.run(scope{"changed": "HEAD"})
	w.expect("jobs", fmt.Sprint(len(run.Cells), w.ran), "0 [plan@ubuntu-latest=success merge@ubuntu-latest=success publish@ubuntu-latest=success]")
}

func TestAForksCodeNeedsApprovalForOwnRunners(t *testing.T) {
	w := newWidgets(t)
	w.release(1, 1)
	pull := func(head, action, label string) scope {
		return scope{"pull_request": scope{"head": scope{"repo": scope{"full_name": head}}}, "action": action, "label": scope{"name": label}}
	}
	for _, tc := range []struct {
		event scope
		want  string
	}{
		{pull("acme/widgets", "synchronize", ""), "gpu own"},
		{pull("fork/widgets", "synchronize", ""), "ubuntu-latest"},
		{pull("fork/widgets", "labeled", "bug"), "ubuntu-latest"},
		{pull("fork/widgets", "labeled", "faultline-approved"), "gpu own"},
	} {
		w.event = tc.event
		w.run(scope{"profile": "gpu", "runs-on": "own", "gpu-runs-on": "gpu"})
		var runners []string
		for _, job := range w.ran {
			runners = append(runners, job[strings.Index(job, "@")+1:strings.Index(job, "=")])
		}
		slices.Sort(runners)
		w.expect("runners", strings.Join(slices.Compact(runners), " "), tc.want)
	}
}

func TestTheActionPassesItsArgumentsAsWords(t *testing.T) {
	w := newWidgets(t)
	w.release(1, 1)
	var action struct {
		Runs struct{ Steps []workflowStep }
	}
	readYAML(t, "../action.yml", &action)
	step := action.Runs.Steps[len(action.Runs.Steps)-1]
	step.Dir = "."
	s := scope{"steps": scope{}, "inputs": scope{"args": "plan --example udf\n--only 'jdk=>=17 <21' --out $(plan);*.json"}}
	err := w.runScript(w.project, step, nil, s)
	if plan, _ := record.Read(filepath.Join(w.project, "$(plan);*.json")); err != nil || plan == nil || len(plan.Cells) != 1 {
		t.Errorf("%v\n%s", err, &w.log)
	}
}

func TestWorkflowsAreClean(t *testing.T) {
	files, _ := filepath.Glob("../.github/workflows/*.yml")
	var action struct {
		Runs struct{ Steps []workflowStep }
	}
	readYAML(t, "../action.yml", &action)
	steps := action.Runs.Steps
	for _, file := range files {
		var w struct {
			Jobs map[string]struct{ Steps []workflowStep }
		}
		readYAML(t, file, &w)
		for _, job := range w.Jobs {
			steps = append(steps, job.Steps...)
		}
	}
	for _, step := range steps {
		if strings.Contains(step.Run, "${{") {
			t.Errorf("an expression is pasted into a script:\n%s", step.Run)
		}
	}
	if _, err := exec.LookPath("actionlint"); err != nil {
		t.Skip(err)
	}
	cmd := exec.Command("actionlint")
	cmd.Dir = ".."
	for _, file := range files {
		cmd.Args = append(cmd.Args, strings.TrimPrefix(file, "../"))
	}
	if out, err := cmd.CombinedOutput(); err != nil {
		t.Errorf("actionlint: %v\n%s", err, out)
	}
}

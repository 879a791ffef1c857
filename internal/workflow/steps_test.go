package workflow

import (
	"fmt"
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"faultline/internal/matrix"
)

// bash runs a cell's test as the host engine would.
func bash(t *testing.T, cell matrix.Cell, flags ...string) (string, int) {
	t.Helper()
	return bashIn(t, t.TempDir(), cell, flags...)
}

func bashIn(t *testing.T, dir string, cell matrix.Cell, flags ...string) (string, int) {
	t.Helper()
	if _, err := exec.LookPath("bash"); err != nil {
		t.Skip("bash is not installed")
	}
	spec, err := cell.Spec()
	if err != nil {
		t.Fatal(err)
	}
	cmd := exec.Command("bash", append(flags, "-e", "-c", spec.Test.Script)...)
	cmd.Dir = dir
	cmd.Env = []string{"PATH=" + os.Getenv("PATH"), "TMPDIR=" + t.TempDir()}
	for _, v := range spec.Test.Env {
		cmd.Env = append(cmd.Env, v.Name+"="+v.Text)
	}
	out, _ := cmd.CombinedOutput()
	return strings.Join(strings.Fields(string(out)), " "), cmd.ProcessState.ExitCode()
}

func importJob(t *testing.T, m, rest string) (*Result, []matrix.Cell) {
	t.Helper()
	source := "jobs:\n  j:\n    strategy:\n      matrix: " + m + strings.ReplaceAll("\n"+strings.TrimSpace(rest), "\n", "\n    ")
	result, err := Import("ci.yml", []byte(source), Options{})
	if err != nil {
		t.Fatal(err)
	}
	return result, cellsOf(t, result)
}

func cellsOf(t *testing.T, result *Result) []matrix.Cell {
	t.Helper()
	file, err := matrix.Parse("matrix.yaml", []byte(result.Matrix))
	if err != nil {
		t.Fatal(err)
	}
	plan, err := file.Plan(matrix.Selection{})
	if err != nil {
		t.Fatal(err)
	}
	return plan.Cells
}

func TestStepsDoWhatGitHubsWould(t *testing.T) {
	for name, c := range map[string]struct {
		matrix, job string
		want        []string // each cell's exit code and output
	}{
		"every kind of quote": {`{x-y: [4.0, "a b"]}`, `
steps:
  - run: |
      # it's ${{ matrix.x-y }}
      printf '[%s]' ${{ matrix.x-y }} "${{matrix.X-Y}}" 'v${{ matrix['x-y'] }}' "$(echo '${{ matrix.x-y }}')"`,
			[]string{"0 [4.0][4.0][v4.0][4.0]", "0 [a][b][a b][va b][a b]"}},
		"a value that is code": {`{cmd: ["echo a && false", "A=1 printenv A", "echo 'x  y' | tr ' ' _"]}`, `
steps:
  - run: ${{ matrix.cmd }}`, []string{"1 a", "0 1", "0 x__y"}},
		"a here-document": {`{n: [1]}`, `
steps:
  - run: |
      cat <<'END'
      '${{ matrix.n }}' $HOME
      END
    if: matrix.n == 1`, []string{"0 '1' $HOME"}},
		"a step's last status counts": {`{n: [1]}`, `
steps: [{run: "false && true"}, {run: echo on}]`, []string{"1 "}},
		"exit and cd stay in their step": {`{n: [1]}`, `
steps: [{run: "mkdir d; touch f; cd d"}, {run: exit 0}, {run: ls f}, {run: ls .., working-directory: d}]`, []string{"0 f d f"}},
		"pipefail only with shell bash": {`{n: [1]}`, `
steps: [{run: "false | echo a"}, {run: "false | echo b", shell: bash}]`, []string{"1 a b"}},
		"pipefail from the job's defaults": {`{n: [1]}`, `
defaults: {run: {shell: bash}}
steps: [{run: "false | echo a", shell: sh}, {run: "false | echo b"}, {run: echo c}]`, []string{"1 a b"}},
		"pipefail as a shell's own options say": {`{n: [1]}`, `
steps: [{run: "false | echo a", shell: "bash +o pipefail {0}"}, {run: "false | echo b", shell: "bash -leo pipefail {0}"}]`, []string{"1 a b"}},
		"conditions": {`{java: [8, 21], fast: [true], include: [{java: 21, os: Alpine-3}]}`, `
steps:
  - {run: echo a, if: "matrix.java >= 17"}
  - {run: echo b, if: "${{ matrix.fast && !(matrix.java == '8' || false) }}"}
  - {run: echo c, if: "startsWith(matrix.os, 'alpine')"}
  - {run: echo d, if: "!matrix.os && runner.os == 'Linux'"}
  - {run: echo e, if: "matrix.os == 'ALPINE-3'"}
  - {run: echo f, if: failure()}
  - {run: echo g, if: always()}`, []string{"0 d g", "0 a b c e g"}},
		"expressions with a default": {`{n: [1, 2], include: [{n: 2, flag: -x}]}`, `
steps:
  - run: set -u; echo ${{ matrix.flag || 'none' }} ${{ matrix.n == 1 && 'one' || format('n{0}', matrix.n) }} "${{ matrix.flag }}${{ matrix.nothing }}"`,
			[]string{"0 none one", "0 -x n2 -x"}},
		"objects": {`{c: [{name: gcc, v: 9, o: {lto: true}}, {name: gcc, v: 10}]}`, `
steps:
  - run: echo ${{ matrix.c.name }}-${{ matrix.c.v }} ${{ matrix.c.o.lto }}`, []string{"0 gcc-9 true", "0 gcc-10"}},
		"keys whose variables would clash": {`{cuda_major: [x], cuda: [12.6], a-b: [1], a_b: [2], "c.d": [3]}`, `
steps:
  - run: echo ${{ matrix.cuda_major }} ${{ matrix.a-b }} ${{ matrix.a_b }} ${{ matrix['c.d'] }}`, []string{"0 x 1 2 3"}},
		"variables": {`{n: [1]}`, `
env: {A: "v${{ matrix.n }} ${B}", W: "${{ github.workspace }}"}
steps:
  - run: echo "C=$A" >>"$GITHUB_ENV"; mkdir b; ln -s "$(command -v printenv)" b/show; echo "$W/b" >>$GITHUB_PATH
  - {run: show C D, env: {D: "it's ${{ env.A }}"}}`, []string{"0 v1 ${B} it's v1 ${B}"}},
		"continue-on-error": {`{soft: [true, false]}`, `
steps:
  - {run: "false", continue-on-error: true}
  - {run: "false", continue-on-error: "${{ matrix.soft }}"}
  - run: echo on`, []string{"0 on", "1 "}},
		"other systems": {`{os: [ubuntu-latest, windows-2022, macOS-14]}`, `
runs-on: ${{ matrix.os }}
steps: [{run: "if ($a) { b }", if: "matrix.os == 'windows-2022'"}, {run: echo ran}]`, []string{"0 ran", "125 this cell is for Windows or macOS", "125 this cell is for Windows or macOS"}},
		"variables that a called script sets": {`{n: [1]}`, `
env: {MODE: fast, KEEP: "Ubuntu-${{ matrix.n }}", a-b: one}
steps:
  - {run: echo before, if: "env.MODE == 'FAST'"}
  - run: printf 'echo MODE=slow >>$GITHUB_%s; echo NEW=7 >>$GITHUB_%s' ENV ENV >set.sh
  - run: sh set.sh
  - {run: echo stale, if: "env.MODE == 'fast'"}
  - {run: echo changed, if: "env.MODE == 'SLOW' && env.NEW > 6 && startsWith(env.KEEP, 'ubuntu')"}
  - {run: echo machine, if: "env.PATH || env.mode"}
  - run: echo ${{ env.a-b }}`, []string{"0 before changed one"}},
		"a step's own variables": {`{n: [1]}`, `
env: {A: job}
steps:
  - run: "true"
  - env: {A: step, B: "${{ env.A }}"}
    if: env.A == 'step'
    run: echo $A $B
  - run: A=own; echo ${{ env.A }} $A`, []string{"0 step job job own"}},
		"outputs": {`{n: [1]}`, `
steps:
  - id: First
    run: printf 'Flag=a=b\nlines<<END\nx\ny=z\nEND\ncmd=echo 1 && echo 2\ntext=$(echo no) "q"' >>"$GITHUB_OUTPUT"
  - run: printf '[%s]' "${{ steps.first.outputs.flag }}" '${{ steps.first.outputs.lines }}' "${{ steps.first.outputs.text }}"
  - run: ${{ steps.first.outputs.cmd }}
  - run: echo ${{ steps.first.outputs.none || 'default' }} ${{ fromJSON('{true:"on",false:"off"}')[steps.first.outputs.flag != ''] }}`,
			[]string{`0 [a=b][x y=z][$(echo no) "q"]1 2 default on`}},
		"a line that is no variable": {`{n: [1]}`, `
steps: [{run: 'echo oops >>$GITHUB_ENV'}, {run: echo on}]`, []string{"1 not NAME=VALUE: oops"}},
		"steps after a failure": {`{ok: [true, false]}`, `
steps:
  - {run: "${{ matrix.ok }} || exit 3", id: test}
  - {run: echo next, id: next}
  - {run: echo failed, if: failure()}
  - {run: echo passed, if: success()}
  - {run: "echo ${{ steps.test.outcome }} ${{ steps.next.outcome }} ${{ job.status }}", if: "!cancelled()"}
  - {uses: x/notify@v1, if: failure()}
  - {run: echo cancelled, if: cancelled()}`, []string{"0 next passed success success success", "3 failed failure skipped failure"}},
		"an outcome that is checked later": {`{ok: [true, false]}`, `
steps:
  - {run: "${{ matrix.ok }}; echo reached", id: try, continue-on-error: true}
  - {run: exit 4, if: "steps.try.outcome == 'failure' && steps.try.conclusion == 'success'"}`, []string{"0 reached", "4 "}},
		"no conda environment is active": {`{n: [1]}`, `
env: {CONDA_PREFIX: /shared}
steps: [{run: 'echo ${CONDA_PREFIX-none} $CI'}]`, []string{"0 none true"}},
		"a step's 125 is a failure": {`{n: [1]}`, `
steps: [{run: exit 125}]`, []string{"1 "}},
		"an unfinished step stays in its place": {`{n: [1]}`, `
steps: [{run: 'false \'}, {run: echo on}]`, []string{"1 "}},
		"a shell's own options": {`{n: [1]}`, `
steps:
  - {run: "false; echo on", shell: "bash -l {0}"}
  - {run: "it's ${{ matrix.n }}", shell: "cat {0}"}`, []string{"0 on it's 1"}},
		"text around a condition": {`{n: [1]}`, `
steps: [{run: echo ran, if: "${{ false }} && true"}]`, []string{"0 ran"}},
		"a step for Windows behind a variable": {`{os: [ubuntu]}`, `
env: {OS: "${{ matrix.os }}"}
steps: [{run: echo a}, {run: b, shell: pwsh, if: "startsWith(env.OS, 'windows')"}]`, []string{"0 a"}},
		"a cell that runs no step": {`{n: [1, 2]}`, `
steps: [{run: echo ran, if: matrix.n == 1}]`, []string{"0 ran", "125 "}},
	} {
		t.Run(name, func(t *testing.T) {
			result, cells := importJob(t, c.matrix, c.job)
			var got []string
			for _, cell := range cells {
				out, code := bash(t, cell)
				got = append(got, fmt.Sprint(code, " ", out))
			}
			if diff := cmp.Diff(c.want, got); diff != "" || len(result.Todo) > 0 {
				t.Errorf("%s%q\n%s", diff, result.Todo, result.Matrix)
			}
		})
	}
}

func TestANotificationOfFailureNeedsNoSecret(t *testing.T) {
	result, _ := importJob(t, "{n: [1]}", `steps: [{run: make}, {run: "notify ${{ secrets.HOOK }}", if: failure()}]`)
	if strings.Contains(result.Matrix, "HOOK") || !strings.Contains(strings.Join(result.Notes, " "), "the secret HOOK") {
		t.Errorf("%q\n%s", result.Notes, result.Matrix)
	}
}

func TestSecretsStayText(t *testing.T) {
	result, _ := importJob(t, "{n: [1]}", `steps: [{run: "login ${{ secrets.A }} ${{ env.B }}", env: {B: "${{ secrets.B }}"}}]`)
	if !strings.Contains(result.Matrix, "login ${A} ${B}\n") || !strings.Contains(result.Matrix, "secrets: [B, A]") {
		t.Error(result.Matrix)
	}
}

func TestSeveralLabelsAreCarriedOver(t *testing.T) {
	_, cells := importJob(t, `{card: [t4]}`, "runs-on: [self-hosted, 'gpu-${{ matrix.card }}']\nsteps: [{run: echo}]")
	if got := cells[0].Record().RunsOn; got != "self-hosted,gpu-t4" {
		t.Errorf("the cell runs on %q", got)
	}
}

func TestWhatIsNotCarriedOverNeverPasses(t *testing.T) {
	for job, names := range map[string]string{
		"steps: [{run: echo}, {uses: ./.github/actions/test}]":                                                              "./.github/actions/test",
		"steps: [{uses: x/test@v1, continue-on-error: true}, {run: echo}]":                                                  "x/test@v1",
		"steps: [{uses: actions/checkout@v4}]":                                                                              "no `run` step",
		"steps: [{run: make, continue-on-error: true}]":                                                                     "no `run` step",
		"steps: [{run: make, if: \"runner.os == 'Windows'\"}]":                                                              "no `run` step",
		"steps: [{uses: actions/checkout@v4, with: {repository: a/b}}, {run: echo}]":                                        "actions/checkout",
		"steps: [{uses: actions/setup-java@v4, with: {java-version-file: v}}, {run: echo}]":                                 "setup-java",
		"steps: [{run: echo}, {run: echo, if: \"github.actor == 'me'\"}]":                                                   "github.actor",
		"steps: [{run: 'echo ${{ steps.a.outputs.b }}'}]":                                                                   "steps.a.outputs.b",
		"steps: [{run: 'echo ${{ toJSON(github) }}'}]":                                                                      "toJSON(github)",
		"steps: [{run: 'echo ${{ matrix.n == }}'}]":                                                                         "matrix.n ==",
		"steps: [{uses: actions/checkout@v4, with: {ref: stable}}, {run: echo}]":                                            "with ref",
		"steps: [{uses: actions/cache@v4, with: {fail-on-cache-miss: true}}, {run: echo}]":                                  "another job must fill",
		"steps: [{uses: actions/setup-python@v5, with: {python-version: 3, new-input: x}}, {run: echo}]":                    "with new-input",
		"steps: [{uses: actions/setup-java@v4, id: j, with: {java-version: 8}}, {run: 'echo ${{ steps.j.outputs.path }}'}]": "outputs.path",
		"steps: [{run: 'echo ::set-output name=b::1', id: a}, {run: 'false', if: steps.a.outputs.b}]":                       "steps.a.outputs.b",
		"steps: [{run: 'echo ${{ github.token }}'}]":                                                                        "github.token",
		"steps: [{run: 'false', if: failure()}]":                                                                            "no `run` step",
		"steps: [{run: echo}, {uses: x/report@v1, if: always()}]":                                                           "x/report",
		"steps: [{run: echo, shell: pwsh}]":                                                                                 "pwsh",
		"env: {A: '${{ vars.A }}'}\nsteps: [{run: echo}]":                                                                   "vars.A",
		"services: {db: {image: postgres}}\nsteps: [{run: echo}]":                                                           "service db",
		"container: '${{ vars.image }}'\nsteps: [{run: echo}]":                                                              "container",
		"uses: ./.github/workflows/test.yml":                                                                                "test.yml",
		"steps: [{name: \"a\\nexit 0\", run: \"${{ github.sha }}\\nexit 0\"}, {run: 'exit 0'}]":                             "github.sha",
	} {
		result, cells := importJob(t, "{n: [1]}", job)
		if out, code := bash(t, cells[0]); code != 1 || !strings.Contains(out, "TODO") || !strings.Contains(strings.Join(result.Todo, " "), names) {
			t.Errorf("%s\nexit code %d, %q, todo %q\n%s", job, code, out, result.Todo, result.Matrix)
		}
	}
}

func TestAValueThatTheWorkflowLacksIsNotGuessed(t *testing.T) {
	_, cells := importJob(t, "{java: [8, 21]}", `steps: [{run: echo new, if: "matrix.java >= 17"}, {run: echo all}]`)
	if out, code := bash(t, cells[0].With("java", cells[0].Example.Axis("java").Release("25"))); code != 125 {
		t.Errorf("exit code %d, %q", code, out)
	}
}

func FuzzImport(f *testing.F) {
	f.Add("jobs: {a: {strategy: {matrix: {n: [1, {b: [c]}], exclude: [{n: 1}], include: [{m: x}]}}, runs-on: '${{ matrix.n }}', " +
		"continue-on-error: '${{ !matrix.m }}', steps: [{if: matrix.n.b > 1, run: \"a '${{ matrix.m || 1 }}'\"}]}}")
	f.Add("{on: push, env: {A: b}, jobs: {a: {strategy: {matrix: {n: '${{ fromJSON(''[1]'') }}'}}, steps: [{id: s, run: a, shell: 'sh -e {0}'}, " +
		"{uses: actions/setup-java@v4, if: 'always() && contains(env.A, steps.s.outputs.o)', with: {java-version: '${{ env.A }}'}}]}}}")
	f.Fuzz(func(t *testing.T, source string) {
		if result, err := Import("ci.yml", []byte(source), Options{}); err == nil && result.Cells == 0 {
			t.Errorf("no cell in\n%s", result.Matrix)
		}
	})
}

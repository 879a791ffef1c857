package workflow

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"
)

// importFrom writes the files of a repository, and imports its .github/workflows/ci.yml.
func importFrom(t *testing.T, archive string, options Options) (result *Result, root string, err error) {
	t.Helper()
	root = t.TempDir()
	archive = strings.ReplaceAll(archive, "-- ci.yml --", "-- .github/workflows/ci.yml --")
	if err := txtar.Write(txtar.Parse([]byte(archive)), root); err != nil {
		t.Fatal(err)
	}
	result, err = importAt(root, options)
	return result, root, err
}

func importAt(root string, options Options) (*Result, error) {
	path := filepath.Join(root, ".github/workflows/ci.yml")
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	return Import(path, data, options)
}

// outcomes imports a repository's workflow, which must leave no TODO, and returns each cell's exit code and output.
func outcomes(t *testing.T, archive string, options Options) []string {
	t.Helper()
	result, root, err := importFrom(t, archive, options)
	if err != nil {
		t.Fatal(err)
	}
	if len(result.Todo) > 0 {
		t.Fatal(result.Todo)
	}
	var all []string
	for _, cell := range cellsOf(t, result) {
		out, code := bashIn(t, root, cell)
		all = append(all, fmt.Sprint(code, " ", out))
	}
	return all
}

func TestCompositeActions(t *testing.T) {
	got := outcomes(t, `
-- ci.yml --
env: {STAGE: early}
defaults: {run: {working-directory: absent}}
jobs:
  j:
    strategy: {matrix: {who: ["it's $me", b]}}
    steps:
      - {run: "true", working-directory: .}
      - id: outer
        uses: ./tools/outer/
        with: {WHO: "${{ matrix.who }}", stage: "${{ env.STAGE }}", loud: false}
        env: {FROM_CALLER: yes}
      - {id: never, uses: ./tools/inner, if: matrix.who == 'b', with: {text: again}}
      - run: echo "$RESULT" $STAGE ${FROM_CALLER-gone} "${{ steps.never.outcome }}"
        working-directory: .
        env: {RESULT: "${{ steps.outer.outputs.result }}"}
-- tools/outer/action.yml --
inputs:
  who: {required: true}
  greeting: {default: "hello-${{ github.job }}"}
  stage: {}
  loud: {}
  token: {default: "${{ github.token }}"}
outputs:
  result: {value: "<${{ steps.outer.outputs.text }}>"}
runs:
  using: composite
  steps:
    - {shell: bash, run: 'echo STAGE=late >>"$GITHUB_ENV"'}
    - shell: bash
      if: inputs.loud # any text holds, even "false"
      run: echo ${{ inputs.greeting }} ${{ inputs.stage }} ${{ env.STAGE }} $FROM_CALLER; cat "${{ github.action_path }}/data" "$GITHUB_ACTION_PATH/data"
    - {id: outer, uses: ./tools/inner, with: {text: "${{ inputs.who }}"}}
-- tools/outer/data --
data
-- tools/inner/action.yaml --
inputs: {text: {}}
outputs: {text: {value: "${{ steps.set.outputs.text }}"}}
runs:
  using: composite
  steps:
    - {id: set, shell: bash, env: {T: "${{ inputs.text }}${{ inputs.greeting }}"}, run: 'echo "text=$T" >>"$GITHUB_OUTPUT"'}
`, Options{})
	want := []string{
		"0 hello-j early late yes data data <it's $me> late gone skipped",
		"0 hello-j early late yes data data <b> late gone success",
	}
	if !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
}

func TestAFailureInsideAnAction(t *testing.T) {
	got := outcomes(t, `
-- ci.yml --
jobs:
  j:
    strategy: {matrix: {soft: [true, false]}}
    steps:
      - {id: a, uses: ./a, with: {command: exit 3}, continue-on-error: "${{ matrix.soft }}"}
      - run: echo ${{ steps.a.outcome }}
      - {uses: ./a, with: {command: echo cleanup}, if: always()}
-- a/action.yml --
inputs: {command: {}}
runs:
  using: composite
  steps:
    - {shell: bash, run: "${{ inputs.command }}"}
    - {shell: bash, run: echo next}
    - {shell: bash, run: echo logs, if: failure()}
`, Options{})
	if want := []string{"0 logs failure cleanup next", "3 logs cleanup next"}; !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
}

func callingWorkflow(uses string) string {
	return "-- ci.yml --\njobs: {j: {strategy: {matrix: {n: [1]}}, steps: [{run: echo}, {uses: " + uses + "}]}}\n"
}

func callingAction(dir, uses string, times int) string {
	return "-- " + dir + "/action.yml --\nruns: {using: composite, steps: [" + strings.Repeat("{uses: "+uses+"},", times) + "]}\n"
}

func TestActionsThatAreRefused(t *testing.T) {
	chain := func(length, times int) string {
		archive := callingWorkflow("./a0")
		for i := range length {
			archive += callingAction(fmt.Sprint("a", i), fmt.Sprint("./a", i+1), times)
		}
		return archive + callingAction(fmt.Sprint("a", length), "", 0)
	}
	for want, archive := range map[string]string{
		"calls itself: a/action.yml → b/action.yml → a/action.yml": callingWorkflow("./a") + callingAction("a", "./b", 1) + callingAction("b", "./b/../a", 1),
		"./../a is outside the repository":                         callingWorkflow("./../a"),
		"in a/action.yml:1: the action /etc is outside":            callingWorkflow("./a") + callingAction("a", "/etc", 1),
		"cannot be read: a/action.yml:":                            callingWorkflow("./a") + "-- a/action.yml --\nruns: [\n",
		"nested in more actions than GitHub allows":                chain(11, 1),
		"more than 5000 steps":                                     chain(8, 9),
	} {
		if _, _, err := importFrom(t, archive, Options{}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

func TestALinkOutOfTheRepositoryIsRefused(t *testing.T) {
	_, elsewhere, _ := importFrom(t, callingAction("a", "", 0), Options{})
	_, root, _ := importFrom(t, callingWorkflow("./a"), Options{})
	if err := os.Symlink(filepath.Join(elsewhere, "a"), filepath.Join(root, "a")); err != nil {
		t.Fatal(err)
	}
	if _, err := importAt(root, Options{}); err == nil || !strings.Contains(err.Error(), "the action ./a cannot be read") {
		t.Errorf("got %v", err)
	}
}

func TestWhatAnActionCannotCarryOverNeverPasses(t *testing.T) {
	for want, action := range map[string]string{
		"in a/action.yml:1: the job j: the action x/y@v1": callingAction("a", "x/y@v1", 1),
		"not a composite action":                          "-- a/action.yml --\nruns: {using: node20, main: index.js}\n",
	} {
		result, root, err := importFrom(t, callingWorkflow("./a, continue-on-error: true")+action, Options{})
		if err != nil {
			t.Fatal(err)
		}
		out, code := bashIn(t, root, cellsOf(t, result)[0])
		if code != 1 || !strings.Contains(strings.Join(result.Todo, "\n"), want) {
			t.Errorf("exit code %d, %q, todo %q", code, out, result.Todo)
		}
	}
}

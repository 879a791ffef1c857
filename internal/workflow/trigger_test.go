package workflow

import (
	"slices"
	"strings"
	"testing"
)

const triggeredWorkflow = `
-- .git/config --
[remote "origin"]
	url = git@example.com:acme/widget.git
-- ci.yml --
on:
  pull_request:
  push: {branches: ["v*", trunk]}
  workflow_dispatch:
    inputs:
      slow: {type: boolean, default: false}
      level: {type: choice, options: [low, high]}
jobs:
  j:
    strategy:
      matrix:
        jdk: ${{ fromJSON(inputs.slow && '[8, 17, 21]' || '[17, 21]') }}
        event: ["${{ github.event_name }}"]
        exclude: [{event: pull_request, jdk: 21}]
    steps:
      - run: echo ${{ matrix.jdk }} $GITHUB_EVENT_NAME ${{ github.ref_name }} ${{ github.repository_owner }} ${{ inputs.level }}
      - {run: echo labelled, if: "contains(github.event.pull_request.labels.*.name, 'gpu')"}
      - {run: echo text, if: github.event.inputs.slow}
      - {uses: x/release@v1, if: "github.actor == 'bot' && startsWith(github.ref, 'refs/tags/')"}
`

func TestContextsComeFromTheEvent(t *testing.T) {
	for _, c := range []struct {
		options Options
		want    []string
	}{
		{Options{}, []string{"0 17 push trunk acme", "0 21 push trunk acme"}},
		{Options{Event: "pull_request"}, []string{"0 17 pull_request 1/merge acme"}},
		{
			Options{Event: "pull_request", Context: []string{`github.event.pull_request.labels=[{"name":"GPU"}]`, "github.repository=me/fork"}},
			[]string{"0 17 pull_request 1/merge me labelled"},
		},
		{Options{Event: "workflow_dispatch"}, []string{"0 17 workflow_dispatch main acme low text", "0 21 workflow_dispatch main acme low text"}},
		{
			Options{Context: []string{"inputs.slow=true", "github.ref=refs/heads/v2"}},
			[]string{"0 8 push v2 acme text", "0 17 push v2 acme text", "0 21 push v2 acme text"},
		},
	} {
		if got := outcomes(t, triggeredWorkflow, c.options); !slices.Equal(got, c.want) {
			t.Errorf("%+v: got %q", c.options, got)
		}
	}
}

func TestAnAxisThatOnlyARunKnows(t *testing.T) {
	const archive = `
-- ci.yml --
jobs:
  j:
    strategy: {matrix: {suite: "${{ fromJSON(needs.list.outputs.suites) }}"}}
    steps: [{run: "echo ${{ matrix.suite }}"}]
`
	result, root, err := importFrom(t, archive, Options{})
	if err != nil {
		t.Fatal(err)
	}
	out, code := bashIn(t, root, cellsOf(t, result)[0])
	if code != 1 || !strings.Contains(out, "--context needs.list.outputs.suites=VALUE") {
		t.Errorf("exit code %d, %q", code, out)
	}
	got := outcomes(t, archive, Options{Context: []string{`needs.list.outputs.suites=["a", "b"]`}})
	if !slices.Equal(got, []string{"0 a", "0 b"}) {
		t.Errorf("got %q", got)
	}
}

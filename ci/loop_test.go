package main

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"faultline/internal/record"
	"faultline/reporters/github/githubtest"
)

// channel is a conda channel with one package, tool.
type channel struct {
	*site
	entries []string
}

func (c *channel) url() string { return "file://" + c.out + "/channel" }

// publish adds a release whose file `tool` has a word.
func (c *channel) publish(version, word string) {
	index := fmt.Sprintf(`{"name": "tool", "version": %q, "build": "0", "build_number": 0, "depends": [], "subdir": "noarch"}`, version)
	c.entries = append(c.entries, fmt.Sprintf(`"tool-%s-0.tar.bz2": %s`, version, index))
	c.sh(fmt.Sprintf(`mkdir -p info channel/noarch; echo %[2]s >tool; echo tool >info/files; echo '%[3]s' >info/index.json
tar -cjf channel/noarch/tool-%[1]s-0.tar.bz2 info tool`, version, word, index))
	c.put(filepath.Join(c.out, "channel", "noarch", "repodata.json"), `{"packages": {`+strings.Join(c.entries, ",")+`}}`)
}

// Nobody touches the project but to merge.
func TestSixNightsFromABreakToTheLiftingOfItsHold(t *testing.T) {
	t.Parallel()
	needs(t, "conda", "micromamba", "--version")
	n := &nightly{newSite(t, ""), githubtest.New(t)}
	upstream := &channel{site: n.site}
	original := "version: 1\nchannels: ['" + upstream.url() + `']
examples:
  etl:  # the nightly job
    owners: ["@ada"]
    conda: [tool]
    test: |
      echo >>"$OUT/runs" test
      grep -q works "$CONDA_PREFIX/tool" || { echo "ValueError: the totals differ"; exit 1; }
`
	n.put(filepath.Join(n.dir, "matrix.yaml"), original)
	n.github.Members = []string{"ada"}
	n.github.GitDir = filepath.Join(n.out, "origin")
	n.env = []string{"MAMBA_ROOT_PREFIX=" + t.TempDir()}
	for name, value := range n.github.Env() {
		n.env = append(n.env, name+"="+value)
	}
	n.sh("git init -q --bare -b main origin; cd " + n.dir + `; git init -q -b main; git add .
git -c user.name=A -c user.email=a@example.com commit -qm Begin; git remote add origin ` + n.github.GitDir + "; git push -q origin main")

	checkOut := func() { n.sh("cd " + n.dir + "; git fetch -q; git reset -q --hard origin/main") }
	fix := func(args ...string) (fixes record.Fixes, tests int) {
		t.Helper()
		_ = os.Remove(filepath.Join(n.out, "runs"))
		p := n.start(append([]string{"fix"}, args...)...)
		if err := p.Wait(); err != nil || json.Unmarshal(p.stdout.Bytes(), &fixes) != nil {
			t.Fatalf("fix %v: %v\n%s\n%s", args, err, &p.log, &p.stdout)
		}
		return fixes, len(n.trace("runs"))
	}
	// night does as the workflow does, where each job has a checkout of its own. It returns the tests that `fix` ran.
	night := func(code int, status, writes string) (*record.Run, int) {
		t.Helper()
		checkOut()
		run := n.start("run", "--engine", "host", "--refresh", "--bisect", "--confidence", "0.9", "--github").ends(code, status)
		_, proofs := fix("--engine", "host", "--new")
		checkOut()
		if _, tests := fix("--github"); tests != 0 {
			t.Errorf("sending ran %d tests", tests)
		}
		if got := n.github.TakeWrites(); got != writes {
			t.Fatalf("the night wrote %q, want %q", got, writes)
		}
		return run, proofs
	}

	upstream.publish("1.0", "works")
	night(0, "passed", "")

	upstream.publish("1.1", "works")
	upstream.publish("1.2", "broken")
	upstream.publish("1.3", "broken")
	night(1, "failed", "create #1, assign #1, branch, pull #2")
	issue, pull := n.github.Issues[0], n.github.Issues[1]
	n.expect("the issue's title", issue.Title, "tool 1.2 breaks etl: ValueError: the totals differ")
	n.contains("the issue", issue.Body, "A report to paste upstream", "**Works:** `1.1`", "**Fails:** `1.2`")
	n.expect("the pull request's title", pull.Title, "Hold conda:tool at 1.1 in etl")
	n.contains("the pull request", pull.Body, "Fixes #1.", "1 cell passed with this edit", "- tool=1.1", "1.2 is the first bad release")
	if _, proofs := night(1, "failed", ""); proofs != 0 {
		t.Errorf("while the pull request waits, its edit was tried %d more times", proofs)
	}

	n.github.Merge(2)
	night(0, "passed", "edit #1")

	upstream.publish("1.4", "broken")
	run, _ := night(0, "passed", "")
	n.expect("the hold", fmt.Sprint(run.Holds[0].Status, " ", run.Holds[0].Tried), "needed 1.4=0")

	upstream.publish("1.5", "works")
	upstream.publish("1.6", "works")
	run, _ = night(0, "passed", "branch, pull #3")
	n.expect("the hold", fmt.Sprint(run.Holds[0].Status, " ", run.Holds[0].FixedIn), "liftable 1.5")
	n.contains("the pull request", n.github.Issues[2].Title+n.github.Issues[2].Body, "Lift the hold of conda:tool in etl", "fixed in 1.5", "#1")

	n.github.Merge(3)
	run, _ = night(0, "passed", "")
	n.expect("the file", n.github.File("main", "matrix.yaml"), original)
	n.expect("the package", strings.Join(run.Cells[0].Env.Packages["cell"], " "), "tool=1.6=0")
}

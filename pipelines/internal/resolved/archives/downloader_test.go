package archives_test

import (
	"slices"
	"testing"

	"faultline/internal/record"
	"faultline/internal/testenv"
)

func TestCurlAndWget(t *testing.T) {
	t.Parallel()
	for _, program := range []string{"curl", "wget", "zip", "unzip"} {
		testenv.NeedProgram(t, "host", program)
	}
	f := newForge(t)
	p := f.project(t, map[string]string{
		"piped.sha": "COMMIT1",
		"matrix.yaml": cell(`
curl -fsSL "WITH_TOKEN/private/piped/archive/$(cat piped.sha).tar.gz" | tar xz
echo 'header = "Private-Token: TOKEN"' >options
curl -K options -sSLo 'a file' FORGE/private/named/archive/refs/tags/v1.1.zip && unzip -q 'a file'
curl -s --create-dirs --output-dir out -O --url FORGE/org/remote/archive/main.tar.gz && tar xf out/main.tar.gz
wget -qO- FORGE/org/wpiped/-/archive/main/wpiped.tar.gz | tar xz
wget -q -P out WITH_TOKEN/private/second/archive/main.tar.gz && tar xf out/main.tar.gz.1
wget -q -nc -P "$KEPT" FORGE/org/kept/archive/COMMIT2.zip && unzip -q "$KEPT/COMMIT2.zip"
curl -sI FORGE/org/head/archive/COMMIT1.zip | grep -q '200 OK'
status=0
curl -fs FORGE/org/absent/archive/absent.zip || status=$?
echo got: $(cat piped-COMMIT1/number named-v1.1/number remote-main/number wpiped-main/number second-main/number kept-*/number) $status
` + expectNoToken),
	})
	p.Environ = []string{"KEPT=" + t.TempDir()}
	holds := slices.Concat(require(f.commits[0], "piped", "named", "head", "absent", "second", "kept"),
		require("v1.1", "remote"), require(f.commits[0][:8], "wpiped"))
	f.expect(t, p.Run(holds...), "001000 22", "piped@=0 named@v1.1=0 remote@main=1 wpiped@main=0 second@main=0 kept@=0")
	f.expect(t, p.Run(), "112222 22", "piped@=1 named@v1.1=1 remote@main=2 wpiped@main=2 second@main=2 kept@=2")
}

// TestTheRulesOfHoldFor gives each repository three downloads: the branch main, the tag v1.1, and the hash of that tag.
func TestTheRulesOfHoldFor(t *testing.T) {
	t.Parallel()
	testenv.NeedProgram(t, "host", "curl")
	f := newForge(t)
	p := f.project(t, map[string]string{"matrix.yaml": cell(`
echo got: $(for name in branch fork stays first; do
  for revision in main v1.1 COMMIT1; do curl -s FORGE/org/$name/archive/$revision.tar.gz | tar xzO; done
  echo
done)`)})
	old := f.commits[0]
	result := p.Run(
		record.Hold{Name: "git:branch", Version: old, Mode: record.Prefer, Asked: "main", From: f.URL + "/org/branch.git"},
		record.Hold{Name: "git:fork", Version: f.commits[1], Mode: record.Prefer, Asked: "main", From: f.URL + "/other/fork"},
		record.Hold{Name: "git:stays", Version: old, Mode: record.Override},
		record.Hold{Name: "git:stays", Version: f.commits[1], Mode: record.Override, Replaces: f.commits[1:2]},
		record.Hold{Name: "git:first", Version: old, Mode: record.Override},
		record.Hold{Name: "git:first", Version: f.commits[2], Mode: record.Override, Asked: "v1.1"})
	f.expect(t, result, "011 211 011 020",
		"branch@main=0 branch@v1.1=1 fork@main=2 fork@v1.1=1 stays@main=0 stays@v1.1=1 first@main=0 first@v1.1=2")
}

package skew

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"faultline/internal/pins"
	"faultline/internal/record"
)

// forge has repositories by their addresses' keys. Each has one line of commits.
type forge map[string][]commit

type commit struct {
	hash, tag string
	pins      []string // "NAME URL REVISION"
}

func (f forge) find(at pins.Address, hash string) (int, error) {
	i := slices.IndexFunc(f[at.Key()], func(c commit) bool { return c.hash == hash })
	if i < 0 {
		return 0, errors.New("cannot read " + at.String())
	}
	return i, nil
}

func (f forge) Pins(_ context.Context, at pins.Address, hash string) (all []pins.Pin, err error) {
	i, err := f.find(at, hash)
	if err != nil {
		return nil, err
	}
	for _, line := range f[at.Key()][i].pins {
		fields := strings.Split(line, " ")
		all = append(all, pins.Pin{Name: fields[0], Address: pins.ParseAddress(fields[1]), Revision: fields[2], File: "versions.json"})
	}
	return all, nil
}

func (f forge) Tag(_ context.Context, at pins.Address, tag string) (string, error) {
	for _, c := range f[at.Key()] {
		if c.tag == tag {
			return c.hash, nil
		}
	}
	return "", nil
}

func (f forge) Between(_ context.Context, at pins.Address, a, b string) (int, error) {
	i, errA := f.find(at, a)
	j, errB := f.find(at, b)
	return max(i-j, j-i), errors.Join(errA, errB)
}

func jar(name, url, hash string) record.Origin {
	return record.Origin{Path: "lib/" + name, File: "git.properties", Repository: url, Revision: hash}
}

func fetched(url, hash, step string) record.Package {
	return record.Package{Name: record.RepositoryName(url), Version: hash, From: []string{url}, Step: step}
}

const (
	plugin = "https://h.org/o/plugin"
	tools  = "https://h.org/o/tools"
	cccl   = "https://h.org/o/cccl"
)

func TestFind(t *testing.T) {
	line := []commit{{hash: "ccccccc1", tag: "v1"}, {hash: "ccccccc2", tag: "20240116"}, {hash: "cc3ccccc"}, {hash: "c4cccccc"}}
	world := forge{
		"h.org/o/cccl":         line,
		"h.org/me/cccl-mirror": line,
		"h.org/other/cccl":     {{hash: "dddddddd"}},
		"h.org/o/tools": {
			{hash: "b1bbbbbb", pins: []string{"CCCL " + cccl + " v1", "plugin " + plugin + " a2aaaaaa"}},
			{hash: "b2bbbbbb", pins: []string{"CCCL " + cccl + " c4cccccc"}},
		},
		"h.org/o/plugin": {
			{hash: "a1aaaaaa", pins: []string{"tools  b1bbbbbb"}},
			{hash: "a2aaaaaa", pins: []string{"tools " + tools + " b1bbbbbb", "CCCL " + cccl + " cc3ccccc"}},
			{hash: "a3aaaaaa", pins: []string{"tools " + tools + " b1bbbbbb", "CCCL " + cccl + " main"}},
			{hash: "a4aaaaaa", pins: []string{"googletest https://h.org/o/googletest 1111aaaa", "secret /srv/secret 2222aaaa"}},
			{hash: "a5aaaaaa", pins: []string{"CCCL " + cccl + " 20240116", "gone https://h.org/gone aaaaaaaa"}},
		},
		"/srv/secret": {{hash: "2222aaaa", pins: []string{"CCCL " + cccl + " v1"}}},
	}
	newest := fetched(cccl, "c4cccccc", "build")
	for name, c := range map[string]struct {
		origins []record.Origin
		fetched []record.Package
		want    []string
	}{
		"through a pin with no URL, a tag and a cycle": {
			[]record.Origin{jar("p.jar", "git@h.org:o/plugin.git", "a1aaaaaa")}, []record.Package{newest, fetched(tools, "b2bbbbbb", "build")},
			[]string{
				"p.jar was built on CCCL ccccccc1, the example on c4cccccc; 3 commits lie between",
				"p.jar was built on tools b1bbbbbb, the example on b2bbbbbb; 1 commit lies between",
			},
		},
		"the nearest pin wins, also over a library in the same jar": {
			[]record.Origin{jar("p.jar", tools, "b1bbbbbb"), jar("p.jar", plugin, "a2aaaaaa")}, []record.Package{fetched(cccl, "cc3ccccc", "build")},
			nil,
		},
		"nothing is read once all is decided": {
			[]record.Origin{jar("p.jar", plugin, "a5aaaaaa")}, []record.Package{fetched(cccl, "ccccccc2", "build")},
			nil,
		},
		"a clone's pins give way to what was fetched": {
			[]record.Origin{{Path: "tools-src", File: record.CloneFile, Repository: tools, Revision: "b1bbbbbb"}},
			[]record.Package{newest, fetched(tools, "b1bbbbbb", "build")},
			nil,
		},
		"a branch hides the pins below it": {[]record.Origin{jar("p.jar", plugin, "a3aaaaaa")}, []record.Package{newest}, nil},
		"a mirror": {
			[]record.Origin{jar("p.jar", plugin, "a2aaaaaa")}, []record.Package{fetched("https://h.org/me/cccl-mirror.git", "c4cccccc", "build")},
			[]string{"p.jar was built on cccl-mirror cc3ccccc, the example on c4cccccc; 1 commit lies between"},
		},
		"a namesake": {[]record.Origin{jar("p.jar", plugin, "a2aaaaaa")}, []record.Package{fetched("https://h.org/other/cccl", "dddddddd", "build")}, nil},
		"two jars": {
			[]record.Origin{jar("p.jar", plugin, "a2aaaaaa"), jar("q.jar", cccl, "c4cccccc")}, nil,
			[]string{"p.jar was built on CCCL cc3ccccc, q.jar on c4cccccc; 1 commit lies between"},
		},
		"two steps": {
			nil, []record.Package{fetched(cccl, "cc3ccccc", "setup 1"), newest},
			[]string{"the example was built on cccl c4cccccc, the example's setup 1 step on cc3ccccc; 1 commit lies between"},
		},
		"a jar that an earlier step built": {
			[]record.Origin{jar("p.jar", plugin, "a2aaaaaa")}, []record.Package{fetched(cccl, "cc3ccccc", "setup 1"), newest},
			[]string{"p.jar was built on CCCL cc3ccccc, the example on c4cccccc; 1 commit lies between"},
		},
		"an unreachable repository": {
			[]record.Origin{jar("p.jar", "https://h.org/gone", "aaaaaaaa")}, []record.Package{newest, fetched("git@h.org:gone.git", "bbbbbbbb", "build")},
			[]string{"p.jar was built on gone aaaaaaaa, the example on bbbbbbbb", "cannot read git@h.org:gone.git"},
		},
		"a test framework, and a stranger's local path": {
			[]record.Origin{jar("p.jar", plugin, "a4aaaaaa")}, []record.Package{newest, fetched("https://h.org/o/googletest", "3333aaaa", "build")},
			[]string{"/srv/secret is not read, since the project takes nothing from there"},
		},
	} {
		findings, problems := Find(t.Context(), world, Program{Origins: c.origins, Fetched: c.fetched})
		var got []string
		for _, f := range findings {
			got = append(got, f.Message)
		}
		for _, err := range problems {
			got = append(got, err.Error())
		}
		if diff := cmp.Diff(c.want, got); diff != "" {
			t.Errorf("%s: %s", name, diff)
		}
	}
}

func TestAChainEndsAtItsLimit(t *testing.T) {
	world := forge{}
	var got []record.Package
	for i := 1; i <= record.MaxChain+2; i++ {
		next := fmt.Sprintf("r%d https://h.org/r%[1]d %[1]daaaaaaa", i+1)
		world[fmt.Sprint("h.org/r", i)] = []commit{{hash: fmt.Sprint(i, "aaaaaaa"), pins: []string{next}}}
		got = append(got, fetched(fmt.Sprint("https://h.org/r", i), fmt.Sprint(i, "bbbbbbb"), "build"))
	}
	findings, _ := Find(t.Context(), world, Program{Origins: []record.Origin{jar("p.jar", "https://h.org/r1", "1aaaaaaa")}, Fetched: got})
	if len(findings) != record.MaxChain || len(findings[record.MaxChain-1].Skew.Parts[0].Via) != record.MaxChain {
		t.Errorf("want %d findings, the last through as many files, got %+v", record.MaxChain, findings)
	}
}

func TestAccess(t *testing.T) {
	var trusted access
	for _, url := range []string{"/srv/git/lib.git", "/top", "http://127.0.0.1:81/lib", "git@forge.internal:o/lib", ""} {
		trusted = append(trusted, pins.ParseAddress(url))
	}
	for url, want := range map[string]bool{
		"https://h.org/o/x": true, "file:///srv/git/o/x": true, "http://127.0.0.1:81/x": true, "git@forge.internal:p/x": true,
		"https://forge.internal/p/x": true,
		"/srv/git/../x":              false, "/srv/gitx/y": false, "/etc": false, "http://127.0.0.1:82/x": false, "http://localhost/x": false,
		"http://0x7f.1/x": false, "http://[::1]/x": false, "http://db.internal/x": false, "https://h.org:8443/x": false, "git@h.org:o/x": false,
	} {
		at := pins.ParseAddress(url)
		if trusted.allows(at, pins.Address{}) != want {
			t.Errorf("a stranger may name %s: want %v", url, want)
		}
		if !trusted.allows(at, pins.ParseAddress("/project")) {
			t.Errorf("the project may not name %s", url)
		}
	}
}

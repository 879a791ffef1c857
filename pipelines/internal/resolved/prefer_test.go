package resolved

import (
	"slices"
	"strings"
	"testing"

	"faultline/internal/record"
	"faultline/pipelines/internal/resolved/manager"
)

func TestLimitsAsUsersWriteThem(t *testing.T) {
	for text, want := range map[string]string{
		"my-lib":                                  "",
		"my-lib>=1.2":                             "",
		"import my_lib  # 3 times":                "",
		"not-my-lib==1 my-lib2==1":                "",
		"My_Lib==1.2.0\r\n":                       "==1.2.0",
		"my.lib[gpu,dev] >= 1.2, < 2 ; os_name=1": "<2",
		"pip install other==3 'my-lib<2,!=1.5'":   "!=1.5,<2",
		`dependencies = ["my-lib (>=1,<2)"]`:      "<2",
		`my-lib = "^1.2"`:                         "^1.2",
		`my-lib = ">=1.2"`:                        "",
		"  - conda-forge::my-lib=1.2=py311_0":     "=1.2=py311_0",
		"my-lib 1.2.*":                            "1.2.*",
		"my-lib~=1.2\nmy-lib<1.9":                 "<1.9,~=1.2",
	} {
		if got := Asked(record.Package{Name: "pypi:my-lib", Step: "build"}, ReadLimits(text)); got != want {
			t.Errorf("%q limits it to %q, want %q", text, got, want)
		}
	}
}

func TestIndexOptionsLackCredentials(t *testing.T) {
	got := IndexOptions(ReadLimits("pip install --pre --prefix x --extra-index-url https://ci:secret@example.com/simple lib"))
	if want := []string{"--extra-index-url https://example.com/simple", "--pre"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestPreferLeavesWhatTheCheckoutMoves(t *testing.T) {
	earlier := []record.Package{
		{Name: "deb:libc6", Version: "2.36", Step: record.ImageStep},
		{Name: "maven:g:fixed", Version: "1", Step: "build"},
		{Name: "maven:g:range", Version: "1", Step: "build", Asked: "[1,)"},
		{Name: "pypi:capped", Version: "1", Step: "build", CappedBy: []string{"pypi:top"}},
		{Name: "pypi:deeper", Version: "1", Step: "build", CappedBy: []string{"pypi:capped"}},
		{Name: "pypi:held", Version: "1", Step: "build", Held: true},
		{Name: "pypi:open", Version: "1", Step: "build", Via: "pypi:top"},
		{Name: "pypi:top", Version: "1", Step: "build", Asked: "==1"},
	}
	for _, c := range []struct {
		text       string
		newIndexes bool
		want       string
	}{
		{"top==1", false, "maven:g:range pypi:capped pypi:deeper pypi:open pypi:top"},
		{"top==1 open<5", false, "maven:g:range pypi:capped pypi:deeper pypi:open pypi:top"},
		{"top==1 open==2", false, "maven:g:range pypi:capped pypi:deeper pypi:top"},
		{"top==2", false, "maven:g:range pypi:open"},
		{"top==1", true, "maven:g:range"},
	} {
		asked := func(p record.Package) string { return Asked(p, ReadLimits(c.text)) }
		var names []string
		for _, h := range Prefer(earlier, Checkout{Asked: asked, NewIndexes: c.newIndexes}) {
			names = append(names, h.Name)
		}
		if got := strings.Join(names, " "); got != c.want {
			t.Errorf("%+v holds %s", c, got)
		}
	}
}

func TestLocations(t *testing.T) {
	for url, want := range map[string]string{
		"https://ci:p@ss@example.com/simple":        "https://example.com/simple",
		"https://example.com/t/ab-123/team/nightly": "https://example.com/team/nightly",
		"https://example.com/wheels?token=abc":      "https://example.com/wheels",
		"s3://key:secret@bucket/channel":            "s3://bucket/channel",
		"file:///state/tree/work/repository/":       "work/repository",
		"/state/tree/work/wheels":                   "work/wheels",
		"file:///srv/t/x/wheels":                    "file:///srv/t/x/wheels",
	} {
		if got := Locations([]string{url}, "/state/tree")[0]; got != want {
			t.Errorf("%s is recorded as %s, want %s", url, got, want)
		}
	}
}

func TestRepositories(t *testing.T) {
	for url, want := range map[string]string{
		"https://ci:p@ss@example.com/t/team/lib.git": "https://example.com/t/team/lib.git",
		"https://token@example.com/lib?key=abc":      "https://example.com/lib",
		"ssh://git@example.com:22/lib":               "ssh://git@example.com:22/lib",
		"git+ssh://git:secret@example.com/lib":       "git+ssh://git@example.com/lib",
		"git@example.com:team/lib.git":               "git@example.com:team/lib.git",
		"file:///srv/c#/lib":                         "file:///srv/c#/lib",
		"file:///state/tree/work/lib":                "",
	} {
		if got := strings.Join(repositories([]string{url}, "/state/tree"), ""); got != want {
			t.Errorf("%s is recorded as %q, want %q", url, got, want)
		}
	}
}

func TestPackagesHaveTheirFirstStepAndTheirShortestChain(t *testing.T) {
	needs := func(name string, bound manager.Bound) []manager.Need {
		return []manager.Need{{Name: name, Bound: bound}}
	}
	var seen Seen
	seen.Add("test", []manager.Found{{Name: "pypi:leaf", Version: "1"}, {Name: "pypi:x; rm", Version: "1"}, {Name: "pypi:y", Version: "1\n--pre"}})
	seen.Add(record.ImageStep, []manager.Found{{Name: "deb:zlib", Version: "1"}})
	seen.Add("setup 10", []manager.Found{{Name: "deb:zlib", Version: "3"}})
	seen.Add("setup 2", []manager.Found{
		{Name: "deb:zlib", Version: "2"},
		{Name: "pypi:leaf", Version: "1", Needs: needs("pypi:middle", manager.Open)},
		{Name: "pypi:middle", Version: "1", Needs: needs("pypi:leaf", manager.Exact)},
		{Name: "pypi:top", Version: "1", Needs: needs("pypi:middle", manager.Capped)},
	})
	var got []string
	for _, p := range seen.Packages() {
		got = append(got, strings.Join([]string{p.Name, p.Version, p.Step, p.Via, strings.Join(p.CappedBy, " "), strings.Join(p.TiedTo, " ")}, "|"))
	}
	want := []string{
		"deb:zlib|3|setup 10|||",
		"pypi:leaf|1|setup 2|pypi:middle|pypi:middle|pypi:middle",
		"pypi:middle|1|setup 2|pypi:top|pypi:top|",
		"pypi:top|1|setup 2|||",
	}
	if !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestNamedIn(t *testing.T) {
	holds := []record.Hold{{Name: "pypi:my-lib"}, {Name: "pypi:lib"}, {Name: "maven:io.netty:netty-buffer"}, {Name: "conda:libstdcxx-ng"}, {Name: "maven:io.netty:netty"}}
	got := NamedIn("My_Lib==1.0 and io.netty:netty-buffer:jar:4.1 need libstdcxx-ng.", holds)
	if want := []string{"conda:libstdcxx-ng", "maven:io.netty:netty-buffer", "pypi:my-lib"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

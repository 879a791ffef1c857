package record

import (
	"slices"
	"testing"
)

func TestTheLikeliestPackageComesFirst(t *testing.T) {
	list := func(version string) []Package {
		return []Package{
			{Name: "conda:libsqlite", Version: version, Step: "build", Via: "conda:python"},
			{Name: "maven:io.netty:netty-buffer", Version: version, Step: "build", Via: "maven:org.apache.arrow:arrow-memory"},
			{Name: "maven:org.apache.arrow:arrow-memory", Version: "12", Step: "build"},
			{Name: "pypi:numpy", Version: version, Step: "build", Via: "pypi:pandas"},
			{Name: "pypi:pandas", Version: "2", Step: "build"},
			{Name: "pypi:six", Version: version, Step: "build"},
		}
	}
	green := Cell{Status: Passed, Env: &Env{Resolved: list("1.0")}}
	for cause, want := range map[string]string{
		"ValueError: numpy.dtype size changed":                   "pypi:numpy",
		"ImportError in pandas/_libs":                            "pypi:numpy",
		"sqlite3.OperationalError: no such column":               "conda:libsqlite",
		"NoSuchMethodError: io.netty.buffer.PoolThreadCache":     "maven:io.netty:netty-buffer",
		"IllegalStateException at org.apache.arrow.memory.Arena": "maven:io.netty:netty-buffer",
		"No module named 'six.moves'":                            "pypi:six",
	} {
		red := Cell{Status: Failed, Failure: &Failure{Cause: cause, Stage: StageTest}, Env: &Env{Resolved: list("1.1")}}
		if changes := Diff(green, red); len(changes) != 4 || changes[0].Name != want {
			t.Errorf("after %q the changes are %v, want %s first", cause, changes, want)
		}
	}
}

func TestWhatAFailedCellNeverReachedDidNotGo(t *testing.T) {
	green := Cell{Status: Passed, Env: &Env{Resolved: []Package{
		{Name: "pypi:dropped", Version: "1", Step: "build", Via: "pypi:top"},
		{Name: "pypi:pytest", Version: "1", Step: "test"},
		{Name: "pypi:removed", Version: "1", Step: "setup 1"},
		{Name: "pypi:top", Version: "1", Step: "build"},
	}}}
	red := Cell{Status: Failed, Failure: &Failure{Stage: StageBuild}, Env: &Env{Resolved: []Package{{Name: "pypi:top", Version: "2", Step: "build"}}}}
	want := []Change{
		{Name: "pypi:top", Kind: PackageChange, From: "1", To: "2"},
		{Name: "pypi:dropped", Kind: PackageChange, From: "1", Via: "pypi:top"},
		{Name: "pypi:removed", Kind: PackageChange, From: "1"},
	}
	if got := Diff(green, red); !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestAGreenOfTheFirstReleaseIsComparedByItsToolchain(t *testing.T) {
	green := Cell{Status: Passed, Env: &Env{Packages: map[string][]string{"cell": {"gxx=13=a"}}}}
	red := Cell{Status: Failed, Env: &Env{
		Packages: map[string][]string{"cell": {"gxx=14=a"}},
		Resolved: []Package{{Name: "conda:gxx", Version: "14=a", Step: "build"}, {Name: "deb:bash", Version: "5", Step: ImageStep}},
	}}
	if got, want := Diff(green, red), []Change{{Name: "conda:gxx", Kind: PackageChange, From: "13=a", To: "14=a"}}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

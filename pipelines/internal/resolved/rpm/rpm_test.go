package rpm_test

import (
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"

	"faultline/internal/record"
	"faultline/internal/testenv"
	"faultline/pipelines/internal/resolved/resolvedtest"
	"faultline/pipelines/internal/resolved/rpm"
)

// makePackages fills /repo. The package app needs some lib, and exactly this core.
const makePackages = `
make() {
  printf 'Name: %s\nVersion: %s\nRelease: 1\nSummary: s\nLicense: l\nBuildArch: noarch\n%b\n%%description\n%%files\n' "$@" >/tmp/spec
  rpmbuild --quiet -bb --define '_rpmdir /repo' /tmp/spec
}
make base 1 ''
make app 1 'Requires: libthing.so.1, core = 2:1-1'
make core 1 'Epoch: 2'
for version in 1 2 3; do make lib $version 'Provides: libthing.so.1'; done
rpm -i /repo/noarch/base-1-1.noarch.rpm
`

// project runs a test on Debian with more programs, since no image of an RPM system is at hand.
func project(t *testing.T, programs, test string) *resolvedtest.Project {
	t.Helper()
	resolvedtest.NeedPodman(t, "localhost/debian:12")
	p := resolvedtest.New(t, map[string]string{
		"image/make.sh": makePackages,
		"image/Dockerfile": `FROM localhost/debian:12
RUN apt-get update -qq && apt-get install -qqy --no-install-recommends ` + programs + `
COPY make.sh /
RUN sh -e /make.sh
`,
		"matrix.yaml": "version: 1\nexamples: {a: {dir: image, dockerfile: image/Dockerfile, test: '" + test + "'}}",
	})
	p.Engine = "podman"
	return p
}

func TestSeeing(t *testing.T) {
	result := project(t, "rpm", "cd /repo/noarch && rpm -i app-1-* core-1-* lib-2-*").Run()
	for _, want := range []record.Package{
		{Name: "rpm:base", Version: "1-1", Step: "image"},
		{Name: "rpm:app", Version: "1-1", Step: "test"},
		{Name: "rpm:lib", Version: "2-1", Step: "test", Via: "rpm:app"},
		{Name: "rpm:core", Version: "2:1-1", Step: "test", Via: "rpm:app", CappedBy: []string{"rpm:app"}, TiedTo: []string{"rpm:app"}},
	} {
		if diff := cmp.Diff([]record.Package{want}, result.Packages(want.Name)); diff != "" {
			t.Fatalf("%s\n%s", diff, result.Text)
		}
	}
}

func TestHolding(t *testing.T) {
	if !testenv.Required("dnf") {
		t.Skip("installing dnf is slow; add dnf to FAULTLINE_TEST_REQUIRE")
	}
	const dnf = "dnf -y --releasever 1 --repofrompath=mine,/repo --setopt=mine.gpgcheck=0"
	p := project(t, "rpm dnf createrepo-c", "createrepo_c /repo && rpm -i /repo/noarch/lib-1-* && "+dnf+" install app && "+dnf+" upgrade")
	for held, want := range map[string]string{"2-1": "2-1", "1": "1-1", "7-1": "3-1"} {
		result := p.Run(record.Hold{Name: "rpm:lib", Version: held, Mode: record.Prefer})
		if got := result.Versions("rpm:lib"); !slices.Equal(got, []string{want}) {
			t.Errorf("a hold at %s gave %v, want %s\n%s", held, got, want, result.Text)
		}
	}
	p = project(t, "rpm dnf createrepo-c", "createrepo_c /repo && "+dnf+" install lib-3")
	if result := p.Run(record.Hold{Name: "rpm:lib", Version: "2-1", Mode: record.Require}); !rpm.Manager.Refusal.MatchString(result.Text) {
		t.Errorf("want a refusal:\n%s", result.Text)
	}
}

package dpkg_test

import (
	"testing"

	"github.com/google/go-cmp/cmp"

	"faultline/internal/record"
	"faultline/pipelines/internal/resolved/dpkg"
	"faultline/pipelines/internal/resolved/resolvedtest"
)

// makeRepository leaves apt with only /repo, installs base 1, and pins extra as a user would.
const makeRepository = `
mkdir -p /repo /tmp/package/DEBIAN && cd /repo
make() {
  printf 'Package: %s\nVersion: %s\nArchitecture: all\nMaintainer: m\nDescription: d\nDepends: %s\n' "$@" >/tmp/package/DEBIAN/control
  dpkg-deb --build /tmp/package "$1_$2.deb"
  cat /tmp/package/DEBIAN/control >>Packages
  printf 'Filename: ./%s\nSize: %s\nSHA256: %.64s\n\n' "$1_$2.deb" "$(wc -c <"$1_$2.deb")" "$(sha256sum <"$1_$2.deb")" >>Packages
}
make app 1 'lib (>= 1), core (= 1)'
for version in 1 2; do
  for name in base lib core extra; do make $name $version dpkg; done
done
echo 'deb [trusted=yes] file:/repo ./' >/etc/apt/sources.list
printf 'Package: extra\nPin: version 1\nPin-Priority: 900\n' >/etc/apt/preferences
echo 'APT::Get::Assume-Yes "true";' >/etc/mine.conf
apt-get update
apt-get install -y base=1
`

func TestSeeingAndHolding(t *testing.T) {
	resolvedtest.NeedPodman(t, "localhost/debian:12")
	p := resolvedtest.New(t, map[string]string{
		"image/make.sh":    makeRepository,
		"image/Dockerfile": "FROM localhost/debian:12\nCOPY make.sh /\nRUN sh -e /make.sh\n",
		"matrix.yaml": `
version: 1
examples:
  a:
    dir: image
    dockerfile: image/Dockerfile
    env: {APT_CONFIG: /etc/mine.conf}
    setup: [apt-get install core=1 app]
    test: apt-get install extra
`,
	})
	p.Engine = "podman"
	expect := func(result resolvedtest.Result, packages ...record.Package) {
		t.Helper()
		for _, want := range packages {
			if diff := cmp.Diff([]record.Package{want}, result.Packages(want.Name)); diff != "" {
				t.Fatalf("%s\n%s", diff, result.Text)
			}
		}
	}
	app := []string{"deb:app"}
	extra := record.Package{Name: "deb:extra", Version: "1", Step: "test"}
	expect(p.Run(), extra,
		record.Package{Name: "deb:base", Version: "1", Step: "image"},
		record.Package{Name: "deb:lib", Version: "2", Step: "setup 1", Via: "deb:app"},
		record.Package{Name: "deb:core", Version: "1", Step: "setup 1", CappedBy: app, TiedTo: app})
	expect(p.Run(record.Hold{Name: "deb:lib", Version: "1", Mode: record.Prefer}), extra,
		record.Package{Name: "deb:lib", Version: "1", Step: "setup 1", Via: "deb:app"})

	resolvedtest.Write(t, p.Dir, map[string]string{
		"matrix.yaml": "version: 1\nexamples: {a: {dir: image, dockerfile: image/Dockerfile, test: apt-get install -y app}}",
	})
	if result := p.Run(record.Hold{Name: "deb:core", Version: "2", Mode: record.Require}); !dpkg.Manager.Refusal.MatchString(result.Text) {
		t.Errorf("want a refusal:\n%s", result.Text)
	}
}

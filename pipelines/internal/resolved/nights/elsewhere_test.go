package nights_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"faultline/internal/record"
	"faultline/pipelines/internal/engine"
	"faultline/pipelines/internal/resolved/resolvedtest"
)

func TestAGuiltyImageHasItsPackagesListed(t *testing.T) {
	t.Parallel()
	resolvedtest.NeedPodman(t, "localhost/debian:12")
	name := "localhost/faultline-test-" + engine.Nonce()
	publish := func(version string) {
		build := exec.Command("podman", "build", "--pull-never", "--layers=false", "-t", name+":latest", "-t", name+":"+version, "-f", "-", t.TempDir())
		build.Stdin = strings.NewReader(`FROM localhost/debian:12
RUN mkdir -p /p/DEBIAN /p/etc && echo ` + version + ` >/p/etc/wren && \
  printf 'Package: libwren\nVersion: ` + version + `\nArchitecture: all\nMaintainer: none\nDescription: none\n' >/p/DEBIAN/control && \
  dpkg-deb --build /p /p.deb && dpkg --install /p.deb
`)
		if out, err := build.CombinedOutput(); err != nil {
			t.Fatalf("%v: %s", err, out)
		}
		t.Cleanup(func() { _ = exec.Command("podman", "rmi", "--ignore", name+":latest", name+":"+version).Run() })
	}
	publish("1")
	n := newNights(t, map[string]string{"matrix.yaml": "version: 1\nexamples:\n  job:\n    image: " + name + "\n    test: grep 1 /etc/wren\n"})
	n.engine = "podman"
	n.green()
	publish("2")
	_, b := n.red()
	want := record.Change{Name: "deb:libwren", Kind: record.PackageChange, From: "1", To: "2"}
	if b.Outcome != record.Found || b.Culprits[0].Kind != record.ImageChange || len(b.Changes) != 1 || b.Changes[0] != want {
		t.Errorf("the bisect is %s with %+v, and lists %+v", b.Outcome, b.Culprits, b.Changes)
	}
}

func TestWhatCannotBeHeldIsNamed(t *testing.T) {
	t.Parallel()
	mark := filepath.Join(t.TempDir(), "updated")
	n := newNights(t, map[string]string{"matrix.yaml": "version: 1\nexamples:\n  job:\n    test: test ! -e \"$MARK\"\n"},
		"MARK="+mark, "ImageOS=ubuntu24", "ImageVersion=20261201.1")
	n.green()
	if err := os.WriteFile(mark, nil, 0o666); err != nil {
		t.Fatal(err)
	}
	n.environ[2] = "ImageVersion=20261215.3"
	run, b := n.red()
	expectBlame(t, b, "baseline-fails:")
	expectText(t, summary(run), "runner image: ubuntu24 20261201.1 → ubuntu24 20261215.3", "what else moved, and may: runner image")
}

package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"syscall"
	"testing"

	"faultline/internal/testenv"
)

// TestInstall runs a project elsewhere, as a user who is not root, from an archive and from a clone.
func TestInstall(t *testing.T) {
	if !testenv.Required("release") {
		t.Skip("skipping, since it builds the program twice; FAULTLINE_TEST_REQUIRE=release runs it")
	}
	dir, err := os.MkdirTemp("", "faultline-install-") // no other user can enter the test's own folder
	if err != nil {
		t.Fatal(err)
	}
	defer os.RemoveAll(dir)
	repository, _ := filepath.Abs("..")
	build := exec.Command("sh", "-ec", `
"$1/.ci/release" v1.2.3 dist
(cd dist && sha256sum -c faultline_1.2.3_checksums.txt && tar -xzf ./*.tar.gz --strip-components 1)
git clone -q "file://$1" clone && go build -C clone -o ../cloned ./ci
mkdir project && printf 'version: 1\naxes: {n: [1, 2]}\nexamples: {a: {setup: [touch made], test: test -f made}}\n' > project/matrix.yaml
chmod -R a+rwX .`, "sh", repository)
	build.Dir, build.Env = dir, append(os.Environ(), "PLATFORMS="+runtime.GOOS+"/"+runtime.GOARCH)
	if out, err := build.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	for command, want := range map[string]string{"../dist/faultline --version": "1.2.3", "../dist/faultline": "2 passed", "../cloned": "2 passed"} {
		cmd := exec.Command("sh", "-c", command)
		cmd.Dir, cmd.Env = filepath.Join(dir, "project"), []string{"PATH=/usr/bin:/bin"}
		if os.Getuid() == 0 {
			cmd.SysProcAttr = &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: 65534, Gid: 65534}}
		}
		if out, err := cmd.CombinedOutput(); err != nil || !strings.Contains(string(out), want) {
			t.Errorf("%s: %v\n%s", command, err, out)
		}
	}
}

package dagger

import (
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"faultline/pipelines/internal/engine"
)

// setOnly sets NAME=VALUE pairs, and unsets the other variables that say where the engine is.
func setOnly(t *testing.T, pairs string) {
	for _, name := range []string{sessionVariable, runnerVariable, cloudVariable, gpuVariable, "DOCKER_HOST", "CONTAINER_HOST"} {
		t.Setenv(name, "")
		_ = os.Unsetenv(name)
	}
	for pair := range strings.FieldsSeq(pairs) {
		name, value, _ := strings.Cut(pair, "=")
		t.Setenv(name, value)
	}
}

func TestRemoteAddresses(t *testing.T) {
	const runner = runnerVariable + "="
	for pairs, want := range map[string]bool{
		"":                                    false,
		runner + "unix:///run/engine.sock":    false,
		runner + "container://engine":         false,
		runner + "tcp://gpu:1234":             true,
		runner + "tls://gpu:1234":             true,
		runner + "ssh://me@gpu":               true,
		runner + "kube-pod://engine":          true,
		runner + "dagger-cloud://default":     true,
		cloudVariable + "=":                   true,
		"DOCKER_HOST=unix:///run/docker.sock": false,
		"DOCKER_HOST=ssh://me@gpu":            true,

		"DOCKER_HOST=ssh://me@gpu " + runner + "unix:///run/engine.sock":      false,
		"DOCKER_HOST=ssh://me@gpu " + runner + "container+podman://engine":    false,
		"CONTAINER_HOST=ssh://me@gpu " + runner + "container+podman://engine": true,
	} {
		setOnly(t, pairs)
		if got := isRemote(); got != want {
			t.Errorf("with %q, remote is %v", pairs, got)
		}
	}
	setOnly(t, cloudVariable+"=1")
	if reason := whyNoGPU(); reason != "" {
		t.Errorf("a cloud engine is taken for one that the CLI starts: %s", reason)
	}
}

func TestTheEnginesVersion(t *testing.T) {
	for version, usable := range map[string]bool{
		"v0.9.11": false, "v0.21.3": false, "v0.21.4": true, "v0.21.10": true, "v1.0.0-beta.10": true, "": true,
	} {
		session := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
			fmt.Fprintf(w, `{"data": {"version": %q}}`, version)
		}))
		setOnly(t, fmt.Sprintf("%s=%d DAGGER_SESSION_TOKEN=t", sessionVariable, session.Listener.Addr().(*net.TCPAddr).Port))
		e, err := Open(t.Context(), engine.Config{})
		if err == nil {
			_ = e.Close()
		}
		session.Close()
		if usable && (err != nil || e.Traits().Version != version) {
			t.Errorf("%q: %v", version, err)
		}
		if !usable && !strings.Contains(fmt.Sprint(err), "its engine is "+version+", and Faultline needs v0.21.4 or later") {
			t.Errorf("%q: %v", version, err)
		}
	}
}

func TestASocketTellsBusyFromAbsent(t *testing.T) {
	for network, address := range map[string]string{"tcp": "127.0.0.1:0", "unix": filepath.Join(t.TempDir(), "s")} {
		silent, err := net.Listen(network, address)
		if err != nil {
			t.Fatal(err)
		}
		setOnly(t, runnerVariable+"="+network+"://"+silent.Addr().String())
		if err := checkAddress(t.Context()); err != nil {
			t.Errorf("an engine that listens is absent: %v", err)
		}
		_ = silent.Close()
		if checkAddress(t.Context()) == nil {
			t.Errorf("nothing listens on %s, and the engine is taken for busy", network)
		}
	}
}

package dagger

import (
	"context"
	"fmt"
	"net"
	"net/url"
	"os"
	"os/exec"
	"slices"
	"strings"
	"time"

	"golang.org/x/mod/semver"
)

// The variables with which Dagger's SDK and CLI find an engine. They read the process's own.
const (
	sessionVariable = "DAGGER_SESSION_PORT" // set by `dagger run`
	cliVariable     = "_EXPERIMENTAL_DAGGER_CLI_BIN"
	runnerVariable  = "_EXPERIMENTAL_DAGGER_RUNNER_HOST"
	cloudVariable   = "DAGGER_CLOUD_ENGINE"
	gpuVariable     = "_EXPERIMENTAL_DAGGER_GPU_SUPPORT"
)

const (
	// oldestVersion is the first with withVolatileVariable.
	oldestVersion = "v0.21.4"
	install       = "install the dagger CLI v0.21.8 with Docker or Podman, or set " + runnerVariable + " to a running engine"
)

func underDaggerRun() bool { return os.Getenv(sessionVariable) != "" }

// findCLI returns the dagger CLI, or "". The SDK does not look on PATH, and would download a second one.
func findCLI() string {
	if os.Getenv(cliVariable) == "" {
		if cli, err := exec.LookPath("dagger"); err == nil {
			_ = os.Setenv(cliVariable, cli)
		}
	}
	return os.Getenv(cliVariable)
}

// checkCLI comes before connecting, since an old CLI would first pull and start an old engine. One that cannot say
// its version is left to fail at connecting.
func checkCLI(ctx context.Context, cli string) error {
	cmd := exec.CommandContext(ctx, cli, "version")
	cmd.WaitDelay = time.Second
	out, _ := cmd.Output() // dagger v0.21.8 (image://…) linux/amd64
	words := strings.Fields(string(out))
	if i := slices.IndexFunc(words, semver.IsValid); i >= 0 {
		return checkVersion("CLI", words[i])
	}
	return nil
}

// checkVersion lets a development build pass, which may have no version.
func checkVersion(part, version string) error {
	if semver.IsValid(version) && semver.Compare(version, oldestVersion) < 0 {
		return fmt.Errorf("its %s is %s, and Faultline needs %s or later; %s", part, version, oldestVersion, install)
	}
	return nil
}

func schemeOf(variable string) string {
	scheme, _, _ := strings.Cut(os.Getenv(variable), "://")
	return scheme
}

func inCloud() bool {
	_, set := os.LookupEnv(cloudVariable) // to any value, as the CLI has it
	return set
}

// isRemote reports whether the engine may be on another machine.
func isRemote() bool {
	overNetwork := func(variable string) bool {
		return slices.Contains([]string{"tcp", "tls", "ssh", "kube-pod", "dagger-cloud"}, schemeOf(variable))
	}
	scheme := schemeOf(runnerVariable)
	switch {
	case inCloud(), overNetwork(runnerVariable):
		return true
	case scheme == "unix":
		return false
	case strings.Contains(scheme, "podman"):
		return overNetwork("CONTAINER_HOST")
	}
	return overNetwork("DOCKER_HOST") // the engine is a container of that daemon's
}

// whyNoGPU knows only of an engine that the CLI starts by itself.
func whyNoGPU() string {
	if os.Getenv(runnerVariable) != "" || inCloud() || os.Getenv(gpuVariable) != "" {
		return ""
	}
	return "Dagger starts its engine without GPU support; set " + gpuVariable + "=1"
}

// checkAddress tells an engine that is absent from one that is busy, if its address is a socket. The CLI would try for
// minutes either way.
func checkAddress(ctx context.Context) error {
	runner, _ := url.Parse(os.Getenv(runnerVariable))
	if runner == nil || inCloud() || underDaggerRun() {
		return nil
	}
	network, isSocket := map[string]string{"unix": "unix", "tcp": "tcp", "tls": "tcp"}[runner.Scheme]
	if !isSocket {
		return nil
	}
	dialer := net.Dialer{Timeout: graceTime}
	conn, err := dialer.DialContext(ctx, network, runner.Host+runner.Path)
	if err != nil {
		return err
	}
	return conn.Close()
}

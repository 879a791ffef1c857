package dagger

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strings"
	"time"

	sdk "dagger.io/dagger"

	"faultline/pipelines/internal/engine"
)

// Name is the engine's.
const Name = "dagger"

const (
	cliVariable    = "_EXPERIMENTAL_DAGGER_CLI_BIN"
	runnerVariable = "_EXPERIMENTAL_DAGGER_RUNNER_HOST"
	gpuVariable    = "_EXPERIMENTAL_DAGGER_GPU_SUPPORT"
	install        = "install the dagger CLI v0.21.8 with Docker or Podman, or set " + runnerVariable + " to a running engine"

	answerTimeout = 15 * time.Second
	// startTimeout allows for a first start, which downloads the CLI and the engine.
	startTimeout = 3 * time.Minute
	closeTimeout = 2 * time.Second
)

// Open connects to the engine. Unless the user asked for Dagger, it must be installed and answer soon.
func Open(ctx context.Context, c engine.Config) (engine.Engine, error) {
	if c.Dagger != nil {
		return &dagger{Config: c, client: c.Dagger}, nil
	}
	if os.Getenv("DAGGER_SESSION_PORT") == "" && os.Getenv(cliVariable) == "" {
		// The SDK does not look on PATH, and would download a second CLI.
		if cli, err := exec.LookPath("dagger"); err == nil {
			_ = os.Setenv(cliVariable, cli)
		} else if !c.Chosen {
			return nil, errors.New("it is not installed; " + install)
		}
	}
	patience := answerTimeout
	if c.Chosen && os.Getenv(runnerVariable) == "" {
		patience = startTimeout
	}
	// This context owns the session, so it gets no deadline, and outlives an interrupt until Close.
	session, end := context.WithCancel(context.WithoutCancel(ctx))
	d := &dagger{Config: c, end: end}
	connected := make(chan error, 1)
	go func() {
		var err error
		// Without the variable, starting an engine deletes those of other versions, which are not ours.
		d.client, err = sdk.Connect(session, sdk.WithLogOutput(io.Discard), sdk.WithEnvironmentVariable("DAGGER_LEAVE_OLD_ENGINE", "1"))
		if err == nil {
			_, err = d.client.Version(session)
		}
		connected <- err
	}()
	var err error
	select {
	case err = <-connected:
	case <-time.After(patience):
		err = fmt.Errorf("no answer in %v", patience)
	case <-ctx.Done():
		err = ctx.Err()
	}
	if err != nil {
		end()
		first, _, _ := strings.Cut(err.Error(), "\n")
		return nil, fmt.Errorf("it does not answer (%s); %s", first, install)
	}
	return d, nil
}

func (d *dagger) Traits() engine.Traits {
	scheme, _, _ := strings.Cut(os.Getenv(runnerVariable), "://")
	t := engine.Traits{Name: Name, Images: true, Remote: scheme == "tcp" || scheme == "ssh" || scheme == "kube-pod"}
	if scheme == "" && os.Getenv(gpuVariable) == "" {
		t.NoGPU = "Dagger starts its engine without GPU support; set " + gpuVariable + "=1"
	}
	return t
}

// Close ends the session, and with it every step that still runs. A caller's own client stays open.
func (d *dagger) Close() error {
	if d.Dagger != nil {
		return nil
	}
	defer d.end()
	closed := make(chan struct{})
	go func() {
		_ = d.client.Close() // an engine that has died was reported by the steps that it failed
		close(closed)
	}()
	select {
	case <-closed:
	case <-time.After(closeTimeout):
	}
	return nil
}

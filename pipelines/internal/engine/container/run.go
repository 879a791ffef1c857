package container

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/term"

	"faultline/internal/shell"
	"faultline/internal/state"
	"faultline/pipelines/internal/engine"
)

// run runs the step in a container with that name, which stays for a commit if keep is set.
func (r *runtime) run(ctx context.Context, name string, image imageInfo, folder engine.Folder, step engine.Step, keep bool) (engine.Result, error) {
	r.noteUse(image)
	hostConfig, err := r.HostConfig()
	if err != nil {
		return engine.Result{}, err
	}
	ioDir := filepath.Join(r.Session.Dir, name)
	defer func() { _ = state.Remove(ioDir) }()
	mounts := []string{"--mount", bind(folder.Tree(), engine.TreePath), "--mount", bind(ioDir, engine.IOPath)}
	args := slices.Concat([]string{"run", "--name", name, "--mount", bind(hostConfig, engine.HostConfigPath) + ",readonly"},
		mounts, r.commonArgs(image), r.resourceArgs(step))
	if !keep {
		args = append(args, "--rm")
	}

	// Variables that the runtime sets are committed with the image, so these come through standard input.
	var exports string
	for _, variable := range r.Passed(step.Secrets) {
		if step.Terminal != nil {
			args = append(args, "--env", variable)
		} else {
			exports += "export " + variable + "=" + shell.Quote(r.Env.Get(variable)) + "\n"
		}
	}
	program := engine.Prelude(engine.TreePath, engine.IOPath, engine.CachePath, engine.HostConfigPath)
	if exports != "" {
		program += "eval \"$(cat)\"\n"
	}
	if image.root() && r.owner() != "0:0" {
		program += "trap 'chown -hR " + r.owner() + ` "$fl_tree" "$fl_io"' EXIT` + "\n"
	}
	if err := engine.WriteInputs(ioDir, program+step.Program, step.Inputs); err != nil {
		return engine.Result{}, err
	}
	if !image.root() {
		if err := r.lend(ctx, image, mounts); err != nil {
			return engine.Result{}, err
		}
	}

	said := &tail{}
	if exports != "" || step.Terminal != nil {
		args = append(args, "--interactive")
	}
	if step.Terminal != nil && term.IsTerminal(int(step.Terminal.In.Fd())) {
		args = append(args, "--tty")
	}
	cmd := r.command(ctx, append(args, image.ID, engine.IOPath+"/"+engine.ProgramFile)...)
	if t := step.Terminal; t != nil {
		cmd.Stdin = t.In
		cmd.Stdout = t.Out
		cmd.Stderr = t.Err
		cmd.SysProcAttr = nil
	} else {
		said.to = step.Log
		cmd.Stdin = strings.NewReader(exports)
		cmd.Stdout = said
		cmd.Stderr = said
	}
	cmd.Cancel = func() error { // killing the client alone would leave the container running
		r.removeContainer(name)
		return cmd.Process.Kill()
	}
	runErr := cmd.Run()
	if runErr != nil {
		r.untidy.Store(true)
	}
	if ctx.Err() != nil {
		return engine.Result{}, context.Cause(ctx)
	}
	if runErr != nil {
		r.removeContainer(name)
	}
	if said.err != nil {
		return engine.Result{}, said.err
	}
	if !image.root() || runErr != nil {
		if err := r.chown(ctx, image, r.owner(), mounts, engine.TreePath, engine.IOPath); err != nil && runErr == nil {
			return engine.Result{}, err
		}
	}
	result, err := step.Finish(ioDir, folder.Tree())
	if errors.Is(err, engine.ErrNoStatus) {
		err = fmt.Errorf("%s: %w (%v): %s", r.name, err, runErr, lastLine(string(said.last))) //nolint:errorlint // runErr may be nil
	}
	return result, err
}

func (r *runtime) commonArgs(image imageInfo) []string {
	args := []string{
		"--entrypoint", "/bin/sh", "--label", sessionLabel + "=" + r.Session.ID, "--log-driver", "none",
		"--security-opt", "label=disable", // or SELinux would refuse the mounts and the devices
		"--mount", "type=volume,source=" + image.volume() + ",target=" + engine.CachePath,
	}
	if r.name == Podman {
		args = append(args, "--http-proxy=false")
	}
	if image.platform != "" {
		args = append(args, "--platform", image.platform)
	}
	if r.proxyOnLoopback() {
		args = append(args, "--network", "host")
	}
	return args
}

func (r *runtime) resourceArgs(step engine.Step) []string {
	args := r.deviceArgs(step.Devices)
	if step.Memory > 0 {
		size := strconv.FormatInt(step.Memory, 10)
		args = append(args, "--memory", size, "--memory-swap", size)
	}
	if step.Shm > 0 {
		args = append(args, "--shm-size", strconv.FormatInt(step.Shm, 10))
	}
	return args
}

// gpuSupport says what keeps the runtime from passing devices, or "".
func (r *runtime) gpuSupport(info string) string {
	for _, pattern := range []string{"/etc/cdi/*nvidia*", "/var/run/cdi/*nvidia*"} {
		if specs, _ := filepath.Glob(pattern); len(specs) > 0 {
			return ""
		}
	}
	if r.name == Podman {
		return "Podman has no CDI description of the GPUs; run nvidia-ctk cdi generate --output=/etc/cdi/nvidia.yaml"
	}
	if _, err := exec.LookPath("nvidia-container-runtime-hook"); err != nil && !strings.Contains(info, "nvidia") {
		return "Docker cannot pass GPUs; install the NVIDIA Container Toolkit"
	}
	return ""
}

var loopback = regexp.MustCompile(`(?i)(^|[/@])(localhost|127\.[\d.]+|\[::1\])(:|/|$)`)

// proxyOnLoopback reports whether only this machine's own network reaches the proxy.
func (r *runtime) proxyOnLoopback() bool {
	return slices.ContainsFunc(engine.ProxyVariables, func(name string) bool {
		return !strings.EqualFold(name, "no_proxy") && loopback.MatchString(r.Env.Get(name))
	})
}

// bind writes a --mount argument, which is a line of CSV.
func bind(source, target string) string {
	field := "source=" + source
	if strings.ContainsAny(field, `,"`) {
		field = `"` + strings.ReplaceAll(field, `"`, `""`) + `"`
	}
	return "type=bind," + field + ",target=" + target
}

// tail passes output on and keeps its end, where the runtime says why it failed.
type tail struct {
	to   io.Writer
	last []byte
	err  error
}

func (t *tail) Write(p []byte) (int, error) {
	const keep = 1000
	t.last = append(t.last, p[max(0, len(p)-keep):]...)
	t.last = t.last[max(0, len(t.last)-keep):]
	var n int
	n, t.err = t.to.Write(p)
	return n, t.err
}

package host

import (
	"bytes"
	"context"
	"errors"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"time"

	"faultline/internal/state"
	"faultline/pipelines/internal/engine"
	"faultline/pipelines/internal/gpu"
)

const (
	// marker is in the environment of all that a step starts, and finds the daemons that leave its group.
	marker = "FAULTLINE_STEP="
	grace  = 2 * time.Second
	// Looking for daemons costs more than a step this short. Its daemons go when the engine closes.
	brief = 100 * time.Millisecond

	watchLifeline = "{ trap '' TERM; read -r _ <&3; kill -KILL 0; } >/dev/null 2>&1 &\nexec 3<&-\n"
)

func (h *host) run(ctx context.Context, folder engine.Folder, step engine.Step) (engine.Result, error) {
	hostConfig, err := h.HostConfig()
	if err != nil {
		return engine.Result{}, err
	}
	id := engine.Nonce()
	ioDir := filepath.Join(h.Session.Dir, id)
	defer func() { _ = state.Remove(ioDir) }()
	program := engine.Prelude(folder.Tree(), ioDir, h.State.Path("cache", Name), hostConfig)
	if step.Terminal == nil {
		program += watchLifeline
	}
	if err := engine.WriteInputs(ioDir, program+step.Program, step.Inputs); err != nil {
		return engine.Result{}, err
	}
	mark := marker + h.Session.ID + "/" + id
	cmd := exec.Command("/bin/sh", filepath.Join(ioDir, engine.ProgramFile))
	cmd.Env = append(slices.Clip(h.environ), mark, "CUDA_VISIBLE_DEVICES="+strings.Join(gpu.UUIDs(step.Devices), ","))
	for _, name := range step.Secrets {
		cmd.Env = append(cmd.Env, name+"="+h.Env.Get(name))
	}
	if t := step.Terminal; t != nil {
		cmd.Stdin = t.In
		cmd.Stdout = t.Out
		cmd.Stderr = t.Err
		err = cmd.Run()
	} else {
		cmd.ExtraFiles = []*os.File{h.lifeline}
		err = supervise(ctx, cmd, step.Log, mark)
	}
	if exit := new(exec.ExitError); err != nil && !errors.As(err, &exit) {
		return engine.Result{}, err
	}
	return step.Finish(ioDir, folder.Tree())
}

// supervise runs cmd in a process group of its own, and leaves nothing of it running.
func supervise(ctx context.Context, cmd *exec.Cmd, log io.Writer, mark string) error {
	r, w, err := os.Pipe()
	if err != nil {
		return err
	}
	defer r.Close()
	cmd.Stdout = w
	cmd.Stderr = w
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	started := time.Now()
	if err := errors.Join(cmd.Start(), w.Close()); err != nil {
		return err
	}
	signal := func(s syscall.Signal) { _ = syscall.Kill(-cmd.Process.Pid, s) }
	copied := make(chan error, 1)
	exited := make(chan error, 1)
	go func() {
		_, err := io.Copy(log, r)
		if err != nil && !errors.Is(err, os.ErrDeadlineExceeded) {
			signal(syscall.SIGKILL) // with no log there is no verdict, so the rest would be wasted
		}
		copied <- err
	}()
	go func() { exited <- cmd.Wait() }()
	select {
	case err = <-exited:
	case <-ctx.Done():
		signal(syscall.SIGTERM)
		timer := time.AfterFunc(grace, func() { signal(syscall.SIGKILL) })
		<-exited
		timer.Stop()
		err = context.Cause(ctx)
	}
	signal(syscall.SIGKILL)
	if time.Since(started) > brief {
		killMarked(mark)
	}
	var copyErr error
	select {
	case copyErr = <-copied:
	case <-time.After(brief): // a daemon holds the pipe
		killMarked(mark)
		_ = r.SetReadDeadline(time.Now().Add(grace))
		copyErr = <-copied
	}
	if copyErr != nil && !errors.Is(copyErr, os.ErrDeadlineExceeded) {
		return copyErr
	}
	return err
}

// Sweep kills what the steps of a session left running.
func Sweep(s *state.Session) { killMarked(marker + s.ID + "/") }

// killMarked kills the processes whose environment holds mark. It finds none where there is no /proc.
func killMarked(mark string) {
	for round, found := 0, true; found && round < 10; round++ { // one may fork while it is being found
		found = false
		entries, _ := os.ReadDir("/proc")
		for _, entry := range entries {
			pid, err := strconv.Atoi(entry.Name())
			if err != nil {
				continue
			}
			if environ, _ := os.ReadFile("/proc/" + entry.Name() + "/environ"); bytes.Contains(environ, []byte(mark)) {
				found = syscall.Kill(pid, syscall.SIGKILL) == nil || found
			}
		}
	}
}

package container

import (
	"bytes"
	"context"
	"fmt"
	"os/exec"
	"strings"
	"syscall"
	"time"

	"faultline/internal/environ"
)

// The engines' names, which are also their programs'.
const (
	Docker = "docker"
	Podman = "podman"
)

// client is the docker or podman program. The user's own is used, so that their logins, mirrors and
// settings hold.
type client struct {
	name string
	env  environ.Env
}

func clients(env environ.Env) []client { return []client{{Docker, env}, {Podman, env}} }

func (c client) command(ctx context.Context, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, c.name, args...)
	cmd.Env = c.env
	// In a group of its own it does not get the terminal's interrupt, which would look like its failure.
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	cmd.Cancel = func() error { return cmd.Process.Signal(syscall.SIGTERM) }
	cmd.WaitDelay = time.Second
	return cmd
}

// output runs a short command. Its error is the last line that the program printed.
func (c client) output(ctx context.Context, args ...string) (string, error) {
	var stderr bytes.Buffer
	cmd := c.command(ctx, args...)
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	switch {
	case ctx.Err() != nil:
		return "", fmt.Errorf("%s %s: %w", c.name, args[0], context.Cause(ctx))
	case err != nil && stderr.Len() > 0:
		return "", fmt.Errorf("%s %s: %s", c.name, args[0], lastLine(stderr.String()))
	}
	return strings.TrimSpace(string(out)), err
}

// removal returns the arguments that remove containers, running or not.
func (c client) removal(names ...string) []string {
	args := []string{"rm", "--force", "--volumes"}
	if c.name == Podman { // which would wait ten seconds first
		args = append(args, "--time", "0")
	}
	return append(args, names...)
}

// tags lists the local tags of a repository that start with prefix, as references.
func (c client) tags(ctx context.Context, repository, prefix string) []string {
	listed, _ := c.output(ctx, "images", "--format", "{{.Repository}}:{{.Tag}}", repository)
	var refs []string
	for _, ref := range strings.Fields(listed) {
		if strings.HasPrefix(ref, repository+":"+prefix) {
			refs = append(refs, ref)
		}
	}
	return refs
}

func lastLine(text string) string {
	lines := strings.Split(strings.TrimSpace(text), "\n")
	for i := len(lines) - 1; i > 0; i-- {
		if line := lines[i]; line != "" && !strings.Contains(line, "--help'") {
			return line
		}
	}
	return lines[0]
}

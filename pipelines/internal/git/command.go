package git

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"syscall"
	"time"

	"faultline/internal/environ"
)

const (
	listTimeout = 2 * time.Minute
	workTimeout = 30 * time.Minute // a first fetch of a large history
)

// settings keep the user's own configuration from changing what a commit's files are, from running
// anything, and from leaving half a fetch behind: a pack lands whole, and loose objects do not.
var settings = []string{
	"core.hooksPath=" + os.DevNull, "core.autocrlf=false", "core.fsmonitor=false", "core.sparseCheckout=false",
	"core.quotePath=false", "log.showSignature=false", "color.ui=never", "submodule.recurse=false",
	"gc.auto=0", "maintenance.auto=false", "fetch.unpackLimit=1", "protocol.ext.allow=never",
	"http.lowSpeedLimit=100", "http.lowSpeedTime=120",
}

// inherited are the variables that a hook or `git bisect run` sets, and that name another repository.
var inherited = []string{
	"GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_OBJECT_DIRECTORY", "GIT_ALTERNATE_OBJECT_DIRECTORIES",
	"GIT_COMMON_DIR", "GIT_NAMESPACE", "GIT_PREFIX", "GIT_SHALLOW_FILE", "GIT_GRAFT_FILE",
}

// command is one call of git.
type command struct {
	store string // a bare repository, or "" for none
	// workTree is a folder of the user's own, in which git runs with the user's settings unchanged.
	workTree string
	env      environ.Env
	extra    []string // more variables
	stdin    string
	stdout   io.Writer     // for output that may be too long to hold
	timeout  time.Duration // workTimeout if zero
}

func (c command) run(ctx context.Context, args ...string) (string, error) {
	if c.timeout == 0 {
		c.timeout = workTimeout
	}
	limited, cancel := context.WithTimeout(ctx, c.timeout)
	defer cancel()

	var options, token []string
	if c.workTree == "" {
		options, token = withToken(c.env)
		for _, s := range settings {
			options = append(options, "-c", s)
		}
	}
	if c.store != "" {
		options = append(options, "--git-dir="+c.store)
	}
	cmd := exec.CommandContext(limited, "git", append(options, args...)...)
	cmd.Dir = c.workTree
	cmd.Env = c.env.Without(func(name string) bool { return c.workTree == "" && slices.Contains(inherited, name) })
	cmd.Env = append(cmd.Env, "GIT_TERMINAL_PROMPT=0", "GCM_INTERACTIVE=never", "SSH_ASKPASS_REQUIRE=never", "LC_ALL=C")
	cmd.Env = slices.Concat(cmd.Env, token, c.extra)
	// With no terminal, ssh cannot ask for a passphrase. SIGTERM lets git remove its lock files.
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGTERM) }
	cmd.WaitDelay = 3 * time.Second
	var stdout, stderr bytes.Buffer
	cmd.Stdin = strings.NewReader(c.stdin)
	cmd.Stdout = &stdout
	cmd.Stderr = &stderr
	if c.stdout != nil {
		cmd.Stdout = c.stdout
	}

	err := cmd.Run()
	switch {
	case err == nil, errors.Is(err, exec.ErrWaitDelay): // a shared ssh connection may outlive git
		return stdout.String(), nil
	case ctx.Err() != nil:
		return "", ctx.Err()
	case limited.Err() != nil:
		return "", fmt.Errorf("git %s gave no answer in %s", args[0], c.timeout)
	case errors.Is(err, exec.ErrNotFound):
		return "", errors.New("git is not installed, or not on PATH; install it to use tags, branches and commits")
	}
	return "", fmt.Errorf("git %s: %s (%w)", args[0], Redact(complaint(stderr.String())), err)
}

// complaint picks the line of git's standard error that says what went wrong.
func complaint(stderr string) string {
	all := lines(stderr)
	for _, line := range all {
		for _, prefix := range []string{"fatal: ", "error: ", "ssh: "} {
			if rest, ok := strings.CutPrefix(line, prefix); ok {
				return strings.TrimSpace(rest)
			}
		}
	}
	if len(all) == 0 {
		return "failed"
	}
	return all[len(all)-1]
}

var userInfo = regexp.MustCompile(`(https?://)[^/\s]*@`)

// Redact takes user names and passwords out of the URLs in text.
func Redact(text string) string { return userInfo.ReplaceAllString(text, "$1") }

func lines(text string) []string {
	return strings.FieldsFunc(text, func(r rune) bool { return r == '\n' })
}

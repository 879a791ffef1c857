// Package releases lists the releases of a dependency. Each source is one file and one line in `sources`.
//
// Lists come through the user's own clients and settings, or from a URL in the matrix file, so mirrors
// and credentials hold.
package releases

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"os/exec"
	"slices"
	"strings"
	"syscall"
	"time"

	"faultline/internal/environ"
	"faultline/internal/matrix"
	"faultline/internal/version"
	"faultline/pipelines/internal/engine/host"
	"faultline/pipelines/internal/git"
)

const defaultTimeout = 2 * time.Minute

// Release is one version, with its date if the source has one.
type Release struct {
	Name string
	Date time.Time
}

// Query is a source with what it needs from the matrix file.
type Query struct {
	*matrix.Source
	Dir      string // of the file
	Channels []string
	Env      environ.Env
}

var sources = map[matrix.SourceKind]func(context.Context, Query) ([]Release, error){
	matrix.SourceList:    fromList,
	matrix.SourceConda:   fromConda,
	matrix.SourceMaven:   fromMaven,
	matrix.SourcePyPI:    fromPyPI,
	matrix.SourceGit:     fromGit,
	matrix.SourceGitHub:  fromGitHub,
	matrix.SourceImage:   fromImage,
	matrix.SourceCommand: fromCommand,
}

// List returns the releases, oldest first. Pre-releases are left out unless the source asks for them or
// lists them by name. A source that has none is an error, since an empty answer is usually an outage.
func List(ctx context.Context, q Query) ([]Release, error) {
	return q.ask(ctx, func(ctx context.Context) ([]Release, error) {
		list, err := sources[q.Kind](ctx, q)
		if all := len(list); !q.Prereleases && q.Kind != matrix.SourceList {
			list = slices.DeleteFunc(list, func(r Release) bool { return version.IsPrerelease(r.Name) })
			if all > 0 && len(list) == 0 {
				return nil, errors.New("it has only pre-releases; add `prereleases: true` to use them")
			}
		}
		return list, err
	})
}

func (q Query) ask(ctx context.Context, fetch func(context.Context) ([]Release, error)) ([]Release, error) {
	timeout := cmp.Or(q.Timeout, defaultTimeout)
	ctx, cancel := context.WithTimeoutCause(ctx, timeout, fmt.Errorf("no answer in %v; the source's `timeout` allows more", timeout))
	defer cancel()
	list, err := fetch(ctx)
	switch {
	case ctx.Err() != nil:
		err = context.Cause(ctx)
	case err == nil && len(list) == 0:
		err = errors.New("the list is empty")
	}
	if err != nil {
		return nil, errors.New(git.Redact(fmt.Sprintf("cannot list the releases of %s %q: %v", q.Kind, q.Name, err)))
	}
	return q.order(distinct(list)), nil
}

func fromList(_ context.Context, q Query) ([]Release, error) { //nolint:unparam // as every source
	var list []Release
	for _, name := range q.List {
		list = append(list, Release{name, q.Dates[name]})
	}
	return list, nil
}

func fromGit(ctx context.Context, q Query) ([]Release, error) {
	tags, err := git.Client{Env: q.Env}.Open(git.Locate(q.Dir, q.Name)).Tags(ctx)
	return q.tagged(tags), err
}

// tagged keeps the tags that spell a version in the source's format.
func (q Query) tagged(tags []string) []Release {
	var list []Release
	for _, tag := range tags {
		if name, ok := q.Tag.Release(tag); ok && version.Is(name) {
			list = append(list, Release{Name: name})
		}
	}
	return list
}

// output runs a client, and ends all that it started when ctx does.
func (q Query) output(ctx context.Context, dir, program string, args ...string) ([]byte, error) {
	var stderr bytes.Buffer
	cmd := exec.CommandContext(ctx, program, args...)
	cmd.Dir = dir
	cmd.Env = host.Environ(q.Env, nil)
	cmd.Stderr = &stderr
	cmd.WaitDelay = time.Second
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }
	out, err := cmd.Output()
	if said := strings.TrimSpace(stderr.String()); err != nil && said != "" {
		err = fmt.Errorf("%w: %.500s", err, said[strings.LastIndex(said, "\n")+1:])
	}
	return out, err
}

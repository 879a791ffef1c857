package pipelines

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"time"

	"faultline/internal/matrix"
	"faultline/internal/record"
)

// tool is a program that Faultline itself calls.
type tool struct {
	programs []string // any of which will do
	use, fix string
	needed   bool
}

func (d *doctor) checkTools(ctx context.Context) []record.Check {
	source := func(test func(*matrix.Source) bool) bool {
		return slices.ContainsFunc(d.File.Axes, func(a *matrix.Axis) bool { return a.Releases != nil && test(a.Releases) })
	}
	// A container engine borrows a conda client from an image if it must.
	_, noDocker := exec.LookPath("docker")
	_, noPodman := exec.LookPath("podman")
	condaOnHost := slices.ContainsFunc(d.specs, func(s *matrix.Spec) bool {
		uses := len(s.Build.Conda) > 0 || slices.ContainsFunc(s.Setup, func(step matrix.Step) bool { return len(step.Conda) > 0 })
		onHost := s.Image+s.Dockerfile == "" || (noDocker != nil && noPodman != nil)
		return uses && onHost
	})
	tools := []tool{
		{[]string{"git"}, "branches, commits and --changed", "install git",
			slices.ContainsFunc(d.File.Axes, func(a *matrix.Axis) bool { return a.Git != nil }) || source(func(s *matrix.Source) bool { return s.Kind == matrix.SourceGit })},
		{[]string{"micromamba", "mamba", "conda"}, "`conda` toolchains on the host, and conda releases", "install micromamba (or conda) and put it on PATH",
			condaOnHost || source(func(s *matrix.Source) bool { return s.Kind == matrix.SourceConda })},
		{[]string{"mvn"}, "Maven releases", "install Maven, or give each Maven source a `url`",
			source(func(s *matrix.Source) bool { return s.Kind == matrix.SourceMaven && s.URL == "" })},
	}
	for _, spec := range d.specs {
		shell := spec.Shell[0]
		fromHost := spec.Image+spec.Dockerfile == "" && len(spec.Build.Conda) == 0
		listed := slices.ContainsFunc(tools, func(t tool) bool { return t.programs[0] == shell })
		if fromHost && shell != "sh" && !listed {
			tools = append(tools, tool{[]string{shell}, "an example's `shell`", "install " + shell, true})
		}
	}
	return together(tools, func(t tool) record.Check { return t.check(ctx) })
}

var versionInText = regexp.MustCompile(`\d+(\.\d+)+`)

func (t tool) check(ctx context.Context) record.Check {
	problem := errors.New("it is not installed")
	for _, program := range t.programs {
		cmd := exec.CommandContext(ctx, program, "--version")
		cmd.WaitDelay = time.Second
		out, err := cmd.CombinedOutput()
		if err == nil {
			return healthy(program, cmp.Or(string(versionInText.Find(out)), "it runs"))
		}
		if !errors.Is(err, exec.ErrNotFound) {
			first, _, _ := strings.Cut(strings.TrimSpace(string(out)), "\n")
			problem = fmt.Errorf("`%s --version` fails (%s)", program, cmp.Or(first, cmp.Or(context.Cause(ctx), err).Error()))
		}
	}
	return gap(t.programs[0], t.needed, fmt.Errorf("%w; it is for %s", problem, t.use), t.fix)
}

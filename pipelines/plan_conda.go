package pipelines

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"regexp"
	"runtime"
	"slices"
	"strings"

	"faultline/internal/history"
	"faultline/internal/matrix"
	"faultline/internal/memo"
	"faultline/internal/record"
	"faultline/pipelines/internal/cell"
	"faultline/pipelines/internal/engine/host"
	"faultline/pipelines/internal/gpu"
	"faultline/pipelines/internal/sandbox"
)

// subdirs are conda's names for Linux on each architecture.
var subdirs = map[string]string{"amd64": "linux-64", "arm64": "linux-aarch64", "ppc64le": "linux-ppc64le"}

// glibcVersion finds the release in "2.36-9+deb12u4" and "2.28-251.el8".
var glibcVersion = regexp.MustCompile(`\b2\.\d+`)

// pinToolchains solves the jobs' `conda:` entries on this machine, as they would be solved in their images.
func (r *Runner) pinToolchains(ctx context.Context, jobs []Job, h *history.History) {
	if !slices.ContainsFunc(jobs, Job.needsSolution) {
		return
	}
	if err := r.solveAll(ctx, jobs, h); err != nil {
		r.machine.Note("each shard solves conda packages for itself, where the plan could not: %v", cmp.Or(context.Cause(ctx), err))
	}
}

// needsSolution is false of a job that is held at a green run's packages, which give way to the checkout only in its shard.
func (j Job) needsSolution() bool {
	spec := j.runnableSpec()
	if spec == nil || len(cell.Toolchains(spec)) == 0 {
		return false
	}
	inImage := spec.Image != "" || spec.Dockerfile != ""
	if inImage && runtime.GOOS != "linux" {
		return false
	}
	env := j.pinnedEnv()
	return env.Packages == nil && env.Resolved == nil
}

// solveAll stops at the first error, since a channel that is down would make every solve wait.
func (r *Runner) solveAll(ctx context.Context, jobs []Job, h *history.History) (err error) {
	m := r.machine
	if m.Session, err = r.State.Begin(ctx); err != nil {
		return err
	}
	defer func() { err = errors.Join(err, r.Close()) }()
	onHost, err := r.open(ctx, candidate{host.Name, host.Open}, false)
	if err != nil {
		return err
	}
	r.use(onHost, host.Name)
	m.Pool = gpu.NewPool(nil, r.Environ) // this machine's devices are not the shards'

	var solutions memo.Map[string, []string]
	for i, job := range jobs {
		if !job.needsSolution() {
			continue
		}
		spec := job.runnableSpec()
		env := job.pinnedEnv()
		env.Specs = cell.Toolchains(spec)
		env.Packages = map[string][]string{}
		for step := range env.Specs {
			request := m.CondaRequest(spec, step, env.Held)
			request.Env = append(request.Env, systemOf(job.Cell, spec, h)...)
			env.Packages[step], err = solutions.Do(fmt.Sprintf("%#v", request), func() ([]string, error) {
				packages, err := m.Main.Solve(ctx, request, io.Discard)
				if errors.As(err, new(*sandbox.Failure)) {
					return nil, nil // that there is no solution is the cell's result, which its shard reports
				}
				return packages, err
			})
			if err != nil {
				return err
			}
		}
		jobs[i].Pins.Env = env
	}
	return nil
}

// systemOf returns the variables that make conda solve for a cell's image, as far as that is known without the image.
func systemOf(c matrix.Cell, spec *matrix.Spec, h *history.History) (env []matrix.Pair) {
	if parts := strings.Split(spec.Platform, "/"); len(parts) > 1 && subdirs[parts[1]] != "" {
		env = append(env, matrix.Pair{Name: "CONDA_SUBDIR", Text: subdirs[parts[1]]})
	}
	last, _ := h.Last(c.ID())
	if last.Env == nil || spec.Dockerfile == "" && last.Env.Image != spec.Image {
		return env
	}
	for _, p := range last.Env.Resolved {
		isGlibc := p.Name == record.Deb.Name("libc6") || p.Name == record.RPM.Name("glibc")
		if release := glibcVersion.FindString(p.Version); isGlibc && release != "" && p.Step == record.ImageStep {
			return append(env, matrix.Pair{Name: "CONDA_OVERRIDE_GLIBC", Text: release})
		}
	}
	return env
}

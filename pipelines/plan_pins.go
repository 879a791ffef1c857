package pipelines

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"

	"faultline/internal/history"
	"faultline/internal/matrix"
	"faultline/internal/memo"
	"faultline/internal/record"
	"faultline/pipelines/internal/cell"
	"faultline/pipelines/internal/engine"
	"faultline/pipelines/internal/engine/container"
	"faultline/pipelines/internal/inputs"
	"faultline/pipelines/internal/releases"
)

// Shards start hours apart on busy runners, and an image or a package that is published meanwhile would reach only some.
// A failure would then seem to follow the axes by which the cells were packed. So a plan chooses for all of them. It
// needs no engine, and downloads no image and no package. What it cannot look up is left to each shard.

const (
	// pinTimeout keeps a large matrix or a slow mirror from costing a night its plan.
	pinTimeout    = 5 * time.Minute
	lookUpTimeout = 20 * time.Second
)

// PinForShards holds the jobs to the image digests and the conda packages of this moment, where they are not held already.
// Of the options, it reads Refresh and Events.
func (p *Project) PinForShards(ctx context.Context, jobs []Job, h *history.History, o Options) {
	ctx, cancel := context.WithTimeoutCause(ctx, pinTimeout, fmt.Errorf("the plan's %v for this are spent", pinTimeout))
	defer cancel()
	r := p.newRunner(o)
	r.pinImages(ctx, jobs)
	r.pinToolchains(ctx, jobs, h)
}

// runnableSpec returns nil for a job that will report its own mistake.
func (j Job) runnableSpec() *matrix.Spec {
	spec, err := j.Cell.Spec()
	if err != nil || j.Cell.Unresolved() != nil {
		return nil
	}
	return spec
}

// pinnedEnv returns a copy of what the job is held to, since jobs may share it.
func (j Job) pinnedEnv() *record.Env { return new(*cmp.Or(j.Pins.Env, &record.Env{})) }

func (r *Runner) pinImages(ctx context.Context, jobs []Job) {
	var digests memo.Map[string, string]
	digestOf := func(ref string) string {
		digest, _ := digests.Do(ref, func() (string, error) { return r.lookUpImage(ctx, ref), nil })
		return digest
	}
	var group errgroup.Group
	group.SetLimit(16)
	for i := range jobs {
		spec := jobs[i].runnableSpec()
		group.Go(func() error {
			switch {
			case spec == nil:
			case spec.Dockerfile != "":
				image := cell.ImageOf(spec)
				image.Context, image.Dockerfile = filepath.Split(inputs.Dockerfile(r.File, spec))
				jobs[i].pinParents(image.Parents(), digestOf)
			case spec.Image != "":
				jobs[i].pinImage(spec.Image, digestOf)
			}
			return nil
		})
	}
	_ = group.Wait()
}

func (j *Job) pinImage(ref string, digestOf func(string) string) {
	env := j.pinnedEnv()
	if env.Image == ref && env.Digest != "" {
		return
	}
	if digest := digestOf(ref); digest != "" {
		env.Image = ref
		env.Digest = digest
		env.Built = nil
		j.Pins.Env = env
	}
}

func (j *Job) pinParents(parents []engine.Image, digestOf func(string) string) {
	env := j.pinnedEnv()
	built := env.Build()
	from := map[string]string{}
	maps.Copy(from, built.From)
	for _, parent := range parents {
		if from[parent.Ref] != "" {
			continue
		}
		if digest := digestOf(parent.Ref); digest != "" {
			from[parent.Ref] = digest
		}
	}
	if len(from) > len(built.From) {
		built.From = from
		env.Built = &built
		j.Pins.Env = env
	}
}

// lookUpImage returns "" for an image that needs no digest, or has none.
func (r *Runner) lookUpImage(ctx context.Context, ref string) string {
	isFixed := strings.Contains(ref, "sha256:")
	if isFixed || strings.HasPrefix(ref, "localhost/") || container.IsLocalOnly(ctx, r.Environ, ref) {
		return ""
	}
	ctx, cancel := context.WithTimeoutCause(ctx, lookUpTimeout, errors.New("the registry did not answer in time"))
	defer cancel()
	digest, err := releases.ImageDigest(ctx, ref)
	if err != nil {
		r.machine.Note("each shard looks up the image %s for itself, since the plan cannot: %v", ref, cmp.Or(context.Cause(ctx), err))
	}
	return digest
}

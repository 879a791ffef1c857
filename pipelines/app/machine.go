package app

import (
	"context"

	"faultline/internal/matrix"
	"faultline/pipelines"
)

// Machine says what cells may use, and how strictly they are judged. A nil field takes the profile's setting.
type Machine struct {
	Jobs   int    // cells at once; 0 goes by the number of processors
	GPUs   string // declared devices; "" asks nvidia-smi
	Pull   bool   // ask the registry for an image's tag even if the image is here
	AnyOS  *bool  // let the host engine run the cells of other systems
	Strict *bool  // a cell that cannot run here is an error, and a flaky one fails the run
	// Refresh pulls images, and runs Dockerfiles and setup steps again, each once.
	Refresh *bool
	// Carry is a folder with archives of downloads and toolchains, which a run with a CarryLimit has left.
	Carry string
}

func (m Machine) options(engine string, profile *matrix.Profile) pipelines.Options {
	return pipelines.Options{
		Engine:  engine,
		Jobs:    m.Jobs,
		GPUs:    m.GPUs,
		Carry:   m.Carry,
		Pull:    m.Pull,
		AnyOS:   valueOr(m.AnyOS, profile.AnyOS),
		Strict:  valueOr(m.Strict, profile.Strict),
		Refresh: valueOr(m.Refresh, profile.Refresh),
	}
}

// noProfile stands in where a profile has no say in how cells run.
var noProfile = &matrix.Profile{}

func valueOr[T any](given *T, fallback T) T {
	if given != nil {
		return *given
	}
	return fallback
}

// openRunner chooses an engine for the cells. closeRunner must follow.
func (p *Project) openRunner(ctx context.Context, cells []matrix.Cell, o pipelines.Options) (*pipelines.Runner, error) {
	if o.Jobs < 0 || o.Retries < 0 {
		return nil, pipelines.InputErrorf("--jobs and --retries cannot be negative")
	}
	o.Dagger = p.config.Dagger
	o.Events = p.config.Events
	return p.pipeline.Open(ctx, cells, o)
}

func (p *Project) closeRunner(runner *pipelines.Runner) {
	if err := runner.Close(); err != nil {
		p.say("cannot clean up, which the next run will try again: %v", err)
	}
}

// removeReplaced keeps a refresh every night from filling the disk. The runner must be closed.
func (p *Project) removeReplaced(ctx context.Context) {
	if err := pipelines.RemoveReplaced(ctx, p.pipeline.State); err != nil {
		p.say("cannot remove all the setup steps that were refreshed: %v", err)
	}
}

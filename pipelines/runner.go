// Package pipelines resolves floating values, chooses an engine, and schedules cells. It formats nothing; it
// emits events and returns records. Package app puts these parts together, and is where most programs start.
package pipelines

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"runtime"
	"slices"
	"time"

	"golang.org/x/sync/semaphore"

	"faultline/internal/credentials"
	"faultline/internal/environ"
	"faultline/internal/matrix"
	"faultline/internal/redact"
	"faultline/internal/state"
	"faultline/pipelines/internal/cell"
	"faultline/pipelines/internal/engine/container"
	"faultline/pipelines/internal/engine/host"
)

// Options say how cells are run:
//
//	Engine      one of EngineNames; "" is auto
//	Prefer      the engine that auto tries first
//	GPUs        declared devices; "" asks nvidia-smi
//	Jobs        cells at once; 0 goes by the number of processors
//	Retries     of a cell that failed
//	Shell       the engine must be able to open one
//	Export      a folder to which builds are written, and Import one from which they are taken
//	Dagger      a connection that the caller owns
//	Events      is told what happens
//
// Strict, AnyOS, BuildOnly, Pull, Refresh, Carry and RequireSecrets are the flags of those names.
type Options cell.Options

// InputError is a mistake of the user's, and not a fault of the machine's.
type InputError struct{ error }

func (e InputError) Unwrap() error { return e.error }

// InputErrorf is fmt.Errorf for a mistake of the user's.
func InputErrorf(format string, args ...any) error { return InputError{fmt.Errorf(format, args...)} }

// Runner runs cells in the engine that it chose.
type Runner struct {
	Options
	*Project
	// EngineName and EngineReason say which engine that is, and why.
	EngineName, EngineReason string

	machine *cell.Machine
}

// Open chooses an engine for the cells, and cleans up after killed runs. Close must follow.
func (p *Project) Open(ctx context.Context, cells []matrix.Cell, o Options) (*Runner, error) {
	r := p.newRunner(o)
	needs, err := r.survey(cells)
	if err != nil {
		return nil, err
	}
	if r.machine.Session, err = p.State.Begin(ctx); err != nil {
		return nil, err
	}
	if err := sweep(ctx, p.State, p.Environ); err != nil {
		r.machine.Note("cannot remove all that a killed run left: %v", err)
	}
	if err := r.choose(ctx, needs); err != nil {
		return nil, errors.Join(err, r.Close())
	}
	r.machine.Note("engine: %s (%s)", r.EngineName, r.EngineReason)
	return r, nil
}

// newRunner returns a runner that has no session and no engine yet.
func (p *Project) newRunner(o Options) *Runner {
	if o.Jobs == 0 {
		o.Jobs = max(2, runtime.NumCPU()/2) // a compiler or a Spark job uses more than one core
	}
	r := &Runner{Options: o, Project: p}
	r.machine = &cell.Machine{
		Options: (*cell.Options)(&r.Options),
		File:    p.File,
		State:   p.State,
		Env:     p.Environ,
		Work:    p.workTree(),
		Inputs:  p.inputReader(o.Export, o.Import, o.Carry),
		Secrets: secretsOf(p.File, p.Environ),
		Slots:   semaphore.NewWeighted(int64(o.Jobs)),
	}
	return r
}

// installerSetting matches the variables that may have a registry's URL.
var installerSetting = regexp.MustCompile(`^(PIP|UV|CONDA|MAMBA|MAVEN|COURSIER)_`)

// secretsOf returns what is masked in all output.
func secretsOf(file *matrix.File, env environ.Env) redact.Secrets {
	// Scripts do not get these, but may find them.
	values := []string{env.Get("GITHUB_TOKEN"), env.Get("GH_TOKEN")}
	for _, entry := range env.Without(func(name string) bool { return !installerSetting.MatchString(name) }) {
		values = append(values, redact.InURLs(entry)...)
	}
	given, _ := credentials.Read(env) // the program has reported any mistake
	values = append(values, given.Values()...)
	// A short one is a placeholder, whose mask would garble logs.
	values = slices.DeleteFunc(values, func(value string) bool { return len(value) < 8 })
	for _, name := range file.Secrets() {
		values = append(values, env.Get(name))
	}
	return redact.New(values...)
}

// sweep removes the processes and containers of runs that were killed.
func sweep(ctx context.Context, dir state.Dir, env environ.Env) error {
	// A busy engine is waited for, since a container that is left may hold a GPU.
	ctx, cancel := context.WithTimeout(ctx, time.Minute)
	defer cancel()
	return dir.Sweep(func(dead *state.Session) error {
		host.Sweep(dead)
		return container.Sweep(ctx, dead, env)
	})
}

// Machine returns what the runner's cells share. It is for Faultline's own packages.
func (r *Runner) Machine() *cell.Machine { return r.machine }

// Source returns what a run of the cell would record as Env.Source, without running it. The files are those
// of a commit of the project, or of the work tree if commit is "".
func (r *Runner) Source(ctx context.Context, cell matrix.Cell, commit string) (string, error) {
	spec, err := cell.Spec()
	if err != nil {
		return "", InputError{err}
	}
	return r.machine.SourceHash(ctx, cell, spec, commit)
}

// Close ends every process and container of the run, and removes its scratch files.
func (r *Runner) Close() error {
	m := r.machine
	var errs []error
	if m.Main != nil {
		errs = append(errs, m.Main.Engine.Close())
	}
	if m.Local != nil && m.Local != m.Main {
		errs = append(errs, m.Local.Engine.Close())
	}
	return errors.Join(append(errs, m.Session.End())...)
}

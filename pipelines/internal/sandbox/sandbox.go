// Package sandbox is all that steps need and that is the same in every engine: the program around a
// script, time-outs, cache keys, conda toolchains and redaction.
package sandbox

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"strconv"
	"time"

	"faultline/internal/environ"
	"faultline/internal/matrix"
	"faultline/internal/memo"
	"faultline/internal/redact"
	"faultline/internal/shell"
	"faultline/internal/state"
	"faultline/pipelines/internal/engine"
	"faultline/pipelines/internal/gpu"
	"faultline/pipelines/internal/resolved"
	"faultline/pipelines/internal/resolved/conda"
	"faultline/pipelines/internal/resolved/manager"
	"faultline/pipelines/internal/tree"
)

// The folders of a snapshot's tree.
const (
	WorkDir    = "work"    // the project's files
	PrivateDir = "private" // what goes with a cell from step to step, beside them
	SourcesDir = "src"     // a folder for each axis whose value is a commit
)

// slack is how long after a step's time-out its engine counts as hung. It allows for moving files.
const slack = 10 * time.Minute

// KeepVariable bounds the nightly builds that steps keep in the engine's cache.
const KeepVariable = "FAULTLINE_KEEP_MB"

// Sandbox runs scripts in one engine.
type Sandbox struct {
	Engine   engine.Engine
	State    state.Dir
	Env      environ.Env
	Scratch  string // a folder of the session
	Channels []string
	Secrets  redact.Secrets
	Refresh  bool // pull each image and conda index, and run each Dockerfile and setup step, once more
	Carrier  *Carrier

	generations memo.Map[string, string]
	bases       memo.Map[string, *engine.Base]
	setups      memo.Map[string, *Layer]
	solved      memo.Map[string, *solvedToolchain]
	described   memo.Map[string, []conda.Package]
	installed   memo.Map[string, bool]
	micromamba  memo.Map[string, *tree.Set]
	inImage     memo.Map[string, []manager.Found]
}

// Layer is a snapshot, with a key that covers all that went into it.
type Layer struct {
	engine.Snapshot
	Key string
	Ran time.Time // of a setup step that an earlier run has left in the cache

	family string // of a cached setup step; see Family
}

// Job is one script with its surroundings.
type Job struct {
	Script    string
	Shell     []string
	Dir       string // below WorkDir
	Env       []matrix.Pair
	Sources   []string // the axes that have a folder in SourcesDir
	Toolchain *Toolchain
	Caches    []matrix.Cache
	Secrets   []string
	Timeout   time.Duration
	Records   Records
	Tests     []string // the only tests to run; nil runs all
	Packages  resolved.Watch
	Installs  []Install

	Files    []*tree.Set
	Devices  []gpu.Device
	Memory   int64
	Shm      int64
	Last     bool
	Log      io.Writer
	Terminal *engine.Terminal // opens a shell in place of Script
	Collect  func(Outcome, engine.Fetch) error
}

// Install is a script that puts a commit in a package's place. If it fails, the step cannot be tested.
type Install struct {
	Source string // the commit's folder in the tree
	Script string
	After  bool // it follows the step's own script
}

// Records are commands whose output is noted.
type Records struct {
	Commands []matrix.Pair
	When     When
}

// When is the moment at which Records run.
type When int

// The moments.
const (
	Before When = iota
	After
	AfterFailure
)

// Outcome is how a script ended.
type Outcome struct {
	Code     int
	TimedOut bool
	Cached   bool
	OS       string
	Records  map[string]string
	Noted    bool          // this or an earlier step has left notes on packages
	CPU      time.Duration // user and system time
}

// OK reports whether the script succeeded.
func (o Outcome) OK() bool { return o.Code == 0 && !o.TimedOut }

// Failure is the error of an image build or a toolchain whose log says why it could not be had.
type Failure struct{ Outcome }

func (f *Failure) Error() string { return "exit status " + strconv.Itoa(f.Code) }

// Base returns an image. A tag is looked up once a run, so every cell gets the same image.
func (s *Sandbox) Base(ctx context.Context, image engine.Image, timeout time.Duration, log io.Writer) (*engine.Base, error) {
	return s.bases.Do(fmt.Sprintf("%#v", image), func() (*engine.Base, error) {
		// A cell's time-out is for its scripts, and may be far less than a large image takes.
		timeout = max(timeout, matrix.DefaultTimeout)
		ctx, cancel := context.WithTimeoutCause(ctx, timeout, fmt.Errorf("the image was not ready after %v", timeout))
		defer cancel()
		masked := s.Secrets.Writer(log)
		get := s.build
		if image.Dockerfile == "" {
			get = s.Engine.Base
			image.Refresh = s.Refresh && !image.Pull
		}
		base, err := get(ctx, image, masked)
		if err = errors.Join(err, masked.Close()); base == nil && err == nil {
			err = &Failure{Outcome{Code: 1}}
		}
		return base, err
	})
}

// Setup runs a setup step, unless this run has or, without Refresh, an earlier one. Inputs is a hash of the step's own.
// If the script fails there is no layer, and the next cell that needs one tries again.
func (s *Sandbox) Setup(ctx context.Context, on *Layer, job Job, inputs string) (*Layer, Outcome, error) {
	family := Hash(cmp.Or(on.family, on.Key), inputs, job.Toolchain.key(), job.Packages.Key())
	outcome := Outcome{Cached: true}
	layer, err := s.setups.Do(on.Key+family, func() (*Layer, error) {
		unlock, err := s.State.Lock(ctx, "setup-"+family)
		if err != nil {
			return nil, err
		}
		defer unlock()
		generation, err := s.generation(family)
		if err != nil {
			return nil, err
		}
		// Dagger's cache goes by the program too, so all runs with one key must have the same.
		job.Packages.Refresh = generation != ""
		var layer *Layer
		layer, outcome, err = s.apply(ctx, on, job, setupKey(on, family, generation))
		if layer == nil && err == nil {
			err = &Failure{outcome}
		}
		return layer, err
	})
	if failure := new(Failure); errors.As(err, &failure) {
		err = nil
	}
	return layer, outcome, err
}

// Build runs a script whose result is the cell's own. The caller releases the layer.
func (s *Sandbox) Build(ctx context.Context, on *Layer, job Job) (*Layer, Outcome, error) {
	return s.apply(ctx, on, job, "")
}

func (s *Sandbox) apply(ctx context.Context, on *Layer, job Job, key string) (layer *Layer, outcome Outcome, err error) {
	outcome, err = s.run(ctx, job, func(ctx context.Context, step engine.Step) (engine.Result, error) {
		step.Key = key
		snapshot, result, err := s.Engine.Apply(ctx, on.Snapshot, step)
		if snapshot != nil {
			layer = &Layer{Snapshot: snapshot, Key: key, Ran: result.Ran, family: Family(key)}
		}
		return result, err
	})
	return layer, outcome, err
}

// Test runs a script and throws its changes away.
func (s *Sandbox) Test(ctx context.Context, on *Layer, job Job) (Outcome, error) {
	return s.run(ctx, job, func(ctx context.Context, step engine.Step) (engine.Result, error) {
		return s.Engine.Exec(ctx, on.Snapshot, step)
	})
}

func (s *Sandbox) run(ctx context.Context, job Job, in func(context.Context, engine.Step) (engine.Result, error)) (Outcome, error) {
	log := s.Secrets.Writer(job.Log)
	step := engine.Step{
		Files: job.Files, Devices: job.Devices, Memory: job.Memory, Shm: job.Shm, Last: job.Last, Log: log, Terminal: job.Terminal,
	}
	step.Program, step.Inputs = job.program(s.Engine.Traits().Images)
	if size := s.Env.Get(KeepVariable); size != "" { // a container inherits no variable
		step.Program = "export " + KeepVariable + "=" + shell.Quote(size) + "\n" + step.Program
	}
	for _, name := range job.Secrets {
		if s.Env.Get(name) != "" {
			step.Secrets = append(step.Secrets, name)
		}
	}
	if job.Collect != nil {
		step.Collect = func(result engine.Result, fetch engine.Fetch) error {
			if err := log.Close(); err != nil {
				return err
			}
			return job.Collect(s.outcome(job, result), fetch)
		}
	}
	if job.Terminal == nil {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeoutCause(ctx, job.Timeout+slack, errors.New("the engine did not end the step at its time-out"))
		defer cancel()
	}
	result, err := in(ctx, step)
	if errors.Is(err, engine.ErrLost) { // so that the cell's next attempt starts from its image
		s.bases.Clear()
		s.setups.Clear()
		s.installed.Clear()
	}
	if err = errors.Join(err, log.Close()); err != nil && job.Toolchain != nil {
		s.installed.Forget(job.Toolchain.Key) // it may be what broke
	}
	return s.outcome(job, result), err
}

// Hash returns a short key for its arguments.
func Hash(parts ...any) string {
	sum := sha256.Sum256(fmt.Appendf(nil, "%q", parts))
	return hex.EncodeToString(sum[:12])
}

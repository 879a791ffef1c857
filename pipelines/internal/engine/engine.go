// Package engine defines where steps run. An engine knows images, snapshots and processes; cache keys,
// time-outs, toolchains, redaction and GPU leases are written once, above it.
//
// A snapshot is an immutable root file system with a tree of the cell's files. An engine runs a step's
// Program with sh, after setting four shell variables to folders:
//
//	fl_tree         the snapshot's tree
//	fl_io           the step's Inputs, and out/, where the program leaves its status
//	fl_cache        shared by all steps, and kept between runs
//	fl_hostconfig   the host's certificates and settings
//
// A Go error means that the infrastructure failed. A script's failure is a Result.
package engine

import (
	"context"
	"io"
	"os"
	"time"

	"faultline/pipelines/internal/gpu"
	"faultline/pipelines/internal/tree"
)

// Engine runs steps. Its methods are safe for concurrent use.
type Engine interface {
	// Base returns an image as a snapshot with an empty tree. A Dockerfile that fails gives a nil Base.
	Base(ctx context.Context, image Image, log io.Writer) (*Base, error)
	// Apply runs a setup or build step, and returns a snapshot only if it succeeded.
	Apply(ctx context.Context, on Snapshot, step Step) (Snapshot, Result, error)
	// Exec runs a test. It is never cached, and its changes are thrown away.
	Exec(ctx context.Context, on Snapshot, step Step) (Result, error)
	// Reach finds out within seconds whether Base can get the image.
	Reach(ctx context.Context, image Image) error
	// Traits says what the engine can do.
	Traits() Traits
	// Close ends whatever still runs.
	Close() error
}

// Daemon is an Engine whose steps all fail at once while it restarts.
type Daemon interface {
	// AwaitRestart returns when the engine answers, or is given up.
	AwaitRestart(ctx context.Context)
}

// Traits are what differs between engines.
type Traits struct {
	Name     string
	Version  string // "" if it does not matter
	Images   bool   // it has any
	Remote   bool   // it may run on another machine, whose devices must be declared
	Memory   bool   // it enforces Step.Memory
	Terminal bool   // it takes Step.Terminal
	NoGPU    string // why it cannot pass devices, if it cannot
}

// Snapshot is an engine's own handle.
type Snapshot interface {
	// Release frees a snapshot that is not cached.
	Release()
}

// Image is a reference or a Dockerfile.
type Image struct {
	Ref        string
	Context    string // a folder
	Dockerfile string // relative to Context
	Args       map[string]string
	Secrets    []string // names of environment variables
	Platform   string
	Pull       bool   // ask the registry even if the image is here
	Refresh    bool   // as Pull for a Ref, but the image that is here will do if that fails
	Origin     string // where the Dockerfile is in the project, which names it from run to run
	Generation string // of a Dockerfile: no layer of another generation is taken from a cache
	// From holds some of a Dockerfile's Parents at a digest, by their Ref. PinnedDockerfile writes them in.
	From map[string]string
	// Parent says that a Dockerfile is built on this Ref. Base must give the image that the builder would take, or fail.
	Parent bool
}

// Base is an image that is ready to run.
type Base struct {
	Snapshot
	Key    string // changes when the image does
	Digest string // a Ref that gives exactly this image. Of a Dockerfile, it holds only on this machine, and may be ""
	// Contents is a hash of a Dockerfile's image: of its settings, and of its files without their times and without those
	// that are Volatile. It is the same on every machine whose build got the same things, and then serves as the Key.
	Contents string
	Env      []string // the image's variables, as NAME=VALUE
	// Built is when a Dockerfile's image was built, if it is known to come from a cache.
	Built time.Time
	// NotPulled says why Refresh left an image as it was.
	NotPulled []error
}

// Step is one run of a program.
type Step struct {
	// Key names Apply's result for later runs; without it, the step always runs. The caller sees to it
	// that no two steps with one Key run at once.
	Key     string
	Files   []*tree.Set // added to the tree first
	Program string
	Inputs  map[string]string
	Secrets []string // environment variables that the step gets, and nothing stores
	Devices []gpu.Device
	Memory  int64
	Shm     int64
	// Last promises that the snapshot is not used again, so Exec need not preserve it.
	Last     bool
	Log      io.Writer
	Terminal *Terminal
	// Collect is called after the program has ended, with a way to read the tree as it left it.
	Collect func(Result, Fetch) error
}

// Fetch returns a local folder that has at least the files of the tree that the globs match.
type Fetch func(globs ...string) (string, error)

// Terminal connects a step to the user.
type Terminal struct {
	In       *os.File
	Out, Err io.Writer
}

// Result is what a program left in out/.
type Result struct {
	Out    map[string]string
	Cached bool
	Ran    time.Time // when a Cached step ran
}

// Succeeded reports whether the program's script exited 0.
func (r Result) Succeeded() bool { return r.Out[StatusFile] == "0" }

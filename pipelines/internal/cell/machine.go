// Package cell takes one cell through its stages, which are the same in a run, a bisect and a reproduction:
//
//	image → setup steps → toolchain → build → GPU lease → test → triage
//
// A Machine is what the cells of one process share. A Trial is one cell on its way, and a Prober makes the
// trials of a bisect.
package cell

import (
	"fmt"
	"sync"

	"dagger.io/dagger"
	"golang.org/x/sync/semaphore"

	"faultline/internal/environ"
	"faultline/internal/matrix"
	"faultline/internal/memo"
	"faultline/internal/record"
	"faultline/internal/redact"
	"faultline/internal/state"
	"faultline/pipelines/internal/git"
	"faultline/pipelines/internal/gpu"
	"faultline/pipelines/internal/inputs"
	"faultline/pipelines/internal/sandbox"
)

// Options say how cells are run.
type Options struct {
	Engine    string // one of pipelines.EngineNames; "" is auto
	Prefer    string // the engine that auto tries first
	GPUs      string // declared devices; "" asks nvidia-smi
	Jobs      int    // 0 goes by the number of processors
	Retries   int    // of a cell that failed
	Strict    bool
	AnyOS     bool
	BuildOnly bool
	Pull      bool
	Refresh   bool           // take nothing that floats from a cache
	Shell     bool           // the engine must be able to open one
	Export    string         // a folder to which builds are written
	Import    string         // a folder from which they are taken
	Dagger    *dagger.Client // a connection that the caller owns, and closes
	Events    func(record.Event)

	Carry          string // a folder with archives of the engine's cache
	RequireSecrets bool   // a cell whose secret is not set is an error, as under Strict
}

// Machine is where cells run. Once its fields are set, it is safe for concurrent use.
type Machine struct {
	*Options
	File    *matrix.File
	State   state.Dir
	Env     environ.Env
	Work    *git.WorkTree // the project's checkout
	Inputs  *inputs.Reader
	Session *state.Session
	Secrets redact.Secrets

	Main  *sandbox.Sandbox
	Local *sandbox.Sandbox // for examples with no image; nil if the user chose a container engine
	Pool  *gpu.Pool
	NoGPU error               // why the pool is empty
	Slots *semaphore.Weighted // one for each of Jobs

	sources   memo.Map[string, *source]
	revisions memo.Map[string, string] // the commits that holds of submodules name
	localOnly memo.Map[string, bool]   // by an image's name
	noted     sync.Map
	pinsRead  pinCache
}

// Emit sends an event to whoever listens.
func (m *Machine) Emit(e record.Event) {
	if m.Events != nil {
		m.Events(e)
	}
}

// Note says something once.
func (m *Machine) Note(format string, args ...any) {
	text := m.Secrets.String(fmt.Sprintf(format, args...))
	if _, said := m.noted.LoadOrStore(text, true); !said {
		m.Emit(record.Event{Kind: record.EventNote, Text: text})
	}
}

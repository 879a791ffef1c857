package cell

import (
	"context"
	"errors"
	"slices"
	"time"

	"faultline/internal/matrix"
	"faultline/internal/record"
	"faultline/internal/skew"
	"faultline/internal/state"
	"faultline/pipelines/internal/engine"
	"faultline/pipelines/internal/gpu"
	"faultline/pipelines/internal/resolved"
	"faultline/pipelines/internal/sandbox"
	"faultline/pipelines/internal/tree"
)

const (
	// infraRetries is how often a cell is tried again after the infrastructure failed it.
	infraRetries = 2
	infraPause   = 500 * time.Millisecond
)

// Trial is one cell on its way through the stages. It is not safe for concurrent use.
type Trial struct {
	machine *Machine
	cell    matrix.Cell
	pins    Pins
	folder  string // for its log and artifacts, relative to the state folder
	once    bool   // a build is tested only once, so the test may spoil it
	isProbe bool
	ends    Ends // of the probe's bisect
	// recorded are what the ends ran on. Where the probe is not pinned, it prefers their images.
	recorded []*record.Env
	noTests  bool
	tests    []string // the only tests to run; nil runs all
	choice   gpu.Choice
	limits   Limits
	// repeats reports whether a setup step must run although it is cached. It may be nil.
	repeats func(matrix.Step) bool

	spec     *matrix.Spec
	box      *sandbox.Sandbox
	source   *source
	env      record.Env
	ready    *buildState      // what the test starts from; nil until it is built
	unbuilt  *buildState      // what the build starts from
	setups   []*sandbox.Layer // those that are in no cache
	imported string           // the unpacked export
	log      *cellLog
	result   record.Cell
	started  time.Time
	attempts int
	builds   int
	hasSlot  bool
	parts    *skew.Program // what the last step that failed has left, if skew may be why

	seen       resolved.Seen
	submodules []record.Package
	lacks      *lacking // what ended the last attempt before it had its files
	holds      []record.Hold
	ownLimits  []resolved.Limits
	refusal    *resolved.Refusal // that ended the last attempt
	freed      map[string]bool   // the packages that are no longer held as in an earlier run
	loosened   []string          // why, for each time

	requirement  string  // the image's NVIDIA_REQUIRE_CUDA
	buildSeconds float64 // the part of the result's Seconds that came before the test
}

// Limits stop the build or the test before the example's time-out.
type Limits map[record.Stage]time.Duration

// timeout returns how long a step of a stage may take.
func (t *Trial) timeout(stage record.Stage) time.Duration {
	if limit, limited := t.limits[stage]; limited {
		return limit
	}
	return t.spec.Timeout
}

// buildState is what a step starts from.
type buildState struct {
	layer     *sandbox.Layer
	private   bool // the layer is in no cache, so this trial releases it
	toolchain *sandbox.Toolchain
	files     []*tree.Set // not yet in the layer
}

// Prepare returns a trial of the cell, and does no work yet. Its log and artifacts go below folder, which
// is relative to the state folder. Close must follow.
func (m *Machine) Prepare(cell matrix.Cell, pins Pins, folder string) *Trial {
	return &Trial{machine: m, cell: cell, pins: pins, folder: folder}
}

// SkipTests makes each later Test end with the build, as `built`.
func (t *Trial) SkipTests() { t.noTests = true }

// Builds returns how often the cell was built.
func (t *Trial) Builds() int { return t.builds }

// Close throws the build away.
func (t *Trial) Close() {
	if t.ready != nil && t.ready.private {
		t.ready.layer.Release()
	}
	for _, layer := range slices.Backward(t.setups) {
		layer.Release()
	}
	t.setups = nil
	if t.imported != "" {
		_ = state.Remove(t.imported) // or else with the session
	}
	t.ready = nil
	t.imported = ""
}

// Test builds the cell unless it is built, and runs its test. After a fault of the infrastructure it tries
// again from a clean build, and then gives `error`. If ctx ends first, the result has no status.
// It waits for one of the machine's job slots, and applies no allow-failure rule.
func (t *Trial) Test(ctx context.Context) record.Cell {
	defer t.leaveSlot()
	t.result = t.cell.Record()
	t.buildSeconds = 0
	faults := 0
	for {
		end := t.attempt(ctx, t.test)
		if ctx.Err() != nil && end.status != record.Passed {
			return t.interrupted()
		}
		if t.result.Status == record.Error && errors.Is(end.cause, gpu.ErrExhausted) {
			t.result.Reason += "; " + end.reason // the fault says more than its consequence
			return t.result
		}
		if t.loosen(end) {
			t.Close()
			t.attempts-- // or a pass would look like that of a flaky cell
			continue
		}
		t.finish(end)
		if end.status != record.Error || end.final {
			return t.result
		}
		t.Close()
		// A fault that retires a device is not counted, since the devices run out.
		if !end.retired {
			faults++
		}
		if faults > infraRetries {
			return t.result
		}
		t.machine.Note("%s: trying again after a fault of the infrastructure: %s", t.cell, end.reason)
		select {
		case <-time.After(infraPause << max(0, faults-1)):
		case <-ctx.Done():
		}
		if daemon, ok := t.box.Engine.(engine.Daemon); ok {
			daemon.AwaitRestart(ctx)
		}
	}
}

// interrupted returns a result with no status, whose log has what the steps printed until then.
func (t *Trial) interrupted() record.Cell {
	result := t.cell.Record()
	result.Log = t.result.Log
	return result
}

func (t *Trial) finish(end *ending) {
	end.writeTo(&t.result)
	t.result.Attempts = t.attempts
	for _, why := range t.loosened {
		t.warn("%s", why)
	}
	if t.env.Engine != "" {
		t.result.Env = new(t.env)
		t.recordPackages(t.result.Env)
	}
}

// attempt takes the cell through the stages once, with last as the final one.
func (t *Trial) attempt(ctx context.Context, last func(context.Context) error) *ending {
	err := t.runStages(ctx, last)
	end := &ending{status: record.Passed}
	if err != nil && !errors.As(err, &end) {
		return t.machine.fault(err)
	}
	return end
}

func (t *Trial) runStages(ctx context.Context, last func(context.Context) error) error {
	if err := t.admit(); err != nil {
		return err
	}
	if err := t.takeSlot(ctx); err != nil {
		return err
	}
	t.attempts++
	t.started = time.Now()
	t.result.Tests = nil
	t.result.Findings = nil
	t.result.Warnings = nil
	t.refusal = nil
	t.lacks = nil
	err := t.logged(func() error {
		err := t.buildAnd(ctx, last)
		if end, ended := errors.AsType[*ending](err); ended && (end.status == record.Failed || end.status == record.Skipped) {
			t.refusal = t.findRefusal()
		}
		return err
	})
	t.result.Seconds += secondsSince(t.started)
	return err
}

func (t *Trial) buildAnd(ctx context.Context, last func(context.Context) error) error {
	if t.ready == nil {
		err := t.build(ctx)
		t.buildSeconds += secondsSince(t.started)
		if err != nil {
			return err
		}
	}
	return last(ctx)
}

func secondsSince(start time.Time) float64 {
	return time.Since(start).Round(time.Millisecond).Seconds()
}

func (t *Trial) admit() error {
	if t.box != nil {
		return nil
	}
	if err := t.cell.Unresolved(); err != nil {
		return permanent{err}
	}
	spec, err := t.cell.Spec()
	if err != nil {
		return &ending{status: record.Skipped, reason: err.Error()} // a probed value that the example cannot take
	}
	if lack := t.machine.lacksSecret(spec); lack != "" && t.machine.RequireSecrets {
		return permanentf("%s", lack)
	}
	box, refusal := t.machine.admit(t.cell, spec)
	if refusal != "" {
		return t.machine.cannot(record.Skipped, refusal)
	}
	t.spec = spec
	t.box = box
	return nil
}

func (t *Trial) takeSlot(ctx context.Context) error {
	if t.hasSlot {
		return ctx.Err()
	}
	err := t.machine.Slots.Acquire(ctx, 1)
	t.hasSlot = err == nil
	return err
}

func (t *Trial) leaveSlot() {
	if t.hasSlot {
		t.machine.Slots.Release(1)
		t.hasSlot = false
	}
}

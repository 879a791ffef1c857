package cell

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"path"
	"slices"
	"strconv"
	"strings"
	"time"

	"faultline/internal/matrix"
	"faultline/internal/panics"
	"faultline/internal/record"
	"faultline/internal/triage"
	"faultline/pipelines/internal/engine"
	"faultline/pipelines/internal/gpu"
	"faultline/pipelines/internal/inputs"
	"faultline/pipelines/internal/sandbox"
	"faultline/pipelines/internal/tree"
)

// build takes the cell up to where its test starts.
func (t *Trial) build(ctx context.Context) error {
	m := t.machine
	t.env = record.Env{Engine: t.box.Engine.Traits().Name, Commit: cmp.Or(t.pins.Project, m.Work.Head(ctx).Commit)}
	t.env.Runner = m.Env.Get("RUNNER_NAME") // set by GitHub Actions, as are the next two
	t.env.RunnerImage = strings.TrimSpace(m.Env.Get("ImageOS") + " " + m.Env.Get("ImageVersion"))
	err := t.chooseSource(ctx)
	if err != nil {
		return err
	}
	var imported *tree.Set
	if m.Import != "" {
		if imported, err = t.importBuild(ctx); err != nil {
			return err
		}
	}
	base, err := t.image(ctx)
	if err != nil {
		return err
	}
	t.box.UnpackDownloads(ctx, base)
	t.builds++
	if err := t.beginWatch(ctx, base); err != nil {
		return err
	}
	at := &buildState{layer: base}
	for i := range t.spec.Setup {
		if at.layer, err = t.setup(ctx, base, at.layer, i); err != nil {
			return err
		}
	}
	if at.toolchain, err = t.toolchain(ctx, base, cellToolchain, t.spec.Build.Conda); err != nil {
		return err
	}
	if imported != nil {
		at.files = []*tree.Set{imported}
		t.ready = at
		return nil
	}
	if at.files, _, err = t.files(ctx, t.spec.Setup, t.spec.Build); err != nil {
		return err
	}
	t.unbuilt = at
	if t.spec.Build.Script == "" && m.Export == "" {
		t.ready = at
		return nil
	}
	return t.compile(ctx, at)
}

// chooseSource gives the trial the example's files. Env.Source is of those that the project has, whatever is held.
func (t *Trial) chooseSource(ctx context.Context) (err error) {
	t.submodules = nil
	t.source, err = t.machine.source(ctx, t.spec, t.pins.Project)
	switch {
	case errors.Is(err, errUnfetched):
		return t.lackFiles(err)
	case errors.Is(err, errAbsent):
		return &ending{status: record.Skipped, reason: err.Error()}
	case err != nil:
		return err
	}
	t.env.Source = t.source.identity(t.cell)
	return t.holdSource(ctx)
}

func (t *Trial) setup(ctx context.Context, base, on *sandbox.Layer, i int) (_ *sandbox.Layer, err error) {
	step := t.spec.Setup[i]
	number := strconv.Itoa(i + 1)
	toolchain, err := t.toolchain(ctx, base, "setup "+number, step.Conda)
	if err != nil {
		return nil, err
	}
	files, given, err := t.files(ctx, t.spec.Setup[:i], step)
	if err != nil {
		return nil, err
	}
	ctx, end := t.begin(ctx, record.StageSetup, number)
	defer end(&err)
	job, collected := t.job(ctx, step, &buildState{toolchain: toolchain, files: files}, false)
	job.Env = slices.Concat(t.setupCUDA(step), step.Env)
	if err := t.watch(ctx, &job, "setup "+number, false); err != nil {
		return nil, err
	}
	// A cached step cannot follow one that is not, since its key would not say what it started from.
	if len(t.setups) > 0 || t.isProbedIn("setup "+number) || t.repeats != nil && t.repeats(step) {
		layer, outcome, err := t.box.Build(ctx, on, job)
		if layer != nil {
			t.setups = append(t.setups, layer)
		}
		return layer, t.judge(record.StageSetup, outcome, collected, err)
	}
	layer, outcome, err := t.box.Setup(ctx, on, job, t.setupInputs(step, given))
	if outcome.Cached && layer != nil {
		t.noteCached("setup "+number, layer.Ran)
	}
	return layer, t.judge(record.StageSetup, outcome, collected, err)
}

// files returns what the step adds to the tree: the example's files and the commits that the steps before it
// were not given. The first of these comes as own too, whose Hash also says which submodules the others have.
func (t *Trial) files(ctx context.Context, before []matrix.Step, step matrix.Step) (sets []*tree.Set, own inputs.Given, err error) {
	own, err = t.source.portion(before, step)
	if err != nil {
		return nil, own, err
	}
	if own.Set != nil {
		sets = append(sets, own.Set)
	}
	for _, b := range step.Values {
		if !b.Value.IsCommit() || slices.ContainsFunc(before, func(s matrix.Step) bool { return slices.Contains(s.Values, b) }) {
			continue
		}
		files, key, err := t.giveCommit(ctx, commitFiles{
			url:    b.Axis.Git.URL,
			commit: b.Value.Name,
			to:     path.Join(sandbox.SourcesDir, b.Axis.Name),
			step:   t.stepAfter(before),
			ends:   t.ends.commitsOf(b.Axis.Name),
		})
		if err != nil {
			return nil, own, err
		}
		sets = append(sets, files...)
		if key != "" {
			own.Hash = sandbox.Hash(own.Hash, key)
		}
	}
	return sets, own, nil
}

func (t *Trial) compile(ctx context.Context, on *buildState) (err error) {
	ctx, end := t.begin(ctx, record.StageBuild, "")
	defer end(&err)
	noTest := t.spec.Test.Script == ""
	job, collected := t.job(ctx, t.spec.Build, on, noTest)
	if err := t.watch(ctx, &job, string(record.StageBuild), noTest); err != nil {
		return err
	}
	job.Timeout = t.timeout(record.StageBuild)
	job.Records = sandbox.Records{Commands: t.spec.Record, When: sandbox.AfterFailure}
	if noTest || t.machine.BuildOnly || t.lacksGPU() != "" { // no step follows
		job.Records.When = sandbox.After
		collected.keep = true
	}
	collected.export = t.machine.Export != ""
	layer, outcome, err := t.box.Build(ctx, on.layer, job)
	if layer != nil {
		t.ready = &buildState{layer: layer, private: true, toolchain: on.toolchain}
	}
	err = t.judge(record.StageBuild, outcome, collected, err)
	if err != nil || (noTest && !t.machine.Shell) {
		t.Close() // to try such a cell again is to build it again
	}
	return err
}

func (t *Trial) test(ctx context.Context) error {
	switch lack := t.lacksGPU(); {
	case t.spec.Test.Script == "":
		return nil
	case t.machine.BuildOnly, t.noTests:
		return &ending{status: record.Built, reason: "--build-only"}
	case lack != "":
		return t.machine.cannot(record.Built, lack)
	}
	job, collected := t.job(ctx, t.spec.Test, t.ready, true)
	job.Records = sandbox.Records{Commands: t.spec.Record, When: sandbox.Before}
	if err := t.watch(ctx, &job, string(record.StageTest), true); err != nil {
		return err
	}
	job.Last = t.once
	job.Tests = t.tests
	job.Timeout = t.timeout(record.StageTest)
	return t.withDevices(ctx, func(devices []gpu.Device) (err error) {
		ctx, end := t.begin(ctx, record.StageTest, "")
		defer end(&err)
		job.Devices = devices
		outcome, err := t.box.Test(ctx, t.ready.layer, job)
		return t.judge(record.StageTest, outcome, collected, err)
	})
}

// withDevices leases the test's devices. The cell gives up its job slot, so that builds go on meanwhile.
func (t *Trial) withDevices(ctx context.Context, test func([]gpu.Device) error) error {
	if t.spec.GPU == 0 || t.lacksGPU() != "" {
		return test(nil)
	}
	m := t.machine
	t.leaveSlot()
	m.Emit(record.Event{Kind: record.EventStage, Cell: &t.result, Stage: record.StageTest, Text: "waiting for a GPU"})
	asked := time.Now()
	need := t.gpuNeed()
	need.Choice = t.choice
	lease, err := m.Pool.Acquire(ctx, need)
	if err != nil {
		return err
	}
	defer lease.Release()
	leased := time.Now()
	t.started = t.started.Add(leased.Sub(asked)) // waiting is not the cell's own time
	t.env.Driver = lease.Devices[0].Driver
	t.env.Devices = gpu.UUIDs(lease.Devices)
	t.env.GPUs = nil
	for _, d := range lease.Devices {
		t.env.GPUs = append(t.env.GPUs, d.Name)
	}
	err = test(lease.Devices)
	t.result.GPUTime += secondsSince(leased) * float64(len(lease.Devices))
	var end *ending
	if errors.As(err, &end) && len(end.failures) > 0 && triage.FatalGPU(end.failures[0]) {
		m.Pool.Retire(lease.Devices)
		m.Note("%v had a fatal fault, and gets no more tests in this run", gpu.UUIDs(lease.Devices))
		end.status = record.Error
		end.reason = end.failures[0].Cause
		end.retired = true
	}
	return err
}

// job returns a step ready to run, and the collector of what it leaves. The last step of a cell is the one
// whose reports count.
func (t *Trial) job(ctx context.Context, step matrix.Step, on *buildState, last bool) (sandbox.Job, *collector) {
	collected := &collector{trial: t, last: last, keep: last}
	job := sandbox.Job{
		Script:    step.Script,
		Shell:     t.spec.Shell,
		Dir:       t.source.dir,
		Env:       slices.Concat(t.machine.condaCUDA(t.spec), step.Env),
		Toolchain: on.toolchain,
		Caches:    t.spec.Caches,
		Secrets:   t.spec.Secrets,
		Timeout:   t.spec.Timeout,
		Files:     on.files,
		Memory:    t.spec.Memory,
		Shm:       t.spec.Shm,
		Log:       t.log,
		Collect: func(o sandbox.Outcome, fetch engine.Fetch) error {
			// A panic is caught here already, so that the engine still cleans up after the step.
			return panics.Catch(func() error { return collected.collect(ctx, o, fetch) })
		},
	}
	if job.Script == "" {
		job.Shell = []string{"sh"} // a build that is there only to be exported
	}
	for _, b := range step.Values {
		if b.Value.IsCommit() {
			job.Sources = append(job.Sources, b.Axis.Name)
		}
	}
	return job, collected
}

// observe notes what a step saw of the system that it ran on.
func (t *Trial) observe(o sandbox.Outcome) {
	t.env.OS = cmp.Or(o.OS, t.env.OS)
	t.result.CPUTime += o.CPU.Round(time.Millisecond).Seconds()
	if o.Records != nil {
		t.env.Records = maps.Clone(o.Records)
	}
}

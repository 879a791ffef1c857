package pipelines

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"

	"faultline/internal/matrix"
	"faultline/internal/record"
	"faultline/internal/state"
	"faultline/pipelines/internal/cell"
	"faultline/pipelines/internal/engine/host"
	"faultline/pipelines/internal/gpu"
)

// doctor asks a runner's own questions, so that its answers are those that a run would get.
type doctor struct {
	*Runner
	cells   []matrix.Cell // in which every value of the file appears
	specs   []*matrix.Spec
	needs   needs
	found   []gpu.Device
	checkup record.Checkup
}

// Doctor says what this machine can run, and what the file needs that is missing. The file may be nil. All that
// it asks is asked at once, within patience, and it writes nothing to the project.
func Doctor(ctx context.Context, file *matrix.File, patience time.Duration) (checkup *record.Checkup, err error) {
	scratch, err := os.MkdirTemp("", "faultline-doctor-")
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, state.Remove(scratch)) }()
	project := &Project{File: cmp.Or(file, &matrix.File{}), State: state.Dir(scratch)}
	d := &doctor{Runner: project.newRunner(Options{})}
	if d.machine.Session, err = d.State.Begin(ctx); err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, d.machine.Session.End()) }()
	c := &d.checkup
	c.Matrix = d.checkMatrix(file)

	timed, cancel := context.WithTimeoutCause(ctx, patience, fmt.Errorf("no answer in %v", patience))
	defer cancel()
	var group sync.WaitGroup
	group.Go(func() { c.Sources = d.checkSources(timed) })
	group.Go(func() { c.Tools = d.checkTools(timed) })
	group.Go(func() {
		c.GPUs = d.checkGPUs(timed)
		c.Engines = d.checkEngines(timed)
	})
	group.Wait()

	c.Ready = true
	for _, list := range [][]record.Check{c.Engines, c.GPUs, c.Tools, c.Sources, c.Matrix} {
		for i, check := range list {
			list[i].Detail = d.machine.Secrets.String(check.Detail)
			c.Ready = c.Ready && check.Status != record.Missing
		}
	}
	return c, ctx.Err()
}

func healthy(name, detail string) record.Check {
	return record.Check{Name: name, Status: record.Healthy, Detail: detail}
}

// gap splits an error into what is wrong and the advice that follows its last "; ", if it has any.
func gap(name string, needed bool, err error, fix string) record.Check {
	check := record.Check{Name: name, Status: record.Absent, Detail: err.Error(), Fix: fix}
	if m := advice.FindStringSubmatch(check.Detail); m != nil {
		check.Detail = m[1]
		check.Fix = m[2]
	}
	if needed {
		check.Status = record.Missing
	}
	return check
}

var advice = regexp.MustCompile(`(?s)^(.*); ((?:install|start|use|set|run|give|add) .*)$`)

func (d *doctor) checkMatrix(file *matrix.File) []record.Check {
	if file == nil {
		return []record.Check{gap("matrix file", false, errors.New("there is none here"), "write one with `faultline init`, or name it with -f")}
	}
	plan, err := file.Plan(matrix.Selection{Cover: 1})
	if err == nil {
		d.cells = plan.Cells
		d.needs, err = d.survey(d.cells)
	}
	checks := []record.Check{healthy(file.Path, "it is valid; its examples are "+strings.Join(exampleNames(file), ", "))}
	if err != nil {
		checks[0] = gap(file.Path, true, err, "correct the file")
	}
	for _, c := range d.cells {
		if spec, err := c.Spec(); err == nil {
			d.specs = append(d.specs, spec)
		}
	}
	for _, name := range file.Secrets() {
		if os.Getenv(name) == "" {
			checks = append(checks, gap(name, true, errors.New("the secret is not set, so its cells are skipped"), "export "+name))
		} else {
			checks = append(checks, healthy(name, "the secret is set"))
		}
	}
	return checks
}

func exampleNames(file *matrix.File) []string {
	var names []string
	for _, e := range file.Examples {
		names = append(names, e.Name)
	}
	return names
}

// together runs the checks at once, and keeps their order.
func together[T any](items []T, check func(T) record.Check) []record.Check {
	checks := make([]record.Check, len(items))
	var group sync.WaitGroup
	for i, item := range items {
		group.Go(func() { checks[i] = check(item) })
	}
	group.Wait()
	return checks
}

func (d *doctor) checkEngine(ctx context.Context, c candidate) record.Check {
	// A run waits longer than doctor does, and may well use such an engine.
	late := func() record.Check {
		return record.Check{Name: c.name, Status: record.Late, Detail: context.Cause(ctx).Error(), Fix: "it may only be busy; allow more with --timeout"}
	}
	asked := time.Now()
	e, err := d.open(ctx, c, false)
	if err != nil && ctx.Err() != nil {
		return late()
	}
	if err != nil {
		return gap(c.name, false, err, "start it, and check that this user may use it")
	}
	defer e.Close()
	answers := cmp.Or(e.Traits().Version, "it") + " answers"
	_, lack := reach(ctx, e, d.needs, len(d.found) > 0, time.Since(asked))
	if lack != nil && ctx.Err() != nil {
		return late()
	}
	if lack != nil {
		return gap(c.name, true, fmt.Errorf("%s, but %w", answers, lack), "check the image's name and the registry's login, or load the image on this machine")
	}
	if len(d.needs.images) > 0 {
		answers += ", and can get every image"
	}
	if noGPU := e.Traits().NoGPU; noGPU != "" && len(d.found) > 0 {
		return gap(c.name, false, errors.New(answers+", but "+noGPU), "")
	}
	return healthy(c.name, answers)
}

func (d *doctor) checkEngines(ctx context.Context) []record.Check {
	checks := together(engines[:len(engines)-1], func(c candidate) record.Check { return d.checkEngine(ctx, c) })
	with := func(status record.Health) bool {
		return slices.ContainsFunc(checks, func(c record.Check) bool { return c.Status == status })
	}
	// A gap counts only if no other engine makes up for it.
	onHost := healthy(host.Name, host.ThisOS().String())
	covered := true
	for _, c := range d.cells {
		if spec, err := c.Spec(); err == nil && d.machine.HostRefuses(c, spec) != "" {
			covered = with(record.Healthy)
			onHost = gap(host.Name, !covered && !with(record.Missing), fmt.Errorf("it skips some cells of %s: %s", c.Example.Name, d.machine.HostRefuses(c, spec)),
				"use a container engine, or run such cells on this system with --any-os")
			break
		}
	}
	for i := range checks {
		if covered && checks[i].Status == record.Missing {
			checks[i].Status = record.Absent
		}
	}
	return append(checks, onHost)
}

func (d *doctor) checkGPUs(ctx context.Context) []record.Check {
	devices, why, err := d.devices(ctx, true)
	if err != nil {
		return []record.Check{gap("FAULTLINE_GPUS", true, err, "correct the variable, or unset it")}
	}
	d.found = devices
	if len(devices) == 0 {
		if d.needs.gpu {
			why = fmt.Errorf("%w, so tests that need a GPU are only built", why)
		}
		return []record.Check{gap("GPU", d.needs.gpu, why, "install NVIDIA's driver on a machine with a GPU, or declare a remote engine's devices in FAULTLINE_GPUS")}
	}
	var checks []record.Check
	for _, device := range devices {
		checks = append(checks, healthy("GPU "+device.Index, fmt.Sprintf("%s, driver %s, compute capability %s",
			device.Name, cmp.Or(device.Driver, "unknown"), cmp.Or(device.Capability, "unknown"))))
	}
	for _, spec := range d.specs {
		check := record.Check{Name: "GPU", Status: record.Missing, Fix: "upgrade the driver, or send those cells to a newer machine with `runs-on`"}
		pool := gpu.NewPool(devices, nil)
		need := cell.GPUNeed(spec)
		check.Detail = pool.Unfit(need)
		need.ImagePending = spec.Image != "" || spec.Dockerfile != ""
		if check.Detail != "" && pool.Unfit(need) == "" {
			check.Status = record.Absent // only a run gets the image, so only a run can tell
			check.Detail += ", unless the image's NVIDIA_REQUIRE_CUDA accepts this one"
		}
		if spec.GPU > len(devices) {
			check.Detail = fmt.Sprintf("a test needs %d GPUs, and this machine has %d", spec.GPU, len(devices))
			check.Fix = "send its cells to a larger machine with `runs-on`"
		}
		if spec.GPU > 0 && check.Detail != "" && !slices.Contains(checks, check) {
			checks = append(checks, check)
		}
	}
	return checks
}

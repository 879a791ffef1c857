package pipelines

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"faultline/internal/matrix"
	"faultline/pipelines/internal/cell"
	"faultline/pipelines/internal/engine"
	"faultline/pipelines/internal/engine/container"
	"faultline/pipelines/internal/engine/dagger"
	"faultline/pipelines/internal/engine/host"
	"faultline/pipelines/internal/gpu"
	"faultline/pipelines/internal/hostconfig"
	"faultline/pipelines/internal/inputs"
	"faultline/pipelines/internal/sandbox"
)

type candidate struct {
	name string
	open func(context.Context, engine.Config) (engine.Engine, error)
}

// engines are in the order in which auto tries them. The host comes last.
var engines = []candidate{
	{dagger.Name, dagger.Open},
	{container.Docker, container.Opener(container.Docker)},
	{container.Podman, container.Opener(container.Podman)},
	{host.Name, host.Open},
}

const (
	reachTimeout = 8 * time.Second
	// lateAfter is when the user is told why nothing happens.
	lateAfter = 10 * time.Second
)

// wholeNumber has no leading zero, which a shell would read as octal.
var wholeNumber = regexp.MustCompile(`^(0|[1-9]\d{0,9})$`)

// EngineNames lists what --engine takes.
func EngineNames() []string {
	names := []string{"auto"}
	for _, e := range engines {
		names = append(names, e.name)
	}
	return names
}

// needs is what the cells ask of an engine.
type needs struct {
	images []*wanted
	onHost int // of the cells that have an image, how many the host would run
	gpu    bool
}

type wanted struct {
	image engine.Image
	cells int
}

func (r *Runner) survey(cells []matrix.Cell) (needs, error) {
	var n needs
	images := map[string]*wanted{}
	checked := map[string]bool{}
	for _, c := range cells {
		if c.Unresolved() != nil {
			continue
		}
		spec, err := c.Spec()
		if err != nil {
			return n, InputError{err}
		}
		if key := fmt.Sprint(spec.Dir, spec.Files, spec.Dockerfile); !checked[key] {
			if err := r.machine.CheckPaths(c, spec); err != nil {
				return n, InputError{err}
			}
			checked[key] = true
		}
		n.gpu = n.gpu || (spec.GPU > 0 && !r.BuildOnly)
		if spec.Image == "" && spec.Dockerfile == "" {
			continue
		}
		image := cell.ImageOf(spec)
		if spec.Dockerfile != "" {
			image.Context, image.Dockerfile = filepath.Split(inputs.Dockerfile(r.File, spec))
		}
		key := fmt.Sprint(image)
		if images[key] == nil {
			images[key] = &wanted{image: image}
			n.images = append(n.images, images[key])
		}
		images[key].cells++
		if r.machine.HostRefuses(c, spec) == "" {
			n.onHost++
		}
	}
	return n, nil
}

func (r *Runner) open(ctx context.Context, c candidate, chosen bool) (engine.Engine, error) {
	session := r.machine.Session
	late := time.AfterFunc(lateAfter, func() { r.machine.Note("waiting for %s, which has not answered yet", c.name) })
	defer late.Stop()
	e, err := c.open(ctx, engine.Config{
		State:   r.State,
		Session: session,
		Env:     r.Environ,
		Dagger:  r.Dagger,
		Hidden:  r.File.Secrets(),
		Chosen:  chosen,
		HostConfig: sync.OnceValues(func() (string, error) {
			path := filepath.Join(session.Dir, "hostconfig-"+c.name)
			return path, hostconfig.Write(path, r.Environ, c.name != host.Name)
		}),
	})
	if err == nil && r.Shell && !e.Traits().Terminal {
		return nil, errors.Join(errors.New("it cannot open a shell; use docker, podman or host"), e.Close())
	}
	return e, err
}

// use makes an engine the one that runs the cells.
func (r *Runner) use(e engine.Engine, name string) {
	m := r.machine
	m.Main = &sandbox.Sandbox{
		Engine:   e,
		State:    m.State,
		Env:      m.Env,
		Scratch:  m.Session.Dir,
		Channels: m.File.Channels,
		Secrets:  m.Secrets,
		Refresh:  m.Refresh,
	}
	if r.Carry != "" {
		m.Main.Carrier = &sandbox.Carrier{Dir: r.Carry, Note: m.Note}
	}
	r.EngineName = name
}

// choose gives the runner its engine and its devices.
func (r *Runner) choose(ctx context.Context, n needs) error {
	if !slices.Contains(EngineNames(), cmp.Or(r.Engine, "auto")) {
		return InputErrorf("unknown engine %q; choose from %s", r.Engine, strings.Join(EngineNames(), ", "))
	}
	if size := r.machine.Env.Get(sandbox.KeepVariable); size != "" && !wholeNumber.MatchString(size) {
		return InputErrorf("%s is a whole number of MiB, such as 4096, not %q", sandbox.KeepVariable, size)
	}
	devices, why, err := r.devices(ctx, n.gpu)
	if err != nil {
		return err
	}
	if i := slices.IndexFunc(engines, func(c candidate) bool { return c.name == r.Engine }); i >= 0 {
		e, err := r.open(ctx, engines[i], true)
		if err != nil {
			return fmt.Errorf("cannot use %s: %w", r.Engine, err)
		}
		r.use(e, r.Engine)
		r.EngineReason = "as asked"
	} else if err := r.chooseAuto(ctx, n, len(devices) > 0); err != nil {
		return err
	}
	if r.machine.Main.Engine.Traits().Remote && r.GPUs == "" {
		devices = nil
		why = errors.New("the engine is on another machine; declare its devices with --gpus")
	}
	r.machine.Pool = gpu.NewPool(devices, r.Environ)
	r.machine.NoGPU = why
	return nil
}

// chooseAuto opens the first engine that can run every cell. If none can, it takes the one that runs the
// most, so that one missing image does not cost a whole night.
func (r *Runner) chooseAuto(ctx context.Context, n needs, haveGPU bool) error {
	m := r.machine
	onHost, err := r.open(ctx, engines[len(engines)-1], false)
	if err != nil {
		return err
	}
	r.use(onHost, host.Name)
	m.Local = m.Main
	if len(n.images) == 0 {
		r.EngineReason = "no example names an image"
		return nil
	}
	if r.Prefer == host.Name && n.onHost > 0 {
		r.EngineReason = "as recorded"
		return nil
	}
	order := slices.Clone(engines[:len(engines)-1])
	if i := slices.IndexFunc(order, func(c candidate) bool { return c.name == r.Prefer }); i > 0 {
		order[0], order[i] = order[i], order[0]
	}
	var reasons []string
	most := n.onHost
	for _, c := range order {
		asked := time.Now()
		e, err := r.open(ctx, c, false)
		if err != nil {
			reason, _, _ := strings.Cut(err.Error(), "; ") // `doctor` has the advice
			reasons = append(reasons, c.name+": "+reason)
			continue
		}
		runs, lack := reach(ctx, e, n, haveGPU, time.Since(asked))
		if lack != nil {
			reasons = append(reasons, c.name+": "+lack.Error())
		}
		if lack != nil && runs <= most {
			_ = e.Close()
			continue
		}
		if m.Main != m.Local {
			_ = m.Main.Engine.Close()
		}
		r.use(e, c.name)
		most = runs
		if lack == nil {
			reasons = append([]string{"it can run every cell"}, reasons...)
			break
		}
	}
	r.EngineReason = m.Secrets.String(strings.Join(reasons, "; "))
	return ctx.Err()
}

// reach counts the cells that the engine can run, and says what keeps it from the rest. An engine that was slow to
// open is busy, and gets more time.
func reach(ctx context.Context, e engine.Engine, n needs, haveGPU bool, openTook time.Duration) (runs int, lack error) {
	if reason := e.Traits().NoGPU; n.gpu && haveGPU && reason != "" {
		return 0, errors.New(reason)
	}
	patience := reachTimeout + time.Duration(len(n.images))*time.Second/4 + 4*openTook
	ctx, cancel := context.WithTimeoutCause(ctx, patience, errors.New("the registry did not answer in time"))
	defer cancel()
	errs := make([]error, len(n.images))
	var group errgroup.Group
	group.SetLimit(16)
	for i, w := range n.images {
		group.Go(func() error {
			errs[i] = e.Reach(ctx, w.image)
			return nil
		})
	}
	_ = group.Wait()
	for i, w := range n.images {
		if errs[i] == nil {
			runs += w.cells
		}
	}
	return runs, cmp.Or(errs...)
}

// devices returns the declared or the discovered devices, or why there are none.
func (r *Runner) devices(ctx context.Context, needed bool) (devices []gpu.Device, why, err error) {
	r.GPUs = cmp.Or(r.GPUs, r.machine.Env.Get("FAULTLINE_GPUS"))
	if r.GPUs != "" {
		if devices, err = gpu.Declared(r.GPUs); err != nil {
			return nil, nil, InputError{err}
		}
		return devices, errors.New("none is declared"), nil
	}
	if needed {
		devices, why = gpu.Discover(ctx, r.Environ)
	}
	return devices, why, nil
}

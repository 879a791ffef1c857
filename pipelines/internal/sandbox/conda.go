package sandbox

import (
	"cmp"
	"context"
	_ "embed"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"faultline/internal/matrix"
	"faultline/internal/record"
	"faultline/internal/shell"
	"faultline/pipelines/internal/engine"
	"faultline/pipelines/internal/resolved"
	"faultline/pipelines/internal/resolved/conda"
	"faultline/pipelines/internal/resolved/manager"
	"faultline/pipelines/internal/tree"
)

//go:embed conda.sh
var condaScript string

const (
	solveTimeout   = 15 * time.Minute
	installTimeout = time.Hour
	noClient       = 127
)

// condaSettings may name a mirror with its password, so they travel as secrets do.
var condaSettings = []string{"CONDA_CHANNELS", "CONDA_CHANNEL_ALIAS", "MAMBA_CHANNEL_ALIAS"}

// Toolchain is a conda prefix in the engine's cache, named by the packages in it.
type Toolchain struct {
	Key      string
	Packages []string        // name=version=build
	Found    []manager.Found // the same, with what the solver said of them
}

func (t *Toolchain) key() string {
	if t == nil {
		return ""
	}
	return t.Key
}

// ErrNoConda says what to install.
var ErrNoConda = errors.New("this example needs conda packages, and no client was found; install micromamba (or conda) and put it on PATH")

// CondaRequest asks for a toolchain.
type CondaRequest struct {
	Platform string
	Specs    []string
	Pins     []string      // name=version=build; kept to if they can all still be had
	Holds    []record.Hold // always kept to
	Env      []matrix.Pair // tells conda of a system other than the one that it sees
	ForGPU   bool          // a test on a GPU uses it
}

// Solve returns the packages that Toolchain would install on an engine with no images, as name=version=build.
func (s *Sandbox) Solve(ctx context.Context, r CondaRequest, log io.Writer) ([]string, error) {
	base, err := s.Base(ctx, engine.Image{}, 0, log)
	if err != nil {
		return nil, err
	}
	c := condaClient{s, &Layer{Snapshot: base.Snapshot}, r.Platform, r.Env, log}
	solved, err := c.solveFresh(ctx, r)
	if err != nil {
		return nil, err
	}
	return solved.Packages, nil
}

// Toolchain solves a request inside the image, once a run, and installs the solution unless it is there. Specs and holds
// that have no solution give a *Failure.
func (s *Sandbox) Toolchain(ctx context.Context, on *Layer, r CondaRequest, log io.Writer) (*Toolchain, error) {
	specs := r.Specs
	holds := condaHolds(r.Holds)
	c := condaClient{s, on, r.Platform, r.Env, log}
	solved, err := s.solved.Do(Hash(on.Key, specs, r.Pins, r.Env, strconv.FormatBool(r.ForGPU), resolved.Watch{Holds: holds}.Key()), func() (*solvedToolchain, error) {
		if len(r.Pins) > 0 {
			quiet := c
			quiet.log = io.Discard
			if solved, err := quiet.solve(ctx, specs, withPins(holds, r.Pins)); err == nil {
				return solved, nil
			}
		}
		return c.solveFresh(ctx, r)
	})
	if err != nil {
		return nil, err
	}
	t := solved.Toolchain
	s.unpack(ctx, on, toolchainFolder+t.Key)
	if _, err := s.installed.Do(t.Key, func() (bool, error) { return true, c.install(ctx, specs, solved) }); err != nil {
		return nil, err
	}
	prefix := solved.prefix
	if prefix == nil {
		if prefix, err = s.described.Do(t.Key, func() ([]conda.Package, error) { return c.describe(ctx, t.Key) }); err != nil {
			return nil, err
		}
	}
	t.Found = conda.Prefix{Specs: specs, Packages: prefix}.Found()
	for i := range t.Found {
		t.Found[i].From = resolved.Locations(t.Found[i].From, "")
	}
	return &t, nil
}

// condaHolds returns those that hold a conda package at a version.
func condaHolds(holds []record.Hold) []record.Hold {
	return slices.DeleteFunc(resolved.OfEcosystem(holds, record.Conda), func(h record.Hold) bool { return h.Commit != nil })
}

// holdOf returns a hold at name=version=build.
func holdOf(exact string, mode record.HoldMode) record.Hold {
	name, version, _ := strings.Cut(exact, "=")
	return record.Hold{Name: record.Conda.Name(name), Version: version, Mode: mode}
}

// withPins adds pins to holds. A pin gives way to a hold that is forced, and replaces one that is only preferred.
func withPins(holds []record.Hold, pins []string) []record.Hold {
	all := slices.Clone(holds)
	for _, exact := range pins {
		pin := holdOf(exact, record.Require)
		all = slices.DeleteFunc(all, func(h record.Hold) bool { return h.Name == pin.Name && h.Mode == record.Prefer })
		if !isHeld(pin.Name, all) {
			all = append(all, pin)
		}
	}
	return all
}

func isHeld(name string, holds []record.Hold) bool {
	return slices.ContainsFunc(holds, func(h record.Hold) bool { return h.Name == name })
}

// solvedToolchain is a toolchain that may not be installed yet.
type solvedToolchain struct {
	Toolchain
	holds  []record.Hold
	prefix []conda.Package // nil if the solution does not say all about its packages
}

type condaClient struct {
	*Sandbox
	on       *Layer
	platform string
	env      []matrix.Pair
	log      io.Writer
}

// condaAction is one run of conda.sh.
type condaAction struct {
	name    string
	key     string // of the toolchain
	specs   []string
	holds   []record.Hold
	timeout time.Duration
	collect func(Outcome, engine.Fetch) error
}

func (c condaClient) solve(ctx context.Context, specs []string, holds []record.Hold) (*solvedToolchain, error) {
	var answer solution
	var ready []byte
	action := condaAction{name: "solve", key: "unsolved", specs: specs, holds: holds, timeout: solveTimeout}
	action.collect = func(_ Outcome, fetch engine.Fetch) error {
		dir, err := fetch(WorkDir+"/solve.json", WorkDir+"/ready.txt")
		ready, _ = os.ReadFile(filepath.Join(dir, WorkDir, "ready.txt"))
		text, _ := os.ReadFile(filepath.Join(dir, WorkDir, "solve.json"))
		answer = readSolution(c.Secrets.String(string(text)))
		return err
	}
	outcome, err := c.run(ctx, action)
	switch {
	case err != nil:
		return nil, err
	case outcome.TimedOut:
		return nil, fmt.Errorf("conda gave no solution in %v", solveTimeout)
	case outcome.OK() && len(answer.Actions.Link) > 0:
		t := answer.toolchain()
		if strings.Contains(string(ready), "/"+t.Key+"/") {
			_, _ = c.installed.Do(t.Key, func() (bool, error) { return true, nil })
		}
		return &solvedToolchain{t, holds, answer.packages()}, nil
	case answer.unsatisfiable():
		_, err := fmt.Fprintln(c.log, answer.words())
		return nil, cmp.Or(err, error(&Failure{Outcome{Code: 1}}))
	}
	return nil, fmt.Errorf("conda could not solve the toolchain: %.2000s", cmp.Or(answer.words(), "the log has the client's words"))
}

func (c condaClient) install(ctx context.Context, specs []string, solved *solvedToolchain) error {
	// The specs may name a channel, and the packages leave the solver no choice.
	action := condaAction{name: "install", key: solved.Key, specs: slices.Clone(specs), timeout: installTimeout}
	for _, exact := range solved.Packages {
		action.specs = append(action.specs, strings.Replace(exact, "=", "==", 1))
		// What was held may conflict with a spec, or be a kept build.
		if hold := holdOf(exact, record.Override); isHeld(hold.Name, solved.holds) {
			action.holds = append(action.holds, hold)
		}
	}
	outcome, err := c.run(ctx, action)
	if err == nil && !outcome.OK() {
		err = errors.New("the conda packages were solved, but could not be installed; the log has the client's words")
	}
	return err
}

// describe returns the packages of an installed toolchain.
func (c condaClient) describe(ctx context.Context, key string) (packages []conda.Package, err error) {
	action := condaAction{name: "describe", key: key, timeout: listTimeout}
	action.collect = func(_ Outcome, fetch engine.Fetch) error {
		dir, err := fetch(WorkDir + "/conda/*")
		for _, prefix := range conda.ReadPrefixes(os.DirFS(filepath.Join(dir, WorkDir, "conda"))) {
			packages = prefix.Packages
		}
		return err
	}
	if _, err = c.run(ctx, action); err == nil && packages == nil {
		err = errors.New("the conda packages were installed, but could not be listed")
	}
	return packages, err
}

// run runs one action at a time, since clients that share a package cache trip over each other.
func (c condaClient) run(ctx context.Context, action condaAction) (Outcome, error) {
	traits := c.Engine.Traits()
	unlock, err := c.State.Lock(ctx, "conda-"+action.name+"-"+traits.Name)
	if err != nil {
		return Outcome{}, err
	}
	defer unlock()
	words := []string{"set", "--", action.name, action.key}
	for _, channel := range c.Channels {
		words = append(words, shell.Quote("--channel="+channel))
	}
	for _, spec := range action.specs {
		if strings.HasPrefix(spec, "-") {
			return Outcome{}, fmt.Errorf("the conda entry %q is an option, not a package", spec)
		}
		words = append(words, shell.Quote(spec))
	}
	job := Job{
		Script: strings.Join(words, " ") + "\n" + condaScript, Shell: []string{"sh", "-e"}, Secrets: condaSettings,
		Env: c.env, Timeout: action.timeout, Log: c.log, Collect: action.collect,
		// Installing must not meet other releases than solving did.
		Packages: resolved.Watch{Step: "toolchain", Holds: action.holds, Refresh: c.Refresh && action.name == "solve"},
	}
	outcome, err := c.Test(ctx, c.on, job)
	if err == nil && outcome.Code == noClient && traits.Images {
		var client *tree.Set
		if client, err = c.micromamba.Do(c.platform, func() (*tree.Set, error) { return c.borrowClient(ctx) }); err != nil {
			return outcome, fmt.Errorf("%w, or set FAULTLINE_MICROMAMBA to a Linux build of it (%w)", ErrNoConda, err)
		}
		job.Files = []*tree.Set{client}
		outcome, err = c.Test(ctx, c.on, job)
	}
	if err == nil && outcome.Code == noClient {
		err = ErrNoConda
	}
	return outcome, err
}

// borrowClient takes micromamba out of its makers' image, for a host that has no build for the cell's platform.
func (c condaClient) borrowClient(ctx context.Context) (*tree.Set, error) {
	image := engine.Image{Ref: cmp.Or(c.Env.Get("FAULTLINE_MICROMAMBA_IMAGE"), "mambaorg/micromamba:2"), Platform: c.platform}
	base, err := c.Base(ctx, image, 0, c.log)
	if err != nil {
		return nil, err
	}
	dir := filepath.Join(c.Scratch, engine.Nonce())
	outcome, err := c.Test(ctx, &Layer{Snapshot: base.Snapshot}, Job{
		Script: `cp "$(command -v micromamba)" .`, Shell: []string{"sh", "-e"}, Timeout: time.Minute, Log: c.log,
		Collect: func(_ Outcome, fetch engine.Fetch) error {
			from, err := fetch(WorkDir + "/micromamba")
			if err != nil {
				return err
			}
			return tree.Copy(ctx, from, dir)
		},
	})
	if err == nil && !outcome.OK() {
		err = fmt.Errorf("the image %s has no micromamba", image.Ref)
	}
	return &tree.Set{Root: dir}, err
}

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
	"strings"
	"time"

	"faultline/internal/record"
	"faultline/internal/shell"
	"faultline/pipelines/internal/engine"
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

// Toolchain solves specs inside the image, once a run, and installs the solution unless it is there.
// It holds to pins if they can still be had. Specs that have no solution give a *Failure.
func (s *Sandbox) Toolchain(ctx context.Context, on *Layer, platform string, specs, pins []string, holds []record.Hold, log io.Writer) (*Toolchain, error) {
	if len(specs) == 0 {
		return nil, nil
	}
	c := conda{s, on, platform, log}
	t, err := s.solved.Do(Hash(on.Key, specs, pins), func() (*Toolchain, error) {
		if len(pins) > 0 {
			quiet := c
			quiet.log = io.Discard
			if t, err := quiet.solve(ctx, slices.Concat(specs, pins)); err == nil {
				return t, nil
			}
		}
		return c.solve(ctx, specs)
	})
	if err != nil {
		return nil, err
	}
	_, err = s.installed.Do(t.Key, func() (bool, error) {
		// The specs may name a channel, and the packages leave the solver no choice.
		outcome, err := c.run(ctx, "install", t.Key, slices.Concat(specs, t.Packages), nil)
		if err == nil && !outcome.OK() {
			err = errors.New("the conda packages were solved, but could not be installed; the log has the client's words")
		}
		return true, err
	})
	return t, err
}

type conda struct {
	*Sandbox
	on       *Layer
	platform string
	log      io.Writer
}

func (c conda) solve(ctx context.Context, specs []string) (*Toolchain, error) {
	var answer solution
	var ready []byte
	outcome, err := c.run(ctx, "solve", "unsolved", specs, func(_ Outcome, fetch engine.Fetch) error {
		dir, err := fetch(WorkDir+"/solve.json", WorkDir+"/ready.txt")
		ready, _ = os.ReadFile(filepath.Join(dir, WorkDir, "ready.txt"))
		text, _ := os.ReadFile(filepath.Join(dir, WorkDir, "solve.json"))
		answer = readSolution(c.Secrets.String(string(text)))
		return err
	})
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
		return t, nil
	case answer.unsatisfiable():
		_, err := fmt.Fprintln(c.log, answer.words())
		return nil, cmp.Or(err, error(&Failure{Outcome{Code: 1}}))
	}
	return nil, fmt.Errorf("conda could not solve the toolchain: %.2000s", cmp.Or(answer.words(), "the log has the client's words"))
}

// run runs one action at a time, since clients that share a package cache trip over each other.
func (c conda) run(ctx context.Context, action, prefix string, specs []string, collect func(Outcome, engine.Fetch) error) (Outcome, error) {
	traits := c.Engine.Traits()
	unlock, err := c.State.Lock(ctx, "conda-"+action+"-"+traits.Name)
	if err != nil {
		return Outcome{}, err
	}
	defer unlock()
	words := []string{"set", "--", action, prefix}
	for _, channel := range c.Channels {
		words = append(words, shell.Quote("--channel="+channel))
	}
	for _, spec := range specs {
		if strings.HasPrefix(spec, "-") {
			return Outcome{}, fmt.Errorf("the conda entry %q is an option, not a package", spec)
		}
		words = append(words, shell.Quote(spec))
	}
	job := Job{
		Script: strings.Join(words, " ") + "\n" + condaScript, Shell: []string{"sh", "-e"}, Secrets: condaSettings,
		Timeout: map[string]time.Duration{"solve": solveTimeout, "install": installTimeout}[action], Log: c.log, Collect: collect,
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
func (c conda) borrowClient(ctx context.Context) (*tree.Set, error) {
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

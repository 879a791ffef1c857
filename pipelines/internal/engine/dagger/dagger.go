// Package dagger runs steps in a Dagger engine. A snapshot is a container, and lasts as long as its session.
package dagger

import (
	"context"
	"errors"
	"fmt"
	"io"
	"regexp"
	"strings"
	"sync"
	"sync/atomic"

	sdk "dagger.io/dagger"

	"faultline/internal/memo"
	"faultline/pipelines/internal/engine"
)

// Name is the engine's.
const Name = "dagger"

// dagger is what outlasts a restart of the engine.
type dagger struct {
	engine.Config
	version string // of the engine
	logs    *logServer
	digests memo.Map[string, string] // of tags, which must not move within a run

	mu      sync.Mutex
	current *session
	gone    error // why there will be no more sessions
}

// session is one connection to the engine.
type session struct {
	*dagger
	client   *sdk.Client
	version  string
	borrowed bool // from `dagger run` or from the caller
	end      context.CancelFunc
	closing  sync.Once
	lost     atomic.Bool

	tunnel  tunnel
	uploads memo.Map[uploadKey, *sdk.Directory]
}

type snapshot struct {
	session *session
	ctr     *sdk.Container
	user    string
}

func (*snapshot) Release() {} // the engine collects its own garbage

func (d *dagger) Traits() engine.Traits {
	return engine.Traits{Name: Name, Version: d.version, Images: true, Remote: isRemote(), NoGPU: whyNoGPU()}
}

func (d *dagger) Reach(ctx context.Context, image engine.Image) error {
	s, err := d.session(ctx)
	if err != nil {
		return err
	}
	return s.reach(ctx, image)
}

// Base sits out a restart of the engine, which a caller would take to mean that the image is gone.
func (d *dagger) Base(ctx context.Context, image engine.Image, log io.Writer) (*engine.Base, error) {
	try := func() (*engine.Base, error) {
		s, err := d.session(ctx)
		if err != nil {
			return nil, err
		}
		base, err := s.base(ctx, image, log)
		return base, s.explain(ctx, err)
	}
	base, err := try()
	if errors.Is(err, engine.ErrLost) {
		return try()
	}
	return base, err
}

func (d *dagger) Apply(ctx context.Context, on engine.Snapshot, step engine.Step) (engine.Snapshot, engine.Result, error) {
	parent := on.(*snapshot)
	ctr, result, err := parent.run(ctx, step)
	if err != nil || !result.Succeeded() {
		return nil, result, err
	}
	for _, name := range d.Passed(step.Secrets) {
		ctr = ctr.WithoutSecretVariable(name)
	}
	if step.Shm > 0 {
		ctr = ctr.WithoutMount("/dev/shm")
	}
	return &snapshot{parent.session, ctr, parent.user}, result, nil
}

func (d *dagger) Exec(ctx context.Context, on engine.Snapshot, step engine.Step) (engine.Result, error) {
	step.Key = ""
	_, result, err := on.(*snapshot).run(ctx, step)
	return result, err
}

func (on *snapshot) run(ctx context.Context, step engine.Step) (*sdk.Container, engine.Result, error) {
	s := on.session
	if s.lost.Load() {
		return nil, engine.Result{}, fmt.Errorf("dagger: %w", engine.ErrLost)
	}
	ctr, result, err := s.run(ctx, on, step)
	return ctr, result, s.explain(ctx, err)
}

// noise is what the engine adds to an error: the trace, and the encoded calls that led to it.
var noise = regexp.MustCompile(` \[traceparent:.*|failed to load container from converted ID: |load \w+@[\w+/=]+: |load \w+:\w+: (inputs: )?`)

// brief leaves the line of an error that says what went wrong.
func brief(err error) error {
	if err == nil || errors.Is(err, context.Canceled) {
		return err
	}
	first, _, _ := strings.Cut(strings.TrimSpace(err.Error()), "\n")
	return errors.New("dagger: " + noise.ReplaceAllString(first, ""))
}

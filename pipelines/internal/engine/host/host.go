// Package host runs steps as processes of this machine. A snapshot is only a folder.
package host

import (
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"sync"

	"faultline/internal/state"
	"faultline/pipelines/internal/engine"
	"faultline/pipelines/internal/tree"
)

// Name is the engine's.
const Name = "host"

type host struct {
	engine.Config
	environ []string
	// Steps hold the reading end of the lifeline, and end themselves when this process dies and it closes.
	lifeline, keeper *os.File
}

type snapshot struct {
	folder  engine.Folder // "" is empty
	private bool
	inUse   sync.Mutex
}

func (s *snapshot) Release() {
	if s.private {
		s.folder.Remove()
	}
}

// Open returns the engine.
func Open(_ context.Context, c engine.Config) (engine.Engine, error) {
	lifeline, keeper, err := os.Pipe()
	return &host{Config: c, environ: Environ(c.Env, c.Hidden), lifeline: lifeline, keeper: keeper}, err
}

func (h *host) Traits() engine.Traits { return engine.Traits{Name: Name, Terminal: true} }

func (h *host) Reach(context.Context, engine.Image) error { return nil }

func (h *host) Base(context.Context, engine.Image, io.Writer) (*engine.Base, error) {
	return &engine.Base{Snapshot: &snapshot{}, Key: ThisOS().String() + "/" + runtime.GOARCH}, nil
}

// Apply works in the folder where the result stays, so the absolute paths that a script writes hold.
func (h *host) Apply(ctx context.Context, on engine.Snapshot, step engine.Step) (engine.Snapshot, engine.Result, error) {
	next := &snapshot{folder: h.StepFolder(Name, step.Key), private: step.Key == ""}
	if ran, done := next.folder.Done(); done {
		return next, engine.Result{Cached: true, Ran: ran}, nil
	}
	result, err := h.runIn(ctx, next.folder, on.(*snapshot), step)
	if err == nil && result.Succeeded() && !next.private {
		err = next.folder.MarkDone("")
	}
	if err != nil || !result.Succeeded() {
		next.folder.Remove()
		return nil, result, err
	}
	return next, result, nil
}

func (h *host) runIn(ctx context.Context, folder engine.Folder, parent *snapshot, step engine.Step) (engine.Result, error) {
	if err := folder.Fill(ctx, parent.folder, step.Files); err != nil {
		return engine.Result{}, err
	}
	return h.run(ctx, folder, step)
}

// Exec tests a build at the path where it was made, as CMake and others need, and puts it back afterwards.
func (h *host) Exec(ctx context.Context, on engine.Snapshot, step engine.Step) (result engine.Result, err error) {
	s := on.(*snapshot)
	if !s.private {
		folder := h.StepFolder(Name, "")
		defer folder.Remove()
		return h.runIn(ctx, folder, s, step)
	}
	s.inUse.Lock()
	defer s.inUse.Unlock()
	if !step.Last {
		saved := filepath.Join(string(s.folder), "saved")
		if err := tree.Copy(ctx, s.folder.Tree(), saved); err != nil {
			return result, errors.Join(err, state.Remove(saved))
		}
		defer func() { err = errors.Join(err, state.Remove(s.folder.Tree()), os.Rename(saved, s.folder.Tree())) }()
	}
	if err := s.folder.Add(ctx, step.Files); err != nil {
		return result, err
	}
	return h.run(ctx, s.folder, step)
}

func (h *host) Close() error {
	Sweep(h.Session)
	return errors.Join(h.keeper.Close(), h.lifeline.Close())
}

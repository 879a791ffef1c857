// Package container runs steps in Docker or Podman.
//
// A snapshot is a committed image with a folder of this machine, which is mounted as its tree. The shared
// cache is a named volume. Nothing of a step's environment is given to the runtime, so nothing of it is
// committed.
package container

import (
	"context"
	"errors"
	"fmt"
	"os/exec"
	"strings"
	"sync"
	"sync/atomic"

	"faultline/pipelines/internal/engine"
	"faultline/pipelines/internal/gpu"
)

// Repositories of the images that are made here.
const (
	cachedImages  = "localhost/faultline-cache"
	privateImages = "localhost/faultline-step"
	sessionLabel  = "faultline.session"
	volumePrefix  = "faultline-cache"
)

type runtime struct {
	engine.Config
	client
	rootless bool
	wsl      bool
	noGPU    string
	volumes  sync.Map    // the base images whose user owns its cache volume
	untidy   atomic.Bool // a container or an image may be left
	gone     atomic.Bool // it stopped answering, and did not come back
	noted    sync.Once
	release  sync.WaitGroup
}

type snapshot struct {
	runtime *runtime
	image   imageInfo
	folder  engine.Folder // "" is empty
	private string        // the tag, if it is not cached
}

// Release does not wait, since no result depends on it.
func (s *snapshot) Release() {
	if s.private != "" {
		s.runtime.release.Go(func() {
			s.folder.Remove()
			s.runtime.tidy("rmi", s.private)
		})
	}
}

// Opener returns what opens Docker or Podman.
func Opener(name string) func(context.Context, engine.Config) (engine.Engine, error) {
	return func(ctx context.Context, c engine.Config) (engine.Engine, error) {
		if _, err := exec.LookPath(name); err != nil {
			return nil, fmt.Errorf("it is not installed; install %s, or put it on PATH", name)
		}
		ctx, cancel := engine.WithPatience(ctx)
		defer cancel()
		r := &runtime{Config: c, client: client{name, c.Env}, wsl: gpu.OnWSL()}
		if version, _ := r.output(ctx, "--version"); name == Docker && strings.HasPrefix(strings.ToLower(version), Podman) {
			return nil, errors.New("the docker command here is Podman's; use --engine podman")
		}
		format := "{{.ServerVersion}} {{.SecurityOptions}} {{range $name, $_ := .Runtimes}}{{$name}} {{end}}"
		if name == Podman {
			format = "{{.Version.Version}} {{if .Host.Security.Rootless}}rootless{{end}}"
		}
		info, err := r.output(ctx, "info", "--format", format)
		if err == nil && (info == "" || strings.HasPrefix(info, "[")) {
			err = errors.New("no server") // older Docker clients exit 0 all the same
		}
		if err != nil {
			return nil, fmt.Errorf("it does not answer (%w); start it, and check that this user may use it", err)
		}
		r.rootless = strings.Contains(info, "rootless")
		r.noGPU = r.gpuSupport(info)
		return r, nil
	}
}

func (r *runtime) Traits() engine.Traits {
	return engine.Traits{Name: r.name, Images: true, Memory: true, Terminal: true, NoGPU: r.noGPU}
}

func (r *runtime) Apply(ctx context.Context, on engine.Snapshot, step engine.Step) (engine.Snapshot, engine.Result, error) {
	parent := on.(*snapshot)
	next := &snapshot{runtime: r, image: parent.image, folder: r.StepFolder(r.name, step.Key)}
	tag := CachedImage(r.State, r.name, step.Key).Name
	if step.Key == "" {
		tag = privateImages + ":" + r.Session.ID + "-" + engine.Nonce()
		next.private = tag
	} else if ran, done := next.folder.Done(); done {
		if info, err := r.inspect(ctx, tag); err == nil {
			next.image.ID = info.ID
			return next, engine.Result{Cached: true, Ran: ran}, nil
		}
	}
	if err := next.folder.Fill(ctx, parent.folder, step.Files); err != nil {
		return nil, engine.Result{}, err
	}
	name := "faultline-" + engine.Nonce()
	result, err := r.run(ctx, name, parent.image, next.folder, step, true)
	if err == nil && result.Succeeded() {
		next.image.ID = tag
		if _, err = r.output(ctx, "commit", name, tag); err != nil {
			r.untidy.Store(true)
		} else if step.Key != "" {
			err = next.folder.MarkDone(tag)
		}
	}
	r.release.Go(func() { r.removeContainer(name) })
	if err != nil || !result.Succeeded() {
		next.folder.Remove()
		return nil, result, err
	}
	return next, result, nil
}

func (r *runtime) Exec(ctx context.Context, on engine.Snapshot, step engine.Step) (engine.Result, error) {
	s := on.(*snapshot)
	folder := s.folder
	var err error
	if step.Last && s.private != "" {
		err = folder.Add(ctx, step.Files)
	} else {
		folder = r.StepFolder("", "")
		defer folder.Remove()
		err = folder.Fill(ctx, s.folder, step.Files)
	}
	if err != nil {
		return engine.Result{}, err
	}
	return r.run(ctx, "faultline-"+engine.Nonce(), s.image, folder, step, false)
}

func (r *runtime) Close() error {
	r.release.Wait()
	if !r.untidy.Load() {
		return nil
	}
	ctx, cancel := context.WithTimeout(context.Background(), 2*cleanupTimeout) // it takes several commands
	defer cancel()
	if Sweep(ctx, r.Session, r.Env) != nil {
		r.Session.LeaveForSweep()
	}
	return nil
}

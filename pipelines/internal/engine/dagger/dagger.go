// Package dagger runs steps in a Dagger engine. A snapshot is a container.
//
// Dagger caches every exec that exits 0, and a step's program always does. So a step with no key gets a
// variable that was never used before. A step with a key is left to the cache, and writes down a nonce
// that is not part of the key: if another nonce comes back, the result is an earlier run's. An earlier
// failure is not accepted, and the step is asked for again under the next salt.
package dagger

import (
	"context"
	"errors"
	"io"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	sdk "dagger.io/dagger"
	"github.com/bmatcuk/doublestar/v4"

	"faultline/internal/memo"
	"faultline/internal/state"
	"faultline/pipelines/internal/engine"
	"faultline/pipelines/internal/gpu"
	"faultline/pipelines/internal/tree"
)

const (
	saltVariable = "FAULTLINE_ATTEMPT"
	logFile      = "log"
)

// nonceVariable names the variable that holds a step's nonce. A session has one value for each volatile variable, so
// steps that run at once would overwrite each other's if they shared a name.
func nonceVariable(key string) string { return "FAULTLINE_NONCE_" + key }

type dagger struct {
	engine.Config
	client  *sdk.Client
	end     context.CancelFunc
	uploads memo.Map[any, *sdk.Directory]
}

type snapshot struct {
	ctr  *sdk.Container
	user string
}

func (*snapshot) Release() {} // the engine collects its own garbage

func (d *dagger) Apply(ctx context.Context, on engine.Snapshot, step engine.Step) (engine.Snapshot, engine.Result, error) {
	ctr, result, err := d.run(ctx, on.(*snapshot), step)
	if err != nil || !result.Succeeded() {
		return nil, result, err
	}
	for _, name := range d.Passed(step.Secrets) {
		ctr = ctr.WithoutSecretVariable(name)
	}
	if step.Shm > 0 {
		ctr = ctr.WithoutMount("/dev/shm")
	}
	return &snapshot{ctr, on.(*snapshot).user}, result, nil
}

func (d *dagger) Exec(ctx context.Context, on engine.Snapshot, step engine.Step) (engine.Result, error) {
	step.Key = ""
	_, result, err := d.run(ctx, on.(*snapshot), step)
	return result, err
}

func (d *dagger) run(ctx context.Context, on *snapshot, step engine.Step) (ctr *sdk.Container, result engine.Result, err error) {
	ready, err := d.prepare(ctx, on, step)
	if err != nil {
		return nil, result, err
	}
	scratch, err := d.Scratch()
	if err != nil {
		return nil, result, err
	}
	defer func() { _ = state.Remove(scratch) }()
	nonce := engine.Nonce()
	for attempt := 0; ; attempt++ {
		salt := nonce
		if step.Key != "" {
			salt = step.Key + "-" + strconv.Itoa(attempt)
		}
		ctr, err = ready.WithEnvVariable(saltVariable, salt).WithVolatileVariable(nonceVariable(step.Key), nonce).
			// The program's watchdog kills its own group, which only the first process survives.
			WithExec([]string{"/bin/sh", path.Join(engine.IOPath, engine.ProgramFile)}, sdk.ContainerWithExecOpts{NoInit: true}).
			Sync(ctx)
		if err == nil {
			_, err = ctr.Directory(engine.IOPath).Export(ctx, scratch, sdk.DirectoryExportOpts{Wipe: true})
		}
		if ctx.Err() != nil {
			return nil, result, context.Cause(ctx)
		} else if err != nil {
			return nil, result, brief(err)
		}
		result, err = engine.ReadResult(scratch)
		if result.Cached = step.Key != "" && result.Out["nonce"] != nonce; !result.Cached {
			break
		} else if result.Succeeded() {
			if seconds, err := strconv.ParseInt(result.Out["ran"], 10, 64); err == nil {
				result.Ran = time.Unix(seconds, 0)
			}
			return ctr, result, nil
		}
	}
	if err = errors.Join(err, copyLog(ctx, ctr, scratch, step)); err != nil || step.Collect == nil {
		return ctr, result, err
	}
	return ctr, result, step.Collect(result, func(globs ...string) (string, error) {
		dir := filepath.Join(scratch, "tree")
		_, err := ctr.Directory(engine.TreePath).Filter(sdk.DirectoryFilterOpts{Include: widen(globs)}).Export(ctx, dir)
		return dir, brief(err)
	})
}

func (d *dagger) prepare(ctx context.Context, on *snapshot, step engine.Step) (*sdk.Container, error) {
	if step.Terminal != nil {
		return nil, errors.New("dagger cannot open a shell here; use --engine docker or podman")
	}
	ctr := on.ctr.WithDirectory(engine.TreePath, d.client.Directory(), sdk.ContainerWithDirectoryOpts{Owner: on.user})
	for _, set := range step.Files {
		files, err := d.upload(ctx, set)
		if err != nil {
			return nil, err
		}
		ctr = ctr.WithDirectory(path.Join(engine.TreePath, set.To), files, sdk.ContainerWithDirectoryOpts{Owner: on.user})
	}

	// A file keeps a log of any size out of memory, but it would keep secrets in the engine's cache.
	// Dagger scrubs them from the streams.
	redirect := `exec >"$fl_io/` + logFile + `" 2>&1`
	if len(step.Secrets) > 0 {
		redirect = "exec 2>&1"
	}
	program := engine.Prelude(engine.TreePath, engine.IOPath, engine.CachePath, engine.HostConfigPath) + redirect +
		"\nmkdir \"$fl_io/out\"; echo \"$" + nonceVariable(step.Key) + "\" >\"$fl_io/out/nonce\"\n"
	if step.Key != "" {
		program += `date +%s >"$fl_io/out/ran" 2>/dev/null` + "\n"
	}
	program += step.Program
	inputs := d.client.Directory().WithNewFile(engine.ProgramFile, program)
	for _, name := range slices.Sorted(maps.Keys(step.Inputs)) {
		inputs = inputs.WithNewFile(name, step.Inputs[name])
	}
	ctr = ctr.WithMountedDirectory(engine.IOPath, inputs, sdk.ContainerWithMountedDirectoryOpts{Owner: on.user}).
		// The volume stays SHARED: a locked one would run the whole matrix one step at a time.
		WithMountedCache(engine.CachePath, d.client.CacheVolume("faultline-cache-"+on.user), sdk.ContainerWithMountedCacheOpts{Owner: on.user})
	for _, name := range d.Passed(step.Secrets) {
		ctr = ctr.WithSecretVariable(name, d.secret(name))
	}
	if step.Shm > 0 {
		ctr = ctr.WithMountedTemp("/dev/shm", sdk.ContainerWithMountedTempOpts{Size: int(step.Shm)})
	}
	if len(step.Devices) > 0 {
		ctr = ctr.WithoutEnvVariable("NVIDIA_VISIBLE_DEVICES").ExperimentalWithGPU(gpu.UUIDs(step.Devices))
	}
	return d.mountHostConfig(ctx, ctr, on.user)
}

// secret gives the engine a variable of the run. A session can read it for itself only if this process
// started the session, and the run has this process's environment.
func (d *dagger) secret(name string) *sdk.Secret {
	if d.Dagger != nil || d.Env != nil {
		return d.client.SetSecret(name, d.Env.Get(name))
	}
	return d.client.Secret("env://"+name, sdk.SecretOpts{CacheKey: "faultline-" + name})
}

func (d *dagger) mountHostConfig(ctx context.Context, ctr *sdk.Container, user string) (*sdk.Container, error) {
	hostConfig, err := d.HostConfig()
	if err != nil {
		return nil, err
	}
	public, err := d.once(hostConfig, func() (*sdk.Directory, error) {
		return d.client.Host().Directory(hostConfig, sdk.HostDirectoryOpts{Exclude: []string{"private"}, NoCache: true}).Sync(ctx)
	})
	if err != nil {
		return nil, err
	}
	ctr = ctr.WithMountedDirectory(engine.HostConfigPath, public)
	private, _ := os.ReadDir(filepath.Join(hostConfig, "private"))
	for _, file := range private {
		secret := d.client.Secret("file://"+filepath.Join(hostConfig, "private", file.Name()), sdk.SecretOpts{CacheKey: "faultline-kit-" + file.Name()})
		ctr = ctr.WithMountedSecret(path.Join(engine.HostConfigPath, "private", file.Name()), secret, sdk.ContainerWithMountedSecretOpts{Owner: user})
	}
	return ctr, nil
}

// upload sends a set of files to the engine once a run.
func (d *dagger) upload(ctx context.Context, set *tree.Set) (*sdk.Directory, error) {
	return d.once(set, func() (*sdk.Directory, error) {
		dir := set.Root
		if set.Paths != nil {
			var err error
			if dir, err = d.Scratch(); err != nil {
				return nil, err
			}
			if err := (&tree.Set{Root: set.Root, Paths: set.Paths}).CopyTo(ctx, dir); err != nil {
				return nil, err
			}
		}
		return d.client.Host().Directory(dir, sdk.HostDirectoryOpts{NoCache: true}).Sync(ctx)
	})
}

func (d *dagger) once(key any, load func() (*sdk.Directory, error)) (*sdk.Directory, error) {
	dir, err := d.uploads.Do(key, load)
	return dir, brief(err)
}

func copyLog(ctx context.Context, ctr *sdk.Container, scratch string, step engine.Step) error {
	if len(step.Secrets) > 0 {
		text, err := ctr.Stdout(ctx)
		if err == nil {
			_, err = io.WriteString(step.Log, text)
		}
		return err
	}
	log, err := os.OpenInRoot(scratch, logFile)
	if err != nil {
		return err
	}
	defer log.Close()
	_, err = io.Copy(step.Log, log)
	return err
}

// widen turns globs into Dagger's patterns, which have no {a,b}. Matching more does no harm.
func widen(globs []string) []string {
	patterns := make([]string, len(globs))
	for i, glob := range globs {
		if patterns[i] = glob; strings.Contains(glob, "{") {
			base, _ := doublestar.SplitPattern(glob)
			patterns[i] = path.Join(base, "**")
		}
	}
	return patterns
}

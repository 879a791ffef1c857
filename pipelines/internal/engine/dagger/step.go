package dagger

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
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

	"faultline/internal/state"
	"faultline/pipelines/internal/engine"
	"faultline/pipelines/internal/gpu"
	"faultline/pipelines/internal/tree"
)

// Dagger caches every exec that exits 0, and a step's program always does. So a step with no key gets a salt that was
// never used before. A step with a key is left to the cache, and writes down its log's token, which is no part of the
// key: if another token comes back, the result is an earlier run's. An earlier failure is not accepted, and the step is
// asked for again under the next salt.

const saltVariable = "FAULTLINE_ATTEMPT"

// logVariable names the variable with a step's token, and the host and port of the log server. A session has one value
// for each volatile variable, so steps that run at once would overwrite each other's if they shared a name.
func logVariable(key string) string { return "FAULTLINE_LOG_" + key }

func (s *session) run(ctx context.Context, on *snapshot, step engine.Step) (*sdk.Container, engine.Result, error) {
	scratch, err := s.Scratch()
	if err != nil {
		return nil, engine.Result{}, err
	}
	defer func() { _ = state.Remove(scratch) }()
	ready, err := s.prepare(ctx, on, step)
	if err != nil {
		return nil, engine.Result{}, err
	}
	for attempt := 0; ; attempt++ {
		salt := engine.Nonce()
		if step.Key != "" {
			salt = step.Key + "-" + strconv.Itoa(attempt)
		}
		ctr, result, err := s.exec(ctx, ready.WithEnvVariable(saltVariable, salt), step, scratch)
		if result.Cached && !result.Succeeded() {
			continue
		}
		if err != nil || result.Cached || step.Collect == nil {
			return ctr, result, err
		}
		return ctr, result, step.Collect(result, func(globs ...string) (string, error) {
			dir := filepath.Join(scratch, "tree")
			_, err := ctr.Directory(engine.TreePath).Filter(sdk.DirectoryFilterOpts{Include: widen(globs)}).Export(ctx, dir)
			return dir, brief(err)
		})
	}
}

// exec runs the program, or finds its result in the cache.
func (s *session) exec(ctx context.Context, ctr *sdk.Container, step engine.Step, scratch string) (*sdk.Container, engine.Result, error) {
	host, err := s.openTunnel(ctx)
	if err != nil {
		return nil, engine.Result{}, err
	}
	stream := s.logs.expect(step.Log)
	address := fmt.Sprintf("%s %s %d", stream.token, host, s.logs.port())
	if step.Key == "" {
		ctr = ctr.WithEnvVariable(logVariable(""), address)
	} else {
		ctr = ctr.WithVolatileVariable(logVariable(step.Key), address)
	}
	// The program's watchdog kills its own group, which only the first process survives.
	ctr, err = ctr.WithExec([]string{"/bin/sh", path.Join(engine.IOPath, engine.ProgramFile)}, sdk.ContainerWithExecOpts{NoInit: true}).Sync(ctx)
	logErr := stream.close()
	if err == nil {
		_, err = ctr.Directory(engine.IOPath).Export(ctx, scratch, sdk.DirectoryExportOpts{Wipe: true})
	}
	if err = cmp.Or(brief(err), logErr); err != nil {
		return nil, engine.Result{}, err
	}

	result, err := engine.ReadResult(scratch)
	result.Cached = step.Key != "" && result.Out["token"] != stream.token
	if !result.Cached {
		return ctr, result, errors.Join(err, copyLogFile(scratch, step.Log))
	}
	if seconds, err := strconv.ParseInt(result.Out["ran"], 10, 64); err == nil {
		result.Ran = time.Unix(seconds, 0)
	}
	return ctr, result, nil
}

// copyLogFile passes on the output of a step that could not send it.
func copyLogFile(scratch string, to io.Writer) error {
	log, err := os.OpenInRoot(scratch, logFile)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	if err != nil {
		return err
	}
	defer log.Close()
	_, err = io.Copy(to, log)
	return err
}

// programOf returns the step's program, after the lines that every step needs on Dagger.
func programOf(step engine.Step) string {
	lines := []string{
		engine.Prelude(engine.TreePath, engine.IOPath, engine.CachePath, engine.HostConfigPath),
		"set -- $" + logVariable(step.Key),
		"fl_token=$1 fl_host=$2 fl_port=$3",
		logScript,
		`mkdir "$fl_io/out"`,
		`echo "$fl_token" >"$fl_io/out/token"`,
	}
	if step.Key != "" {
		lines = append(lines, `date +%s >"$fl_io/out/ran" 2>/dev/null`)
	}
	return strings.Join(append(lines, step.Program), "\n")
}

func (s *session) prepare(ctx context.Context, on *snapshot, step engine.Step) (*sdk.Container, error) {
	if step.Terminal != nil {
		return nil, errors.New("dagger cannot open a shell here; use --engine docker or podman")
	}
	ctr := on.ctr.WithDirectory(engine.TreePath, s.client.Directory(), sdk.ContainerWithDirectoryOpts{Owner: on.user})
	for _, set := range step.Files {
		files, err := s.upload(ctx, set)
		if err != nil {
			return nil, err
		}
		ctr = ctr.WithDirectory(path.Join(engine.TreePath, set.To), files, sdk.ContainerWithDirectoryOpts{Owner: on.user})
	}
	inputs := s.client.Directory().WithNewFile(engine.ProgramFile, programOf(step))
	for _, name := range slices.Sorted(maps.Keys(step.Inputs)) {
		inputs = inputs.WithNewFile(name, step.Inputs[name])
	}
	ctr = ctr.WithMountedDirectory(engine.IOPath, inputs, sdk.ContainerWithMountedDirectoryOpts{Owner: on.user}).
		// The volume stays SHARED: a locked one would run the whole matrix one step at a time.
		WithMountedCache(engine.CachePath, s.client.CacheVolume("faultline-cache-"+on.user), sdk.ContainerWithMountedCacheOpts{Owner: on.user})
	for _, name := range s.Passed(step.Secrets) {
		ctr = ctr.WithSecretVariable(name, s.secret(name))
	}
	if step.Shm > 0 {
		ctr = ctr.WithMountedTemp("/dev/shm", sdk.ContainerWithMountedTempOpts{Size: int(step.Shm)})
	}
	if len(step.Devices) > 0 {
		ctr = withDevices(ctr, step.Devices, gpu.OnWSL() && !isRemote())
	}
	return s.mountHostConfig(ctx, ctr, on.user)
}

// withDevices gives a container the devices, and no others.
func withDevices(ctr *sdk.Container, devices []gpu.Device, onWSL bool) *sdk.Container {
	ctr = ctr.WithoutEnvVariable("NVIDIA_VISIBLE_DEVICES") // with which CUDA images ask for every device
	uuids := gpu.UUIDs(devices)
	if onWSL { // where a container gets all or none, so CUDA itself must choose
		return ctr.WithEnvVariable("CUDA_VISIBLE_DEVICES", strings.Join(uuids, ",")).ExperimentalWithAllGPUs()
	}
	return ctr.ExperimentalWithGPU(uuids)
}

// secret gives the engine a variable of the run. A session can read it for itself only if this process
// started the session, and the run has this process's environment.
func (s *session) secret(name string) *sdk.Secret {
	if s.borrowed || s.Env != nil {
		return s.client.SetSecret(name, s.Env.Get(name))
	}
	return s.client.Secret("env://"+name, sdk.SecretOpts{CacheKey: "faultline-" + name})
}

func (s *session) mountHostConfig(ctx context.Context, ctr *sdk.Container, user string) (*sdk.Container, error) {
	hostConfig, err := s.HostConfig()
	if err != nil {
		return nil, err
	}
	privateDir := filepath.Join(hostConfig, "private")
	names, err := tree.Walk(hostConfig, privateDir)
	if err != nil {
		return nil, err
	}
	public, err := s.upload(ctx, &tree.Set{Root: hostConfig, Paths: names})
	if err != nil {
		return nil, err
	}
	ctr = ctr.WithMountedDirectory(engine.HostConfigPath, public)
	private, _ := os.ReadDir(privateDir)
	for _, file := range private {
		secret := s.client.Secret("file://"+filepath.Join(privateDir, file.Name()), sdk.SecretOpts{CacheKey: "faultline-kit-" + file.Name()})
		ctr = ctr.WithMountedSecret(path.Join(engine.HostConfigPath, "private", file.Name()), secret, sdk.ContainerWithMountedSecretOpts{Owner: user})
	}
	return ctr, nil
}

// widen turns globs into Dagger's patterns, which have no {a,b}. Matching more does no harm.
func widen(globs []string) []string {
	patterns := slices.Clone(globs)
	for i, glob := range globs {
		if strings.Contains(glob, "{") {
			base, _ := doublestar.SplitPattern(glob)
			patterns[i] = path.Join(base, "**")
		}
	}
	return patterns
}

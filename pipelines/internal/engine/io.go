package engine

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"dagger.io/dagger"

	"faultline/internal/environ"
	"faultline/internal/shell"
	"faultline/internal/state"
)

// StatusFile is where a program writes its script's exit code. Engines use some exit codes themselves
// and drop the files after others, so the program exits 0, and a missing status means the engine failed.
const StatusFile = "status"

// ProgramFile is the input that an engine gives to sh.
const ProgramFile = "program"

// maxOutput bounds each file that is read from out/.
const maxOutput = 16 << 10

// Where containers have the four folders.
const (
	TreePath       = "/faultline/tree"
	IOPath         = "/faultline/io"
	CachePath      = "/faultline/cache"
	HostConfigPath = "/faultline/kit" // cached setup steps may have this path in their files
)

// Config is what every engine is opened with.
type Config struct {
	State   state.Dir
	Session *state.Session
	Env     environ.Env
	// Dagger is a connection that the caller owns. Without one, the Dagger engine makes its own.
	Dagger *dagger.Client
	// HostConfig returns the folder that becomes fl_hostconfig. Its subfolder private/ may hold credentials.
	HostConfig func() (string, error)
	// Hidden names the environment variables that only a step that asks for them may get.
	Hidden []string
	// Chosen says that the user asked for this engine, so it may be downloaded.
	Chosen bool
}

// patience allows for a busy machine, and for a first start, which pulls the engine's image.
const patience = 3 * time.Minute

// WithPatience bounds the wait for an engine that has neither answered nor refused. One that is only late is not absent.
func WithPatience(ctx context.Context) (context.Context, context.CancelFunc) {
	return context.WithTimeoutCause(ctx, patience, fmt.Errorf("no answer in %v", patience))
}

// ErrLost says that no earlier snapshot can be used again, and that the engine's cache may be empty.
var ErrLost = errors.New("the engine has stopped or restarted")

// Scratch makes a new folder in the session's.
func (c Config) Scratch() (string, error) {
	dir := filepath.Join(c.Session.Dir, Nonce())
	return dir, os.Mkdir(dir, 0o777)
}

// Nonce returns a name that was never used before.
func Nonce() string { return strings.ToLower(rand.Text()[:12]) }

// Prelude sets the variables that a Program expects.
func Prelude(tree, io, cache, hostConfig string) string {
	return fmt.Sprintf("fl_tree=%s fl_io=%s fl_cache=%s fl_hostconfig=%s\n", shell.Quote(tree), shell.Quote(io), shell.Quote(cache), shell.Quote(hostConfig))
}

// WriteInputs fills a step's fl_io folder.
func WriteInputs(dir, program string, inputs map[string]string) error {
	if err := os.MkdirAll(filepath.Join(dir, "out"), 0o777); err != nil {
		return err
	}
	for name, text := range inputs {
		file := filepath.Join(dir, name)
		if err := os.MkdirAll(filepath.Dir(file), 0o777); err != nil {
			return err
		}
		if err := os.WriteFile(file, []byte(text), 0o666); err != nil {
			return err
		}
	}
	return os.WriteFile(filepath.Join(dir, ProgramFile), []byte(program), 0o666)
}

// ErrNoStatus says that a step ended before its program could write a status.
var ErrNoStatus = errors.New("the step ended without a status")

// ReadResult reads out/ in a step's fl_io folder.
func ReadResult(dir string) (Result, error) {
	result := Result{Out: map[string]string{}}
	entries, _ := os.ReadDir(filepath.Join(dir, "out"))
	for _, entry := range entries {
		if !entry.Type().IsRegular() {
			continue
		}
		in, err := os.Open(filepath.Join(dir, "out", entry.Name()))
		if err != nil {
			return result, err
		}
		data, err := io.ReadAll(io.LimitReader(in, maxOutput))
		if err = errors.Join(err, in.Close()); err != nil {
			return result, err
		}
		result.Out[entry.Name()] = strings.TrimSpace(string(data))
	}
	if result.Out[StatusFile] == "" {
		// A full disk is the likeliest reason, and trying is the way to find out.
		return result, errors.Join(ErrNoStatus, os.WriteFile(filepath.Join(dir, "probe"), make([]byte, 1<<16), 0o666))
	}
	return result, nil
}

// Finish reads the result of a step whose tree is a local folder, and lets the caller collect from it.
func (s Step) Finish(ioDir, treeDir string) (Result, error) {
	result, err := ReadResult(ioDir)
	if err != nil || s.Collect == nil {
		return result, err
	}
	return result, s.Collect(result, func(...string) (string, error) { return treeDir, nil })
}

// ProxyVariables are passed from the host to every container, as secrets are, since they may hold a password.
var ProxyVariables = []string{"HTTP_PROXY", "HTTPS_PROXY", "NO_PROXY", "ALL_PROXY", "http_proxy", "https_proxy", "no_proxy", "all_proxy"}

// Passed returns the names of the variables that a container gets from the run.
func (c Config) Passed(secrets []string) []string {
	var names []string
	for _, name := range slices.Concat(ProxyVariables, secrets) {
		if c.Env.Get(name) != "" {
			names = append(names, name)
		}
	}
	return names
}

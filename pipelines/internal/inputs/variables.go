package inputs

import (
	"bytes"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"faultline/internal/matrix"
	"faultline/pipelines/internal/git"
)

// maxScriptBytes bounds the files that are searched for the names of variables. A larger one is data.
const maxScriptBytes = 1 << 20

// The kinds of inherited variable, by name. One of no kind counts where a script or a file names it.
var (
	// perRun differ between two runs of the same job, or between two terminals, so they never count.
	perRun = anyOf(
		`_|PWD|OLDPWD|SHLVL|HOSTNAME|TMPDIR|TMP|TEMP|INVOCATION_ID|JOURNAL_STREAM|SYSTEMD_EXEC_PID`,
		`TERM|TERM_.*|COLORTERM|NO_COLOR|COLUMNS|LINES|WINDOWID|TMUX.*|SSH_.*|XDG_SESSION_.*|DBUS_.*`,
		`GITHUB_(RUN_.*|JOB|ACTION|ACTION_.*|EVENT_PATH)|RUNNER_(NAME|TEMP|TRACKING_ID)`,
		`CI_(JOB|PIPELINE|RUNNER|CONCURRENT)_.*|BUILDKITE_(BUILD|JOB|STEP|AGENT)_.*|CIRCLE_(BUILD|WORKFLOW|NODE)_.*`,
		`BUILD_(ID|NUMBER|TAG|URL|DISPLAY_NAME|BUILDID|BUILDNUMBER)|EXECUTOR_NUMBER|JENKINS_.*COOKIE|SLURM_.*`,
		// Faultline sets these for each step, or reads them itself.
		`CUDA_VISIBLE_DEVICES|FAULTLINE_.*`,
	)
	// ofCISystem describe the job. Some end as a tool's do, but no compiler reads them.
	ofCISystem = anyOf(`(GITHUB|RUNNER|CI|GITLAB|BUILDKITE|CIRCLE|JENKINS|HUDSON|TEAMCITY|AGENT|SYSTEM|XDG)_.*`)
	// readByTools change what compilers, build tools and runtimes do, so they count though no script names them.
	readByTools = anyOf(
		`CC|CXX|CPP|FC|F77|AS|AR|LD|NM|RANLIB|STRIP|LIBS|LDLIBS|PKG_CONFIG.*|SDKROOT|DEVELOPER_DIR|.*_DEPLOYMENT_TARGET`,
		`.*FLAGS|.*PATH|.*_(HOME|ROOT|OPTS|OPTIONS)`,
		`(LD|DYLD|GCC|CMAKE|CTEST|GTEST|CONAN|VCPKG|OMP|MKL|NVCC|NCCL|TORCH|HIP|ROCM)_.*|CUDA.*`,
		`(MAVEN|GRADLE|ORG_GRADLE|SBT|SPARK|PYSPARK|HADOOP)_.*|JAVA_VERSION|JAVACMD`,
		`PYTHON.*|VIRTUAL_ENV|(PIP|UV|PYENV|PYTEST|CONDA|MAMBA|SETUPTOOLS)_.*`,
		`GO(OS|ARCH|AMD64|ROOT|PROXY|TOOLCHAIN|EXPERIMENT|DEBUG|WORK)|RUST.*|(CGO|CARGO|NPM_CONFIG)_.*|NODE_ENV`,
		`LANG|LC_.*|TZ|BASH_ENV`,
	)
	// credential counts only as set or not, since even the hash of a short password gives it away.
	credential = regexp.MustCompile(`(?i)SECRET|PASSW|PASSPHRASE|CREDENTIAL|TOKEN(_|$)|(API|ACCESS|PRIVATE)_?KEY|(^|_)(PASS|PWD|PAT|AUTH)$`)
	// switchValue is no credential, whatever its variable is called.
	switchValue = anyOf(`(?i)|\d|true|false|yes|no|on|off`)
)

func anyOf(patterns ...string) *regexp.Regexp {
	return regexp.MustCompile(`^(` + strings.Join(patterns, "|") + `)$`)
}

// variables are the inherited variables that may count.
type variables struct {
	values map[string]string // without secrets
	always []string          // the names of those that tools read
}

func (r *Reader) inherited() *variables {
	r.readVariables.Do(func() {
		r.variables.values = map[string]string{}
		for _, entry := range r.Inherited {
			name, value, _ := strings.Cut(entry, "=")
			if perRun.MatchString(name) {
				continue
			}
			if credential.MatchString(name) && !switchValue.MatchString(value) {
				value = "set"
			}
			r.variables.values[name] = git.Redact(r.Secrets.String(value))
			if readByTools.MatchString(name) && !ofCISystem.MatchString(name) {
				r.variables.always = append(r.variables.always, name)
			}
		}
	})
	return &r.variables
}

// namedIn returns the variables whose names are words of a text. Going by words finds $NAME in a script, $(NAME) in a
// Makefile and getenv("NAME") in any language.
func (v *variables) namedIn(text []byte) []string {
	var names []string
	for word := range bytes.FieldsFuncSeq(text, endsName) {
		if _, isSet := v.values[string(word)]; isSet {
			names = append(names, string(word))
		}
	}
	return sorted(names)
}

func endsName(r rune) bool {
	isLetter := 'A' <= r && r <= 'Z' || 'a' <= r && r <= 'z'
	isDigit := '0' <= r && r <= '9'
	return !isLetter && !isDigit && r != '_'
}

// cellVariables returns a hash of the variables that count for any of a cell's steps.
func (r *Reader) cellVariables(spec *matrix.Spec, files *Files) string {
	mentioned, _ := files.cellNames.Do(struct{}{}, func() ([]string, error) { return files.mentions(files.Paths), nil })
	var hashes []string
	for _, step := range steps(spec) {
		if step.Script != "" {
			hashes = append(hashes, r.stepVariables(spec, step, mentioned))
		}
	}
	return hash(hashes)
}

// stepVariables returns a hash of the variables that count for a step whose files mention these names.
func (r *Reader) stepVariables(spec *matrix.Spec, step matrix.Step, mentioned []string) string {
	inherited := r.inherited()
	texts := append([]string{step.Script}, spec.Shell...)
	for _, own := range step.Env {
		texts = append(texts, own.Text) // a script may evaluate it
	}
	named := inherited.namedIn([]byte(strings.Join(texts, "\n")))
	counted := map[string]string{}
	for _, name := range slices.Concat(inherited.always, named, mentioned) {
		counted[name] = inherited.values[name]
	}
	for _, own := range step.Env {
		delete(counted, own.Name) // the step never sees the inherited value
	}
	return hash(counted)
}

// mentions returns the inherited variables that some of the files name.
func (f *Files) mentions(files []string) []string {
	var names []string
	for _, file := range files {
		// A workflow names all that it sets, for Faultline and not for the step.
		if f.uncounted[file] || strings.HasPrefix(file, ".github/workflows/") {
			continue
		}
		found, _ := f.mentioned.Do(file, func() ([]string, error) {
			return f.reader.inherited().namedIn(readScript(filepath.Join(f.Root, file))), nil
		})
		names = append(names, found...)
	}
	return sorted(names)
}

// Contain reports whether a pattern is in the text of any of the files that count.
func (f *Files) Contain(pattern *regexp.Regexp) bool {
	return slices.ContainsFunc(f.counted(), func(file string) bool { return pattern.Match(readScript(filepath.Join(f.Root, file))) })
}

// readScript returns a file's text, or nothing if it is large or binary.
func readScript(path string) []byte {
	info, err := os.Stat(path)
	if err != nil || !info.Mode().IsRegular() || info.Size() > maxScriptBytes {
		return nil
	}
	text, _ := os.ReadFile(path)
	if bytes.IndexByte(text, 0) >= 0 {
		return nil
	}
	return text
}

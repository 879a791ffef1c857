package triage

import (
	"regexp"

	"faultline/internal/record"
)

// defaultHints serve where a rule has no hint of its own. They must fit every ecosystem that the kind occurs in.
var defaultHints = map[record.Kind]string{
	record.JVMCrash:             "Check that the native libraries in the crashing frame were built against the same headers and versions.",
	record.JNILink:              "Check that the native library is on the library path, and comes from the same build as the code that loads it.",
	record.MissingClass:         "Check that the package that provides this is installed where the program ran, in the expected version.",
	record.BinaryIncompat:       "Check that the code runs against the same library versions that it was built for.",
	record.JDKMismatch:          "Check that this JDK is one that the build tool, its plugins and the libraries support.",
	record.CompilerCrash:        "The compiler itself failed: try its next release, or turn off the optimization that triggers it.",
	record.CompileError:         "Check whether a dependency changed the API that this line uses.",
	record.Toolchain:            "Check that the compilers, build tools and system libraries are installed, in versions that work together.",
	record.DependencyResolution: "Check that this name and version are published, and can be installed with the rest.",
	record.CUDARuntime:          "Run the test under compute-sanitizer to find the first bad call or access.",
	record.OutOfMemory:          "Raise the memory limit, or lower the parallelism.",
	record.TestFailure:          "Compare the test's result with that of the last passing versions.",
	record.Timeout:              "Check the end of the log for what hung, or raise the time limit.",
	record.NoTests:              "Check that the tests are found and not skipped, and that `reports` names the files they write.",
	record.Unknown:              "No rule knows this failure: read the lines shown, and consider adding a rule to matrix.yaml.",
	record.GPUDriver:            "Check nvidia-smi on the runner: the device must be visible, and its driver new enough for this CUDA.",
	record.Network:              "Check the mirror, proxy and credentials, then run again.",
	record.DiskFull:             "Free space on the runner, including old images and caches.",
	record.Engine:               "Check that the container engine runs; `faultline doctor` says what is missing.",
}

// jvmHints replace the defaults when the cause is a JVM's.
var jvmHints = map[record.Kind]string{
	record.JNILink:        "Check that the native library is on the library path and comes from the same build as the jar.",
	record.MissingClass:   "Check that the jar with this class is on the classpath of the JVM that failed, in the expected version.",
	record.BinaryIncompat: "Check that the jars on the classpath have the versions that the code was compiled against.",
}

var jvmError = regexp.MustCompile(`\bjava\.\w+\.|JavaPackage|»|main class|load class|Jackson|Py4J`)

// ecosystemHint returns a more exact hint than the kind's default, or "".
func ecosystemHint(kind record.Kind, cause string) string {
	hint := jvmHints[kind]
	if hint == "" || !jvmError.MatchString(cause) {
		return ""
	}
	return hint
}

const (
	jvmCrashHint    = "Native code crashed: keep hs_err_pid*.log among the artifacts, or look for a core dump."
	nativeCrashHint = "Native code crashed: run it under a debugger or a sanitizer, or look for a core dump."
)

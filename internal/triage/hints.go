package triage

import "faultline/internal/record"

// defaultHints serve where a rule has no hint of its own.
var defaultHints = map[record.Kind]string{
	record.JVMCrash:             "Check that the native libraries in the crashing frame were built against the same headers and versions.",
	record.JNILink:              "Check that the native library is on the library path and comes from the same build as the jar.",
	record.MissingClass:         "Check that the jar with this class is on the classpath of the JVM that failed, in the expected version.",
	record.BinaryIncompat:       "Check that the code runs against the same Scala, Spark and library versions that it was compiled against.",
	record.JDKMismatch:          "Check that this JDK is one that the Scala, Spark and build tool versions support.",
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

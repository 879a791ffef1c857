package record

import (
	"cmp"
	"slices"
)

// Kind is a class of failure.
type Kind string

// The kinds. The last four are the infrastructure's.
const (
	JVMCrash             Kind = "jvm-crash"
	JNILink              Kind = "jni-link"
	MissingClass         Kind = "missing-class"
	BinaryIncompat       Kind = "binary-incompat"
	JDKMismatch          Kind = "jdk-mismatch"
	CompilerCrash        Kind = "compiler-crash"
	CompileError         Kind = "compile-error"
	Toolchain            Kind = "toolchain"
	DependencyResolution Kind = "dependency-resolution"
	CUDARuntime          Kind = "cuda-runtime"
	OutOfMemory          Kind = "out-of-memory"
	TestFailure          Kind = "test-failure"
	Timeout              Kind = "timeout"
	NoTests              Kind = "no-tests"
	Unknown              Kind = "unknown"
	GPUDriver            Kind = "gpu-driver"
	Network              Kind = "network"
	DiskFull             Kind = "disk-full"
	Engine               Kind = "engine"
)

// Kinds lists every kind.
var Kinds = []Kind{
	JVMCrash, JNILink, MissingClass, BinaryIncompat, JDKMismatch, CompilerCrash, CompileError, Toolchain,
	DependencyResolution, CUDARuntime, OutOfMemory, TestFailure, Timeout, NoTests, Unknown,
	GPUDriver, Network, DiskFull, Engine,
}

// Infra reports whether failures of this kind are the infrastructure's, and so evidence of nothing.
func (k Kind) Infra() bool { return slices.Contains([]Kind{GPUDriver, Network, DiskFull, Engine}, k) }

// Stage is the part of a cell that failed.
type Stage string

// The stages, in the order in which they run.
const (
	StageImage     Stage = "image"
	StageToolchain Stage = "toolchain"
	StageSetup     Stage = "setup"
	StageBuild     Stage = "build"
	StageTest      Stage = "test"
)

var stages = []Stage{StageImage, StageToolchain, StageSetup, StageBuild, StageTest}

// Before reports whether both stages are known, and s runs first.
func (s Stage) Before(other Stage) bool {
	i := slices.Index(stages, s)
	return i >= 0 && i < slices.Index(stages, other)
}

// Failure is one test that failed, or a step that broke outside any test.
type Failure struct {
	Kind  Kind   `json:"kind"`
	Infra bool   `json:"infra"`
	Cause string `json:"cause"` // the line of the log that says why
	// Signature is equal for two logs of one fault. It starts with its scheme, as in "v2:".
	Signature string `json:"signature"`
	// Aliases are the signatures that earlier schemes, or less evidence, give this failure.
	Aliases  []string `json:"aliases,omitempty"`
	Test     string   `json:"test,omitempty"` // the failing test
	Hint     string   `json:"hint,omitempty"` // one sentence on what to check
	Line     int      `json:"line,omitempty"` // of Cause in the log, from 1
	Excerpt  []string `json:"excerpt,omitempty"`
	Crash    *Crash   `json:"crash,omitempty"`
	Stage    Stage    `json:"stage,omitempty"`
	ExitCode int      `json:"exit_code,omitempty"`

	// InTest says that the runner reported Test as failed. Otherwise Test is only where the step broke.
	InTest bool `json:"in_test,omitempty"`
	// Among is how many tests ran, if no report says which.
	Among   int    `json:"among,omitempty"`
	Flaky   bool   `json:"flaky,omitempty"` // it went away on a retry
	Allowed bool   `json:"allowed"`
	Reason  string `json:"reason,omitempty"` // of the rule that allows it

	// The history adds the rest.
	Trend      Trend  `json:"trend,omitempty"`
	Since      string `json:"since,omitempty"`       // the run in which its cause began
	LastPassed string `json:"last_passed,omitempty"` // the last run in which this cell was free of it
	// Origin is the signature of its cause, if that is not its own: its message has changed since the test began to
	// fail, or it began to fail together with other tests.
	Origin string `json:"origin,omitempty"`
	// Behind is the signature that the first release, which kept one failure of a cell, reported in its place.
	// While that failure lasts, its issue and its bisect stand for this one too.
	Behind string `json:"behind,omitempty"`
}

// CauseID is equal for the failures that one fix would mend.
func (f *Failure) CauseID() string { return cmp.Or(f.Origin, f.Signature) }

// Is reports whether signature, of this or an earlier scheme, names the failure or its cause.
func (f *Failure) Is(signature string) bool {
	if f == nil {
		return false
	}
	return f.Signature == signature || f.CauseID() == signature || slices.Contains(f.Aliases, signature)
}

// Same reports whether two failures are one, in any scheme that both have.
func (f *Failure) Same(other *Failure) bool {
	if f == nil || other == nil {
		return false
	}
	return f.Is(other.Signature) || other.Is(f.Signature)
}

// Crash is what a JVM's hs_err file says.
type Crash struct {
	Signal    string   `json:"signal,omitempty"`
	Frame     string   `json:"frame,omitempty"` // the problematic frame, demangled
	JavaFrame string   `json:"java_frame,omitempty"`
	Libraries []string `json:"libraries,omitempty"`
}

// Finding is version skew seen in built files.
type Finding struct {
	Kind    string   `json:"kind"`
	Message string   `json:"message"`
	Paths   []string `json:"paths"`
	// Skew is set if the kind is CommitSkewKind.
	Skew *CommitSkew `json:"skew,omitempty"`
}

package triage

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"faultline/internal/record"
)

// An error that names a class, a symbol or a key is the same fault wherever it shows. One that names nothing is
// not: two time-outs have only their kind in common. So its signature also holds where it happened.

// reach is how far two failures with the same words may be apart, and still be one fault.
type reach int

const (
	anywhere reach = iota
	inStep         // the same stage of the same example
	inTest         // and the same test
)

func (diag diagnosis) reach() reach {
	switch {
	case diag.byUserRule:
		return anywhere // the user's groups say what names it
	case diag.nameless, diag.kind == record.Timeout, diag.kind == record.OutOfMemory:
		return inTest
	case diag.kind.Infra():
		return anywhere
	case diag.local, diag.kind == record.NoTests:
		return inStep
	case diag.kind == record.CUDARuntime:
		return inStep // CUDA reports the error again at every later call, and so in every later test
	case diag.kind == record.TestFailure && !diag.inTest:
		return inStep
	case diag.rank <= rankErrorLine && (diag.kind != record.Unknown || diag.rank == 0):
		return inStep // an exit code, or a last line that speaks of no error
	case diag.kind == record.Unknown && !Distinctive(diag.cause):
		return inStep
	case diag.kind == record.JVMCrash && (diag.crash == nil || diag.crash.Frame+diag.crash.JavaFrame == ""):
		return inStep
	}
	return anywhere
}

var (
	word = regexp.MustCompile(`[\pL_][\pL\d_]+`)
	// The words of messages that only say that something is wrong.
	fillers = strings.Fields(`a an the is are was were has have had be been to of in on at for with and or by it this that
		some something one more not no did does do could cannot there went got occurred see above below please
		error errors fail fails failed failure failures fatal wrong bad invalid incorrect unexpected broken boom oops
		assertion assertionerror assertionfailederror exception runtimeerror runtimeexception testfailedexception
		java lang org junit opentest4j scalatest exceptions framework
		test tests check checks case step script command process program build make run running job
		result results answer output value values data true false null none
		exit exited exiting code status returned non zero aborted abort aborting segfault segmentation fault core dumped killed terminated`)
	// An assertion that compares values, and so quotes data.
	compares = regexp.MustCompile(`(?i)expect|\bassert |[!=<>]=|equal|differ|match|\bclose\b|contain|should|but (?:was|got|found)|\bwas not\b|: Failure\b|DID NOT RAISE`)
)

// Distinctive reports whether a cause says more than that something failed, or that two values differ.
func Distinctive(cause string) bool {
	if compares.MatchString(cause) || isStockError(cause) {
		return false
	}
	return slices.ContainsFunc(word.FindAllString(strings.ToLower(cause), -1), func(w string) bool {
		return !slices.Contains(fillers, w)
	})
}

var stockErrors = []string{
	"by zero", "out of range", "out of bounds", "OutOfBounds", "NoneType", "NullPointerException", "NoSuchElementException",
	"requirement failed", "StopIteration", "recursion depth", "StackOverflowError", "ConcurrentModificationException",
	"values to unpack", "CalledProcessError", "SystemExit", "math domain error", "std::bad_", "_M_range_check", "map::at",
}

var bareException = regexp.MustCompile(`(?:Error|Exception)(?::\W*(?:\d[\d.]*|null|None|(?i:failed|error|unexpected))?\W*)?$`)

// isStockError reports whether the language wrote an exception's message, so that unrelated bugs share it.
func isStockError(cause string) bool {
	return containsAny(cause, stockErrors) || bareException.MatchString(cause)
}

var (
	pythonFrame  = regexp.MustCompile(`^File "(?:.*/)?([^/"]+)", line \d+, in (\S+)`)
	pytestFrame  = regexp.MustCompile(`^(?:\S*/)?(\S+\.py):\d+:(?: in (\S+)| \w+)?$`)
	pythonDef    = regexp.MustCompile(`^(?:async )?def (\w+)`)
	runtimeFrame = regexp.MustCompile(`^(?:java|jdk|sun|scala|kotlin)\.`)
)

// thrownAt returns the function in which a test's root exception was thrown, or "".
func (d *document) thrownAt() string {
	site := ""
	function := "" // the last whose source pytest showed
	inJavaTrace := false
	for _, l := range d.lines {
		text := strings.TrimPrefix(l.text, "at ")
		if m := pythonDef.FindStringSubmatch(text); m != nil {
			function = m[1]
		}
		// Python prints the innermost frame last. Java prints it first, under each cause.
		if m := pythonFrame.FindStringSubmatch(text); m != nil {
			site = m[1] + " " + m[2]
		} else if m := pytestFrame.FindStringSubmatch(text); m != nil {
			site = m[1] + " " + cmp.Or(m[2], function)
		} else if m := frameMethod.FindStringSubmatch(text); m != nil && l.isFrame && !inJavaTrace && !runtimeFrame.MatchString(m[1]) {
			site = m[1] + "." + m[2]
			inJavaTrace = true
		}
		inJavaTrace = inJavaTrace && l.isFrame
	}
	return site
}

package triage

import (
	"regexp"
	"slices"
	"strings"
	"testing"

	"faultline/internal/record"
)

// v1Signature returns the signature that scheme v1 gives a failure.
func v1Signature(f record.Failure) string {
	i := slices.IndexFunc(f.Aliases, func(s string) bool { return strings.HasPrefix(s, "v1:") })
	return f.Aliases[i]
}

func pipConflictLog(headline string, reasons ...string) string {
	return "ERROR: Cannot install " + headline + " because these package versions have conflicting dependencies.\n" +
		"The conflict is caused by:\n    " + strings.Join(reasons, "\n    ")
}

func cmakeLog(at string, message ...string) string {
	return "CMake Error at " + at + ":\n  " + strings.Join(message, "\n  ")
}

func gradleLog(chain ...string) string {
	log := "* What went wrong:\nExecution failed for task ':app:build'.\n"
	for depth, cause := range chain {
		log += strings.Repeat("   ", depth) + "> " + cause + "\n"
	}
	return log
}

func gradleVariantLog(module, java string) string {
	return gradleLog("Could not resolve "+module+".", "No matching variant of "+module+" was found.") +
		"       - Incompatible because this component declares a component compatible with Java " + java +
		" and the consumer needed a component compatible with Java 11"
}

func veloxLog(task, reason, expression string) string {
	return "a.SparkException: Task " + task + " failed: a.NativeException: Exception: VeloxRuntimeError\nError Source: RUNTIME\n" +
		"Reason: " + reason + "\nExpression: " + expression + "\nFunction: check"
}

func wheelLog(name, message string) string {
	return "Collecting " + name + "\n  × python setup.py egg_info did not run successfully.\n  ╰─> [3 lines of output]\n" +
		"      Traceback (most recent call last):\n        File \"setup.py\", line 1, in <module>\n      " + message + "\n      [end of output]"
}

func ncclLog(rank, reason string) string {
	prefix := "[rank" + rank + "]: "
	return prefix + "RuntimeError: NCCL error in: a.cpp:3, unhandled system error\n" + prefix + "Last error:\n" + prefix + reason
}

func faulthandlerLog(thread, function string) string {
	return "Fatal Python error: Segmentation fault\nCurrent thread " + thread + " (most recent call first):\n  File \"/env/io.py\", line 3 in " + function
}

// faultsOfTools are rows like those of faults, for messages whose first line does not name the fault.
var faultsOfTools = [][]string{
	{"ImportError: cannot import name 'Table' from 'wren' (/a/python3.9/wren/__init__.py)", "E   ImportError: cannot import name 'Table' from 'wren' (unknown location)"},
	{"ImportError: cannot import name 'Table' from 'heron' (/a/python3.9/heron/__init__.py)"},
	{"ImportError: cannot import name 'Plan' from 'wren' (/a/python3.9/wren/__init__.py)"},
	{"AttributeError: module 'wren' has no attribute 'sum'", "AttributeError: module 'wren' has no attribute 'sum'. Did you mean: 'nansum'?"},
	{"AttributeError: module 'wren' has no attribute 'max'"},
	{"[rank0]: ValueError: batch is empty", "[rank3]: ValueError: batch is empty"},
	{"[rank0]: ValueError: batch is too large"},
	{wheelLog("wren==1.0", "RuntimeError: no BLAS"), wheelLog("wren==1.1", "RuntimeError: no BLAS") + "\nerror: metadata-generation-failed"},
	{wheelLog("heron==1.0", "RuntimeError: no BLAS")},
	{wheelLog("wren==1.0", "RuntimeError: no LAPACK")},

	{
		pipConflictLog("-r req.txt (line 3)", "The user requested heron==1", "wren 2.0 depends on heron>=3"),
		pipConflictLog("heron==1 and wren", "The user requested heron==1", "wren 2.1 depends on heron>=3", "wren 2.0 depends on heron<4 and >=3"),
	},
	{pipConflictLog("-r req.txt (line 3)", "The user requested tern==1", "wren 2.0 depends on tern>=3")},
	{
		"error: No solution found when resolving dependencies\n  cause: Because there is no version of wren==99 and you require wren==99, it is unsatisfiable.",
		"  × No solution found when resolving dependencies:\n  ╰─▶ Because there is no version of\n      wren==98.1 and you require wren==98.1, it is unsatisfiable.",
	},
	{"error: No solution found when resolving dependencies\n  cause: Because there is no version of tern==99 and you require tern==99, it is unsatisfiable."},
	{"Because app depends on kite (2.0) which depends on lark (>=3), lark is required.\nSo, because app depends on lark (1.2), version solving failed."},
	{"Because app depends on swift (2.0) which depends on lark (>=3), lark is required.\nSo, because app depends on lark (1.2), version solving failed."},
	{"The following packages are incompatible\n├─ python =3.12 is requested;\n└─ kite =1 is not installable", "The following packages are incompatible\n├─ kite =2 is installable\n│  └─ a;\n└─ python =3.13 conflicts"},
	{"The following packages are incompatible\n├─ python =3.12 is requested;\n└─ lark =1 is not installable"},

	{gradleVariantLog("org.wren:core:2.0", "17"), gradleVariantLog("org.wren:core:2.1", "21")},
	{gradleVariantLog("org.wren:sql:2.0", "17")},
	{gradleLog("Entry a.properties is a duplicate.")},
	{gradleLog("The manifest has no main class.")},
	{"[error] -- [E008] Not Found Error: /a/Scan.scala:7:9 ---\n[error] 7 |  p.rows\n[error]   |  ^^^\n[error]   |  value rows is not a member of Plan",
		"-- [E008] Not Found Error: /b/Scan.scala:71:2 -----\n71 |  q.rows\n   |  ^^^\n   |  value rows is not a member of Plan"},
	{"[error] -- [E008] Not Found Error: /a/Scan.scala:7:9 ---\n[error] 7 |  p.size\n[error]   |  ^^^\n[error]   |  value size is not a member of Plan"},
	{"e: file:///a/Main.kt:12:5 Unresolved reference: plan", "e: /b/Main.kt: (3, 1): Unresolved reference: plan"},
	{"e: file:///a/Main.kt:12:5 Unresolved reference: scan"},

	{
		cmakeLog("a.cmake:6 (set_target_properties)", `The link interface of target "a" contains:`, "  wren::core", "but the target was not found."),
		cmakeLog("CMakeLists.txt:4 (target_link_libraries)", `Target "b" links to:`, "  wren::core", "but the target was not found."),
	},
	{cmakeLog("a.cmake:6 (set_target_properties)", `The link interface of target "a" contains:`, "  heron::core", "but the target was not found.")},
	{
		cmakeLog("a.txt:3 (find_package)", "Could not find a package configuration file provided by", `"Wren" with any of the following names:`),
		cmakeLog("a.txt:9 (find_package)", `Could not find a package configuration file provided by "Wren" (requested`, "version 2) with any of the following names:"),
	},
	{cmakeLog("a.txt:3 (find_package)", "Could not find a package configuration file provided by", `"Heron" with any of the following names:`)},
	{cmakeLog("deps/wren/CMakeLists.txt:1 (cmake_minimum_required)", "Compatibility with CMake < 3.5 has been removed from CMake.")},
	{cmakeLog("deps/heron/CMakeLists.txt:1 (cmake_minimum_required)", "Compatibility with CMake < 3.5 has been removed from CMake.")},
	{cmakeLog("a.txt:3 (add_library)", "Cannot find source file:", "  a.c")},
	{cmakeLog("a.txt:3 (add_library)", "Cannot find source file:", "  b.c")},

	{veloxLog("3", "(1 vs. 0)", "keys.size() == n"), veloxLog("71", "(4 vs. 2)", "keys.size() == n")},
	{veloxLog("3", "(1 vs. 0)", "version == kV1")},
	{ncclLog("0", "Error while creating shared memory segment /dev/shm/nccl-Qxabab"), ncclLog("3", "Error while creating shared memory segment /dev/shm/nccl-zzTopK")},
	{ncclLog("0", "socketStartConnect: Connect to 192.0.2.1<4001> failed")},

	{"xargs: build/scan_test: terminated by signal 11", "run.sh: line 3: 412 Segmentation fault      (core dumped) /ws/build/scan_test"},
	{"xargs: build/scan_test: terminated by signal 6"},
	{"xargs: build/sort_test: terminated by signal 11"},
	{"[ RUN      ] Scan.Empty\nSegmentation fault (core dumped)"},
	{"[ RUN      ] Scan.Nulls\nSegmentation fault (core dumped)"},
	{faulthandlerLog("0x7f01", "decode"), faulthandlerLog("0x7e99", "decode")},
	{faulthandlerLog("0x7f01", "encode")},
	{"subprocess.TimeoutExpired: Command '['wrenc']' timed out after 30 seconds", "subprocess.TimeoutExpired: Command '['wrenc']' timed out after 29.998 seconds"},
	{"subprocess.TimeoutExpired: Command '['heronc']' timed out after 30 seconds"},
	{"+ curl -f https://a.example/wren-1.0.tgz\ncurl: (22) The requested URL returned error: 404", "+ curl -f https://b.example/wren-2.0.tgz\ncurl: (22) The requested URL returned error: 404"},
	{"+ curl -f https://a.example/heron-1.0.tgz\ncurl: (22) The requested URL returned error: 404"},
}

func TestOneSignatureAFaultOfATool(t *testing.T) {
	owner := map[string]string{}
	for _, logs := range faultsOfTools {
		first := explain(t, logs[0], Evidence{})
		other, taken := owner[first.Signature]
		if taken {
			t.Errorf("two faults share a signature:\n%s\n%s", other, logs[0])
		}
		owner[first.Signature] = logs[0]
		for _, log := range logs[1:] {
			if explain(t, log, Evidence{}).Signature != first.Signature {
				t.Errorf("one fault has two signatures:\n%s\n%s", logs[0], log)
			}
		}
	}
}

func TestExitCodesOfWrappersAndTests(t *testing.T) {
	const survived = "java.io.IOException: closed\n\tat a.B.c(B.java:1)\nepoch 3\n"
	for code, samples := range map[int][]sample{
		124: {
			{"silent", "", record.Timeout, "124", ""},
			{"a test hangs", "[ RUN      ] A.Hangs\n", record.Timeout, "124", "A.Hangs"},
			{"after an exception that it survived", survived, record.Timeout, "124", ""},
			{"after a known fault", "a.c:1:1: error: no\n", record.CompileError, "error: no", ""},
		},
		139: {
			{"a test dies", "[ RUN      ] A.Dies\n", record.TestFailure, "SIGSEGV", "A.Dies"},
			{"a JVM dies", "+ java -jar a.jar\n", record.JVMCrash, "SIGSEGV", ""},
		},
	} {
		for _, s := range samples {
			s.check(t, explain(t, s.log, Evidence{ExitCode: code}))
		}
	}
}

var (
	jvmAdvice    = regexp.MustCompile(`(?i)scala|spark|\bjars?\b|classpath|\bJVM\b|\bJDK\b|-Xmx|hs_err|kotlin`)
	pythonAdvice = regexp.MustCompile(`(?i)python|numpy|\bwheel\b`)
	jvmLog       = regexp.MustCompile(`(?i)java|scala|spark|gradle|maven|surefire|kotlin|\bsbt\b|\bJVM\b|\bJDK\b|\.jar\b|\.kt\b|main class|»|\[ERROR\]|What went wrong`)
	pythonLog    = regexp.MustCompile(`(?i)python|numpy|\.py\b|\bpip\b|\buv\b|Traceback|ImportError|ModuleNotFound|AttributeError|build backend|wheel`)
)

func TestHintsFitTheEcosystem(t *testing.T) {
	for kind, hint := range defaultHints {
		onlyOfJVMs := kind == record.JDKMismatch || kind == record.JVMCrash
		if jvmAdvice.MatchString(hint) && !onlyOfJVMs || pythonAdvice.MatchString(hint) {
			t.Errorf("%s occurs in any ecosystem, but its hint is %q", kind, hint)
		}
	}
	logs := slices.Concat(faultsOfTools...)
	for _, s := range allSamples(t) {
		logs = append(logs, s.log)
	}
	for _, log := range logs {
		for _, code := range []int{1, 139} {
			hint := explain(t, log, Evidence{ExitCode: code}).Hint
			if jvmAdvice.MatchString(hint) && !jvmLog.MatchString(log) || pythonAdvice.MatchString(hint) && !pythonLog.MatchString(log) {
				t.Errorf("the hint %q does not fit:\n%s", hint, log)
			}
		}
	}
}

// A PySpark log speaks of Java and Spark throughout, and its Python errors still need Python's advice.
func TestPythonErrorsGetNoAdviceOnJars(t *testing.T) {
	const spark = "25/01/02 03:04:05 INFO SparkContext: Java version 17\nreading\n"
	for _, message := range []string{
		"ValueError: numpy.dtype size changed, may indicate binary incompatibility.",
		"RuntimeError: module compiled against API version 0x10 but this version of numpy is 0xe",
		"ImportError: /env/wren/_core.so: undefined symbol: _ZN4wren3sumEv",
		"OSError: libwren.so: cannot open shared object file: No such file or directory",
		"ModuleNotFoundError: No module named 'wren'",
		"astropy.io.fits.verify.VerifyError: the card is not standard",
		"torch.OutOfMemoryError: HIP out of memory. Tried to allocate 2.00 GiB",
	} {
		hint := explain(t, spark+message, Evidence{}).Hint
		if jvmAdvice.MatchString(hint) {
			t.Errorf("%s got the hint %q", message, hint)
		}
	}
}

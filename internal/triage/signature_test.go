package triage

import (
	"flag"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"faultline/internal/record"
)

var pin = flag.Bool("pin", false, "add the signatures of new samples to testdata/v1.tsv")

// Users store signatures. If this test fails, the change belongs in a new scheme: see the constant.
func TestV1SignaturesHold(t *testing.T) {
	table := read(t, "v1.tsv")
	pinned := map[string]string{}
	for row := range strings.Lines(table) {
		signature, name, _ := strings.Cut(strings.TrimSpace(row), "\t")
		pinned[name] = signature
	}
	for _, s := range allSamples(t) {
		f := explain(t, s.log, Evidence{})
		switch want, ok := pinned[s.name]; {
		case !ok && *pin:
			table += fmt.Sprintf("%s\t%s\n", v1Signature(f), s.name)
		case !ok:
			t.Errorf("%s has no pinned signature: run with -pin", s.name)
		case !f.Is(want):
			t.Errorf("%s: %s is neither the signature %s nor among the aliases %v", s.name, want, f.Signature, f.Aliases)
		}
	}
	if *pin {
		if err := os.WriteFile("testdata/v1.tsv", []byte(table), 0o644); err != nil {
			t.Fatal(err)
		}
	}
}

func TestALaterSchemeKeepsTheOldSignature(t *testing.T) {
	const log = "licence check: seat 4 is taken\n"
	old := explain(t, log, Evidence{})
	later := newRuleSet(2, slices.Concat([]rule{{schemeRange: schemeRange{since: 2}, kind: record.Toolchain, patterns: []string{`licence check`}}}, testRules))
	result, err := explainWith(later, strings.NewReader(log), Evidence{})
	f := result.Failures[0]
	if err != nil || f.Kind != record.Toolchain || !strings.HasPrefix(f.Signature, "v2:") || !f.Is(old.Aliases[0]) {
		t.Errorf("got %+v, %v; want a v2 toolchain failure that answers to %s", f, err, old.Signature)
	}
}

func crashLog(pc, frame, java string) string {
	log := "# A fatal error has been detected by the Java Runtime Environment:\n#  SIGSEGV (0xb) at pc=" + pc + ", pid=7, tid=8\n# Problematic frame:\n# " + frame + "\n"
	if java != "" {
		log += "Java frames: (J=compiled Java code, j=interpreted, Vv=VM code)\n" + java + "\n"
	}
	return log
}

func junitLog(test, message string) string {
	return "[ERROR] " + test + " -- Time elapsed: 0.1 s <<< FAILURE!\n" + message + "\n"
}

// Each row is one fault. Its logs must share a signature, which no other row has.
var faults = [][]string{
	{crashLog("0x7f01", "C  [libcudf123456789.so+0x10]  cudf::gather(cudf::table_view const&)+0x1e", ""),
		crashLog("0x7e99", "C  [libcudf987654.so+0x2f0]  _ZN4cudf6gatherEi+0x4", "j  a.Table.gather(J)J+0")},
	{crashLog("0x7f01", "C  [libcudf123456789.so+0x10]  cudf::scatter(cudf::table_view const&)+0x1e", "")},
	{crashLog("0x7f01", "C  [libk.so+0x10]  void cub::CUB_200500_SM_520::Scan<int>(int)+0x1", ""),
		crashLog("0x7f01", "C  [libk.so.2+0x10]  void cub::CUB_200805_SM_520_800::Scan<int, true>(int) [clone .isra.0]+0x1", "")},
	{crashLog("0x0000", "C  0x0000000000000000", "j  udf.Total.evaluate([J)[J+0"),
		crashLog("0x0000", "C  [libengine.so+0x1117]  engine::total(int)+0x1e", "J 812  udf.Total.evaluate([J)[J (0 bytes) @ 0x7f [0x7f+0x1]")},
	{crashLog("0x0000", "C  0x0000000000000000", "j  udf.Mean.evaluate([J)[J+0")},
	{crashLog("0x7f01", "C  [libc.so.6+0x10]  __memmove_avx_unaligned_erms+0x1", "j  a.Buffer.copy(JJ)V+0"), crashLog("0x7f01", "C  [libc-2.28.so+0x99]", "j  a.Buffer.copy(JJ)V+0")},
	{crashLog("0x7f01", "C  [libc.so.6+0x10]  __memmove_avx_unaligned_erms+0x1", "j  a.Buffer.fill(JJ)V+0")},
	{crashLog("0x7f01", "C  [tern5520918374461.so+0x42]", ""), crashLog("0x7f02", "C  [tern77120.so+0x43]", "")},
	{crashLog("0x7f01", "C  [heron5520918374461.so+0x42]", "")},
	{"java.lang.UnsatisfiedLinkError: 'int t.Table.count(long[], java.lang.String)'", "Caused by: java.lang.UnsatisfiedLinkError: t.Table.count([JLjava/lang/String;)I"},
	{"java.lang.UnsatisfiedLinkError: 'int t.Table.count(long[])'"},
	{"java.lang.UnsatisfiedLinkError: 'int t.Table.sum(long[])'"},
	{"java: symbol lookup error: /tmp/a123456.so: undefined symbol: _ZN1a3sumEv", "java.lang.UnsatisfiedLinkError: /tmp/x/a99.so: /tmp/x/a99.so: undefined symbol: _ZN1a3sumEv"},
	{"java: symbol lookup error: /tmp/a123456.so: undefined symbol: _ZN1a3maxEv"},
	{"java.lang.UnsatisfiedLinkError: /tmp/a1.so: libcudart.so.11.0: cannot open shared object file", "java.lang.UnsatisfiedLinkError: /x/a2.so: libcudart.so.12: cannot open shared object file"},
	{"java.lang.UnsatisfiedLinkError: /tmp/a1.so: librmm.so: cannot open shared object file"},
	{"java.lang.NoClassDefFoundError: org/wren/Plan", "25/01/02 03:04:05 WARN TaskSetManager: Lost task 1.0 (TID 9): java.lang.ClassNotFoundException: org.wren.Plan"},
	{"java.lang.NoClassDefFoundError: org/wren/Scan"},
	{"java.lang.NoClassDefFoundError: org/heron/Plan"},
	{"java.lang.NoSuchMethodError: 'void a.B.<init>(int)'", "java.lang.NoSuchMethodError: a.B.<init>(I)V"},
	{"java.lang.NoSuchMethodError: 'void a.B.<init>(long)'"},
	{"[ERROR] Could not find artifact org.wren:core_2.12:jar:3.5.1 in central", "[ERROR] Failure to find org.wren:core_2.13:jar:4.0.0-SNAPSHOT in https://repo.ci.example"},
	{"[ERROR] Could not find artifact org.wren:sql_2.12:jar:3.5.1 in central"},
	{"/a/x.cpp:3:1: error: ‘Max’ is not a member of ‘cub’", "../b/x.cpp:31:12: error: 'Max' is not a member of 'cub'"},
	{"/a/x.cpp:3:1: error: 'Min' is not a member of 'cub'"},
	{"A.java:3: error: cannot find symbol\n  symbol: method flush()", "[ERROR] /ws/A.java:[9,2] cannot find symbol\n  symbol:   method flush()"},
	{"A.java:3: error: cannot find symbol\n  symbol: method close()"},
	{junitLog("a.SumTest.adds", "java.lang.AssertionError: expected:<3> but was:<4>"), junitLog("a.SumTest.adds", "java.lang.AssertionError: expected:<3> but was:<-1.5E10>")},
	{junitLog("a.SumTest.adds2", "java.lang.AssertionError: expected:<3> but was:<4>")},
	{junitLog("a.MaxTest.adds", "java.lang.AssertionError: expected:<3> but was:<4>")},
	{junitLog("a.SumTest.adds", "java.lang.NullPointerException\n\tat a.Sum.add(Sum.java:3)"),
		junitLog("a.SumTest.adds", "java.lang.NullPointerException: Cannot invoke \"a.B.c()\" because \"b\" is null\n\tat a.Sum.add(Sum.java:7)")},
	{"FAILED t.py::test_mean[int64][SEED=1, INJECT_OOM] - assert 0.3 == 0.4", "FAILED t.py::test_mean[int64][SEED=429137] - assert 0.5 == 0.1"},
	{"FAILED t.py::test_mean[int32][SEED=1] - assert 0.3 == 0.4"},
	{"FAILED t.py::test_size[1] - assert 0"},
	{"FAILED t.py::test_size[2] - assert 0"},
	{"java.lang.NullPointerException\n\tat scala.tools.nsc.typechecker.Typers$Typer.typed(Typers.scala:1)"},
	{"java.lang.NullPointerException\n\tat scala.tools.nsc.transform.Erasure$Eraser.adapt(Erasure.scala:1)"},
	{"nvcc error   : 'cicc' died due to signal 11"},
	{"nvcc error   : 'ptxas' died due to signal 11"},
	{"2025-01-02 03:04:05 pid 41 bad rows in /tmp/tmp.Ab3dE9xQ2z/out-2.5.0.csv after 12s at f53e725\nmake: *** [Makefile:3: test] Error 1",
		"2026-11-12 13:14:15 pid 90210 bad rows in /tmp/tmp.zzTopKq1Lm/out-2.7.0-rc2.csv after 1.5s at 0a1b2c3d4e5f60718293a4b5c6d7e8f901234567\nmake: *** [Makefile:4: test] Error 1"},
	{"2025-01-02 03:04:05 pid 41 bad columns in /tmp/tmp.Ab3dE9xQ2z/out-2.5.0.csv after 12s at f53e725\nmake: *** [Makefile:3: test] Error 1"},
	{"cannot lock /tmp/spark-0f8fad5b-d9cb-469f-a165-70867728950e for a.B@1b6d3586 on node7.ci.example:4040", "cannot lock /tmp/spark-7c9e6679-7425-40de-944b-e07fc1f90ae7 for a.B@deadbeef on 192.0.2.1:39999"},
	{"cannot read /tmp/tmpa_b3kq0z", "cannot read /var/tmp/tmpqwertyui"},
	{"cannot write /tmp/build.QxTrPz", "cannot write /tmp/build.a8Kq2m", "cannot write /tmp/build.kkWnBe"},
	{"wren-core_2.12-1.0.jar is stale (cccl 2.5.0)", "wren-core_2.13-1.1-SNAPSHOT.jar is stale (cccl f53e72555)", "wren-core_3-25.02.0.jar is stale (cccl v3.0.1)"},
	{"error: probe failed\nrows differ"},
	{"error: probe failed\ncolumns differ"},
	{"java.io.IOException: closed\n\tat a.B.c(B.java:1)\nrows differ"},
	{"java.io.IOException: closed\n\tat a.B.c(B.java:1)\ncolumns differ"},
	{"checking\nFAILED: sum"},
	{"checking\nFAILED: max"},
	{"cc a.c\nmake: *** No rule to make target 'a.h'.  Stop."},
	{"cc a.c\nmake: *** No rule to make target 'b.h'.  Stop."},
	{"worker exited with code 3"},
	{"worker exited with code 4"},
}

func TestOneSignatureAFault(t *testing.T) {
	owner := map[string]string{}
	for _, logs := range faults {
		first := explain(t, logs[0], Evidence{})
		if other, taken := owner[first.Signature]; taken {
			t.Errorf("two faults share a signature:\n%s\n%s", other, logs[0])
		}
		owner[first.Signature] = logs[0]
		for _, log := range logs[1:] {
			if f := explain(t, log, Evidence{}); f.Signature != first.Signature {
				t.Errorf("one fault has two signatures:\n%s\n%s\n%s\n%s", logs[0], log, mask(1, first.Cause, nil), mask(1, f.Cause, nil))
			}
		}
	}
}

func TestValuesAreMasked(t *testing.T) {
	signature := func(log string, values ...string) string { return explain(t, log, Evidence{Values: values}).Signature }
	for _, c := range [][2]string{
		{signature("no driver for bookworm in /state/a b/work", "bookworm", "/state/a b"), signature("no driver for noble in /c/work", "noble", "/c")},
		// A value that is also a word or a number of the message must not change it.
		{signature("stuck on main with code 11", "on", "main", "11"), signature("stuck on main with code 11", "off", "2.5.0", "17")},
		{signature("stuck with inline=on", "on"), signature("stuck with inline=off", "off")},
		{signature("gave up with code=11", "11"), signature("gave up with code=11", "17")},
		{signature("cccl 2.5.0 is stale", "2.5.0"), signature("cccl abcdefa is stale", "abcdefa0123456789abcdefa0123456789abcdef")},
	} {
		if c[0] != c[1] {
			t.Errorf("signatures differ: %v", c)
		}
	}
}

func TestALaterRuleReachesTheMiddleOfALongLog(t *testing.T) {
	filler := strings.Repeat("Finished task 12.0 in stage 4.0\n", 80_000)
	buried := explain(t, filler+"e: file:///src/Plan.kt:3:9 Unresolved reference: open\n"+filler, Evidence{})
	// Scheme 1 did not see that line, and must go on not seeing it.
	unseen := explain(t, filler+filler, Evidence{})
	if buried.Kind != record.CompileError || buried.Line != 80_001 || !buried.Is(unseen.Aliases[0]) {
		t.Errorf("got %+v", buried)
	}
}

// The release before took this error for the code's, and stored this signature.
func TestNewPTXKeepsItsSignature(t *testing.T) {
	f := explain(t, "CUDA error at peaks.cu:41: the provided PTX was compiled with an unsupported toolchain.\n", Evidence{})
	if !f.Infra || f.Signature != "v2:305b7eba1f8ef8dd" {
		t.Errorf("got %+v", f)
	}
}

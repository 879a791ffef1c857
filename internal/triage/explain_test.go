package triage

import (
	"bytes"
	"compress/gzip"
	"errors"
	"io"
	"regexp"
	"strings"
	"testing"
	"testing/iotest"
	"unicode"
	"unicode/utf8"

	utf16 "golang.org/x/text/encoding/unicode"

	"faultline/internal/junit"
	"faultline/internal/record"
)

func TestEvidence(t *testing.T) {
	failed := func(cases ...junit.Case) *junit.Report {
		return &junit.Report{Run: 9, Failed: len(cases), Failures: cases}
	}
	wrongSum := junit.Case{Name: "a.SumTest.adds", Message: "expected: <3> but was: <4>"}
	noGPU := junit.Case{Name: "a.GpuTest.runs", Detail: "a.CudaException: no CUDA-capable device is detected"}
	const noisy = "java.io.IOException: No space left on device\ncurl: (6) Could not resolve host: a.example\n"
	licence := []Rule{{regexp.MustCompile(`seat \d+ is taken`), record.Engine, "Free a seat."}, {regexp.MustCompile(`^.{3}$`), record.Toolchain, ""}}
	for _, c := range []struct {
		sample
		Evidence
	}{
		{sample{"timed out", noisy + "[ RUN      ] A.Hangs\n", record.Timeout, "time limit", "A.Hangs"}, Evidence{TimedOut: true, ExitCode: 137}},
		{sample{"empty report", noisy, record.NoTests, "no test ran (2 skipped)", ""}, Evidence{Tests: &junit.Report{Skipped: 2}}},
		{sample{"empty report, exit 1", "done\n", record.NoTests, "no test ran", ""}, Evidence{Tests: &junit.Report{}, ExitCode: 1}},
		{sample{"empty report with a cause", "a.c:1:1: error: no\n", record.CompileError, "error: no", ""}, Evidence{Tests: &junit.Report{}, ExitCode: 1}},
		{sample{"empty report, killed", "", record.OutOfMemory, "137", ""}, Evidence{Tests: &junit.Report{}, ExitCode: 137}},
		{sample{"ignored failures", noisy, record.TestFailure, "expected: <3>", "a.SumTest.adds"}, Evidence{Tests: failed(wrongSum)}},
		{sample{"failures amid noise", noisy, record.TestFailure, "expected: <3>", "a.SumTest.adds"}, Evidence{Tests: failed(wrongSum), ExitCode: 1}},
		{sample{"a bare failure amid noise", noisy, record.TestFailure, "rows differ", "t"}, Evidence{Tests: failed(junit.Case{Name: "t", Message: "rows differ"}), ExitCode: 1}},
		{sample{"the report has the cause", "", record.GPUDriver, "no CUDA", "a.GpuTest.runs"}, Evidence{Tests: failed(noGPU), ExitCode: 1}},
		{sample{"a wrong result besides", "", record.TestFailure, "expected", "a.SumTest.adds"}, Evidence{Tests: failed(noGPU, wrongSum), ExitCode: 1}},
		{sample{"the log has another failure", "java.lang.NoClassDefFoundError: scala/Option\n", record.MissingClass, "scala/Option", ""}, Evidence{Tests: failed(wrongSum), ExitCode: 1}},
		{sample{"127", "", record.Toolchain, "127", ""}, Evidence{ExitCode: 127}},
		{sample{"134", "starting\n", record.JVMCrash, "SIGABRT", ""}, Evidence{ExitCode: 134}},
		{sample{"137", "", record.OutOfMemory, "SIGKILL", ""}, Evidence{ExitCode: 137}},
		{sample{"139", "", record.JVMCrash, "SIGSEGV", ""}, Evidence{ExitCode: 139}},
		{sample{"139 of no JVM", "run.sh: line 2: 7 Segmentation fault ./scan\n", record.Unknown, "Segmentation", ""}, Evidence{ExitCode: 139}},
		{sample{"1", "", record.Unknown, "exit code 1", ""}, Evidence{ExitCode: 1}},
		{sample{"crash file", "Connection refused\n", record.JVMCrash, "SIGSEGV", ""}, Evidence{ExitCode: 1, Crashes: []io.Reader{strings.NewReader(""), strings.NewReader(crashLog("0x1", "C  [a.so+0x1]", ""))}}},
		{sample{"a user's rule", "abc\n" + crashLog("0x1", "C  [a.so+0x1]", "") + "WARN seat 4 is taken\n", record.Engine, "seat 4", ""}, Evidence{Rules: licence}},
		{sample{"a user's rule with no literal", noisy + "abc\n", record.Toolchain, "abc", ""}, Evidence{Rules: licence}},
	} {
		c.check(t, explain(t, c.log, c.Evidence))
	}
}

func TestSteadySignatures(t *testing.T) {
	a, b := junit.Case{Name: "a", Message: "assert 1 == 2"}, junit.Case{Name: "b", Message: "assert 3 == 4"}
	for _, e := range [][2]Evidence{
		{{TimedOut: true, ExitCode: 137}, {TimedOut: true, ExitCode: 143}},
		{{Tests: &junit.Report{}}, {Tests: &junit.Report{Skipped: 3}}},
		{{Tests: &junit.Report{Run: 2, Failed: 2, Failures: []junit.Case{a, b}}}, {Tests: &junit.Report{Run: 2, Failed: 2, Failures: []junit.Case{b, a}}}},
	} {
		if f, g := explain(t, "loading\n", e[0]), explain(t, "joining\n", e[1]); f.Signature != g.Signature {
			t.Errorf("signatures differ:\n%+v\n%+v", f, g)
		}
	}
}

func TestFatalGPU(t *testing.T) {
	for log, want := range map[string]bool{
		"NVRM: Xid (PCI:0000:3b:00): 79, pid=0, GPU has fallen off the bus.":     true,
		"NVRM: Xid (PCI:0000:3b:00): 48, pid=7, An uncorrectable double bit":     true,
		"RuntimeError: CUDA error: uncorrectable ECC error encountered":          true,
		"NVRM: Xid (PCI:0000:3b:00): 13, pid=79, Graphics Exception":             false,
		"RuntimeError: CUDA error: an illegal memory access was encountered":     false,
		"CUDA driver version is insufficient for CUDA runtime version":           false,
		"java.lang.AssertionError: expected:<fallen off the bus> but was:<fine>": false,
	} {
		if f := explain(t, log, Evidence{}); FatalGPU(f) != want {
			t.Errorf("FatalGPU(%s, %q) = %t", f.Kind, log, !want)
		}
	}
}

func TestNew(t *testing.T) {
	f, same, other := New(record.Engine, "container 0a1b2c3d4e5f\nvanished"), New(record.Engine, "container 99ffee001122 vanished"), New(record.Engine, "no daemon")
	if !f.Infra || f.Hint == "" || strings.Contains(f.Cause, "\n") || f.Signature != same.Signature || f.Signature == other.Signature {
		t.Errorf("got %+v, %+v and %+v", f, same, other)
	}
}

func TestFormsOfALog(t *testing.T) {
	eachLine := func(before, after string) func(string) string {
		return func(log string) string {
			return before + strings.ReplaceAll(strings.TrimSuffix(log, "\n"), "\n", after+"\n"+before) + after + "\n"
		}
	}
	encode := func(order utf16.Endianness, bom utf16.BOMPolicy) func(string) string {
		return func(log string) string {
			s, _ := utf16.UTF16(order, bom).NewEncoder().String(log)
			return s
		}
	}
	forms := map[string]func(string) string{
		"CRLF":      eachLine("", "\r"),
		"colours":   eachLine("\x1b[1;31m\x1b[K", "\x1b(B\x1b[m"),
		"GitHub":    eachLine("2025-01-02T03:04:05.1234567Z ", ""),
		"gh":        eachLine("test (17)\tRun tests\t2025-01-02T03:04:05.1234567Z ", ""),
		"Jenkins":   eachLine("03:04:05  ", ""),
		"BuildKit":  eachLine("#12 41.20 ", ""),
		"web page":  strings.NewReplacer(" ", "\u00a0").Replace,
		"UTF-8 BOM": func(log string) string { return "\ufeff" + log },
		"UTF-16LE":  encode(utf16.LittleEndian, utf16.UseBOM),
		"UTF-16BE":  encode(utf16.BigEndian, utf16.UseBOM),
		"gzip": func(log string) string {
			var b bytes.Buffer
			w, _ := gzip.NewWriterLevel(&b, gzip.HuffmanOnly)
			_, _ = io.WriteString(w, log)
			_ = w.Close()
			return b.String()
		},
	}
	for _, s := range allSamples(t)[:60] {
		if strings.HasSuffix(s.name, ".xml") {
			continue
		}
		want := explain(t, s.log, Evidence{})
		for name, form := range forms {
			got, err := Explain(iotest.HalfReader(strings.NewReader(form(s.log))), Evidence{})
			if err != nil || got.Signature != want.Signature || got.Line != want.Line {
				t.Errorf("%s as %s: got %q at line %d, %v; want %q at %d", s.name, name, got.Cause, got.Line, err, want.Cause, want.Line)
			}
		}
	}
}

func TestACauseInALongLog(t *testing.T) {
	const harmless = "25/01/02 03:04:05 WARN Blas: cannot load\njava.lang.UnsatisfiedLinkError: no blas in java.library.path\n\tat a.Blas.load(Blas.java:3)\n" +
		"25/01/02 03:04:05 INFO Executor: Finished task 1.0 in stage 2.0\n"
	const cause = "Exception in thread \"main\" java.lang.NoClassDefFoundError: org/wren/Plan"
	for _, filler := range []string{harmless, "x", "\n"} {
		for _, at := range []int{keepEnds - 30, maxTrace + blockSize - 30} {
			head := strings.Repeat(filler, at/len(filler))
			f := explain(t, head+" "+cause+" "+strings.Repeat(filler[len(filler)-1:]+filler, 1_100_000/(len(filler)+1)), Evidence{})
			if want := strings.Count(head, "\n") + 1; f.Kind != record.MissingClass || !strings.Contains(f.Cause, "org/wren/Plan") || f.Line != want {
				t.Errorf("filler %.9q, cause at byte %d: got %s %.80q at line %d, want line %d", filler, at, f.Kind, f.Cause, f.Line, want)
			}
		}
	}
}

func TestAReadErrorKeepsWhatWasRead(t *testing.T) {
	broken := errors.New("disk gone")
	f, err := Explain(io.MultiReader(strings.NewReader("a.c:1:1: error: no\n"), iotest.ErrReader(broken)), Evidence{})
	if !errors.Is(err, broken) || f.Kind != record.CompileError {
		t.Errorf("got %+v, %v", f, err)
	}
}

func checkShowable(t *testing.T, f record.Failure) {
	t.Helper()
	texts := append([]string{f.Cause, f.Test}, f.Excerpt...)
	if f.Crash != nil {
		texts = append(append(texts, f.Crash.Frame, f.Crash.JavaFrame), f.Crash.Libraries...)
	}
	for _, s := range texts {
		if !utf8.ValidString(s) || strings.ContainsFunc(s, unicode.IsControl) || len(s) > maxCause+len("…") {
			t.Errorf("unfit to show: %q", s)
		}
	}
	if f.Kind == "" || !strings.HasPrefix(f.Signature, "v") || len(f.Excerpt) > 20 {
		t.Errorf("incomplete: %+v", f)
	}
}

func FuzzExplain(f *testing.F) {
	for _, s := range allSamples(f) {
		f.Add(s.log)
	}
	f.Add("error: \xff\x07\u009b\u202e" + strings.Repeat("é", 900))
	f.Fuzz(func(t *testing.T, log string) {
		failure, _ := Explain(strings.NewReader(log), Evidence{ExitCode: 1, Values: []string{"noble", "/ws"}})
		checkShowable(t, failure)
	})
}

func FuzzCrashFile(f *testing.F) {
	f.Add(read(f, "fixtures/jni-udf.hs_err.txt"))
	f.Add(crashLog("0x0", "C  [a.so+0x1]  _ZN1a3sumEv+0x1", "j  a.B.c()V+0"))
	f.Fuzz(func(t *testing.T, file string) {
		checkShowable(t, explain(t, "", Evidence{Crashes: []io.Reader{strings.NewReader(file)}}))
	})
}

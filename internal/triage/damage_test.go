package triage

import (
	"io"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"faultline/internal/junit"
	"faultline/internal/record"
)

// damage makes up to three of the changes that a log suffers when a process is killed or several write to it at once.
func damage(random *rand.Rand, text, other string) string {
	odd := []string{"", " ", "\n", "\r", "\x00", "\xff", "\x1b[", "\u00a0", "[ERROR] ", "E   ", "Caused by: ", ":", "(", "_Z"}
	for range random.IntN(4) {
		at := random.IntN(len(text) + 1)
		lines := strings.SplitAfter(text, "\n")
		i := random.IntN(len(lines))
		switch random.IntN(6) {
		case 0:
			text = text[:at]
		case 1:
			text = text[at:]
		case 2:
			text = text[:at] + odd[random.IntN(len(odd))] + text[at:]
		case 3:
			text = text[:at] + other + text[at:]
		case 4:
			text = strings.Join(slices.Delete(lines, i, i+1), "")
		case 5:
			text = lines[i]
		}
	}
	return text
}

func TestDamagedEvidenceIsStillExplained(t *testing.T) {
	samples := allSamples(t)
	crashFile := read(t, "fixtures/jni-udf.hs_err.txt")
	random := rand.New(rand.NewPCG(1, 2))
	sampleLog := func() string { return samples[random.IntN(len(samples))].log }
	field := func() string {
		if random.IntN(2) == 0 {
			return damage(random, "", "")
		}
		return damage(random, sampleLog(), sampleLog())
	}
	for range 500 {
		e := Evidence{
			ExitCode: []int{0, 1, 127, 137, 139}[random.IntN(5)],
			TimedOut: random.IntN(20) == 0,
			Values:   []string{firstLine(field())},
		}
		if random.IntN(2) == 0 {
			failure := junit.Case{Name: firstLine(field()), Message: firstLine(field()), Detail: field()}
			e.Tests = &junit.Report{Run: 1, Failed: 1, Failures: []junit.Case{failure}}
		}
		if random.IntN(5) == 0 {
			e.Crashes = []io.Reader{strings.NewReader(damage(random, crashFile, sampleLog()))}
		}
		// A damaged report is an error, which still comes with a failure.
		failure, _ := Explain(strings.NewReader(field()), e)
		checkShowable(t, failure)
	}
}

func TestASymbolThatPanicsTheDemangler(t *testing.T) {
	const symbol = "_ZN1AcvUlTyT_E_clIiEEDaS1_"
	link := explain(t, "java: symbol lookup error: a.so: undefined symbol: "+symbol, Evidence{})
	if link.Kind != record.JNILink {
		t.Errorf("got %+v", link)
	}
	crash := explain(t, crashLog("0x1", "C  [a.so+0x1]  "+symbol+"+0x1", ""), Evidence{})
	if crash.Crash == nil || !strings.Contains(crash.Crash.Frame, symbol) {
		t.Errorf("got %+v, want the symbol as it was written", crash.Crash)
	}
}

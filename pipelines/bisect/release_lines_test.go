package bisect

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"faultline/internal/record"
	"faultline/reporters/advice"
)

// betweenReleases bisects from one end of a list to the other. A release fails if it has a "!", and cannot be tested if
// it has a "?".
func betweenReleases(t *testing.T, budget int, marked string) record.Bisect {
	t.Helper()
	names := strings.Fields(strings.NewReplacer("!", "", "?", "").Replace(marked))
	good := names[0]
	bad := names[len(names)-1]
	if !strings.HasSuffix(marked, "!") {
		good, bad = bad, good
	}
	return inParts(t, budget, fmt.Sprintf(`version: 1
axes:
  lib: {values: [%s], releases: [%s]}
examples:
  app:
    test: |
      case " %s " in
      *" $MATRIX_LIB! "*) echo 'java.lang.NoSuchFieldError: size'; exit 1;;
      *" $MATRIX_LIB? "*) exit 125;;
      esac
`, good, strings.Join(names, ", "), marked), good, bad)
}

func TestReleaseLines(t *testing.T) {
	for _, c := range []struct{ name, releases, firstBad, also, excluded string }{
		{
			"the older line is the longer", "3.4.1 3.4.2! 3.4.3! 3.4.4! 3.4.5! 3.4.6! 3.4.7! 3.5.0 3.5.1!",
			"3.4.2", "3.5.1", `[">=3.4.2 <3.5.0", ">=3.5.1"]`,
		},
		{
			"the newer line is the longer", "3.4.1 3.4.2! 3.5.0 3.5.1 3.5.2 3.5.3 3.5.4 3.5.5! 3.5.6!",
			"3.4.2", "3.5.5", `[">=3.4.2 <3.5.0", ">=3.5.5"]`,
		},
		{
			"a line got no backport", "1.0.0 1.0.1! 1.1.0 1.1.1 1.2.0 1.2.1! 1.3.0! 1.3.1!",
			"1.0.1", "1.2.1", `[">=1.0.1 <1.1.0", ">=1.2.1"]`,
		},
		{
			"the next turn begins a line", "1.0.0 1.0.1! 1.0.2! 1.0.3! 1.0.4! 1.0.5! 1.0.6! 1.1.0 1.1.1 2.0.0!",
			"1.0.1", "2.0.0", `[">=1.0.1 <1.1.0", ">=2.0.0"]`,
		},
		{
			"a line's first release cannot be tested", "1.0.0 1.0.1! 1.0.2! 1.0.3! 1.0.4! 1.0.5! 1.0.6! 1.1.0? 1.1.1 1.1.2!",
			"1.0.1", "1.1.2", `[">=1.0.1 <1.1.0", ">=1.1.2"]`,
		},
		{"every later release fails", "3.3.0 3.3.1 3.4.0 3.4.1! 3.5.0! 3.5.1! 4.0.0!", "3.4.1", "", `">=3.4.1"`},
		{"its own line mended it", "1.0.0 1.0.1! 1.0.2! 1.0.3! 1.0.4! 1.0.5! 1.0.6! 1.0.7 1.1.0 1.1.1!", "1.1.1", "", `">=1.1.1"`},
		{
			"a fix was backported", "2.12.11! 2.12.12! 2.12.13 2.12.14 2.13.0! 2.13.4! 2.13.5 2.13.6",
			"2.12.12", "2.13.4", `["<2.12.13", ">=2.13.0 <2.13.5"]`,
		},
	} {
		// A resumed bisect begins with the probes of all its searches, and must come to the same end.
		for _, budget := range []int{DefaultMaxProbes, 2} {
			t.Run(fmt.Sprintf("%s, %d probes at a time", c.name, budget), func(t *testing.T) {
				t.Parallel()
				got := betweenReleases(t, budget, c.releases)
				if got.Outcome != record.Found || got.Confidence < DefaultConfidence {
					t.Fatalf("got %s at %v: %+v %q", got.Outcome, got.Confidence, got.Culprits, got.Notes)
				}
				if culprit := got.Culprits[0]; culprit.FirstBad != c.firstBad || !slices.Equal(culprit.AlsoFirstBad, strings.Fields(c.also)) {
					t.Errorf("the culprit is %+v", culprit)
				}
				if remedy := advice.Fill(got).Remedy; !strings.Contains(remedy, "{lib: "+c.excluded+"}") {
					t.Errorf("the remedy is %s", remedy)
				}
			})
		}
	}
}

func TestNoProbeIsSpentWhereNothingCanBeBackported(t *testing.T) {
	patches := betweenReleases(t, DefaultMaxProbes, "1.0.0 1.0.1 1.0.2! 1.0.3! 1.0.4! 1.0.5!")
	majors := betweenReleases(t, DefaultMaxProbes, "1.0.0 2.0.0 3.0.0! 4.0.0! 5.0.0! 6.0.0!")
	for _, got := range []record.Bisect{patches, majors} {
		// Probes that follow the search would come after its confirmations.
		last := got.Trail[len(got.Trail)-1].Values["lib"]
		if culprit := got.Culprits[0]; last != culprit.LastGood && last != culprit.FirstBad {
			t.Errorf("the last probe is of %s, and the culprit is %+v", last, culprit)
		}
	}
}

func TestAFlakyFailureNeedsMorePasses(t *testing.T) {
	probe := func(value string, result record.ProbeResult) record.Probe {
		return record.Probe{Values: map[string]string{"lib": value}, Result: result}
	}
	steady := []record.Probe{probe("1", record.ProbeGood), probe("2", record.ProbeBad)}
	halfTheTime := append(slices.Clip(steady), probe("2", record.ProbeGood))
	if got := [2]int{passesNeeded(steady), passesNeeded(halfTheTime)}; got != [2]int{1, 7} {
		t.Errorf("they need %v passes", got)
	}
}

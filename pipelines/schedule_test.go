package pipelines

import (
	"context"
	"fmt"
	"regexp"
	"strings"
	"testing"
	"time"

	"faultline/internal/matrix"
)

func TestScheduleRetriesWithAnyNumberOfJobs(t *testing.T) {
	for _, gpus := range []int{0, 1} {
		for _, jobs := range []int{1, 2} {
			t.Run(fmt.Sprintf("%d jobs and %d GPUs", jobs, gpus), func(t *testing.T) {
				t.Setenv("FAULTLINE_GPU_LOCKS", t.TempDir())
				b := newBench(t, "host")
				b.options.Jobs = jobs
				b.options.Retries = 1
				b.options.GPUs = "GPU-a"
				if gpus == 0 {
					b.options.GPUs = "none"
				}
				// A deadlock ends as skipped cells, and not as the whole suite's time-out.
				ctx, cancel := context.WithTimeout(t.Context(), 2*time.Minute)
				defer cancel()
				p, cells := b.jobs(fmt.Sprintf("axes: {v: [1, 2, 3, 4, 5]}\nexamples: {a: {gpu: %d, test: 'false'}}", gpus))
				for _, c := range b.expect(b.runIn(ctx, p, cells), "failed failed failed failed failed") {
					if c.Attempts != 2 {
						t.Errorf("%v had %d attempts", c.Values, c.Attempts)
					}
				}
			})
		}
	}
}

func TestSchedulePanicCostsOneCell(t *testing.T) {
	b := newBench(t, "host")
	b.options.Jobs = 1
	p, jobs := b.jobs(`
axes: {v: [1, 2, 3]}
examples: {a: {test: 'echo testing; test $MATRIX_V != 2'}}
`)
	p.File.Triage = []matrix.TriageRule{{Match: new(regexp.Regexp)}} // triage panics on a pattern that was never compiled
	broken := b.expect(b.runIn(t.Context(), p, jobs), "passed error passed")[1]
	if !strings.Contains(broken.Reason, "internal error in Faultline") || broken.Attempts != 1 {
		t.Errorf("the cell ended with %q after %d attempts", broken.Reason, broken.Attempts)
	}
	if log := b.log(broken); !strings.Contains(log, "internal/triage") {
		t.Errorf("its log has no stack:\n%s", log)
	}
}

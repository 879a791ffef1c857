package reporters_test

import (
	"io"
	"strings"
	"testing"

	"faultline/internal/record"
	"faultline/reporters/html"
	"faultline/reporters/internal/sample"
	"faultline/reporters/jsondoc"
	"faultline/reporters/junit"
	"faultline/reporters/markdown"
	"faultline/reporters/terminal"
)

var formats = map[string]func(io.Writer, *record.Run) error{
	"terminal": func(w io.Writer, run *record.Run) error { return terminal.Summary(w, run, terminal.Options{}) },
	"markdown": markdown.Write,
	"html":     html.Write,
	"junit":    junit.Write,
}

func TestEachReportSaysWhatABisectCost(t *testing.T) {
	const whole = "4m10s wall, 12m30s CPU, 50s GPU"
	for name, c := range map[string]struct {
		cached                bool
		earlier               record.Cost
		bisect, summary, json string
	}{
		"new": {
			bisect:  whole,
			summary: "of which 50s in bisects",
			json:    `"bisect_cost":{"seconds":250,"cpu_seconds":750,"gpu_seconds":50}`,
		},
		"resumed": {
			earlier: record.Cost{Seconds: 200, CPUTime: 700, GPUTime: 30},
			bisect:  whole + "; in this run, 50s wall, 50s CPU, 20s GPU",
			summary: "of which 20s in bisects",
			json:    `"bisect_cost":{"seconds":50,"cpu_seconds":50,"gpu_seconds":20}`,
		},
		"cached": {cached: true, bisect: whole + "; none of it in this run"},
	} {
		run := sample.Night()
		run.Bisects[0].Cost = record.Cost{Seconds: 250, CPUTime: 750, GPUTime: 50}
		run.Bisects[0].EarlierCost = c.earlier
		run.Bisects[0].Cached = c.cached
		for format, write := range formats {
			var out strings.Builder
			if err := write(&out, run); err != nil {
				t.Fatal(err)
			}
			text := out.String()
			if !strings.Contains(text, c.bisect) {
				t.Errorf("%s, %s: %q is missing from\n%s", name, format, c.bisect, text)
			}
			hasSummary := format != "junit"
			if hasSummary && (!strings.Contains(text, c.summary) || strings.Contains(text, "bisects took") == c.cached) {
				t.Errorf("%s, %s: the summary should have %q:\n%s", name, format, c.summary, text)
			}
		}
		var out strings.Builder
		if err := jsondoc.Write(&out, run); err != nil {
			t.Fatal(err)
		}
		compact := strings.Join(strings.Fields(out.String()), "")
		if !strings.Contains(compact, c.json) || strings.Contains(compact, "bisect_cost") == c.cached {
			t.Errorf("%s: the JSON should have %q:\n%s", name, c.json, &out)
		}
	}
}

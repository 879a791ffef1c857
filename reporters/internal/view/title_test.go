package view

import (
	"testing"

	"faultline/internal/record"
)

func TestIssueTitle(t *testing.T) {
	numpy := record.Culprit{Axis: "pypi:numpy", Kind: record.PackageChange, FirstBad: "2.0.0"}
	jdk := record.Culprit{Axis: "jdk", Kind: record.AxisChange, FirstBad: "17"}
	commit := record.Culprit{Axis: "project", Kind: record.ProjectChange, FirstBad: "83ff6f175c4c83ff6f175c4c83ff6f175c4c83ff"}
	inTest := record.Failure{Kind: record.TestFailure, InTest: true, Test: "tests/etl.py::test_sum", Cause: "No file (/tmp/a1/tree/rows.csv)"}
	for want, c := range map[string]struct {
		failure  record.Failure
		culprits []record.Culprit
	}{
		"etl times out": {record.Failure{Kind: record.Timeout}, nil},
		"test_sum in etl fails: No file (rows.csv)":              {inTest, nil},
		"numpy 2.0.0 breaks test_sum in etl: No file (rows.csv)": {inTest, []record.Culprit{numpy}},
		"JDK 17 with numpy 2.0.0 breaks etl: SIGSEGV":            {record.Failure{Cause: "SIGSEGV"}, []record.Culprit{jdk, numpy}},
		"commit 83ff6f175 breaks etl":                            {record.Failure{}, []record.Culprit{commit}},
	} {
		cause := Cause{Failure: c.failure, Cells: []*record.Cell{{Example: "etl", Failure: &c.failure}}}
		answer := NewAnswer(&record.Bisect{Outcome: record.Found, Culprits: c.culprits})
		if got := IssueTitle(cause, []Answer{answer}, true); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

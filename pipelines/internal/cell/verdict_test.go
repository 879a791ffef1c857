package cell

import (
	"encoding/json"
	"errors"
	"strings"
	"testing"
	"time"

	"faultline/internal/history"
	"faultline/internal/junit"
	"faultline/internal/matrix"
	"faultline/internal/record"
	"faultline/internal/state"
	"faultline/pipelines/internal/sandbox"
)

// FuzzReportToVerdict takes any report and log through a step's judgement, allow-failure and the history.
func FuzzReportToVerdict(f *testing.F) {
	const known = `<testcase classname="S" name="known"><failure message="bug"/></testcase>`
	for _, body := range []string{
		``, known, known + `<testcase name="b"><error/></testcase>`, known + `<testcase classname="S" name="known"/>`,
		`<testcase name="a"><flakyFailure/></testcase>`, `<testcase time="0"/>`, `<error message="boom"/>`,
		`<testcase name="a" classname="a" status="notrun"><skipped message="Unable to find executable"/></testcase>`,
		`<testsuite failures="1"><testcase name="t/a.py::b[/tmp/x"><failure>E   a.CudaException: no CUDA-capable device is detected</failure></testcase></testsuite>`,
	} {
		for _, code := range []uint8{0, 1, untestable, 139} {
			f.Add("<testsuite>"+body+"</testsuite>", "FAILED t.py::test_a - assert 0\n1/1 Test #1: a ***Failed\n", code)
			f.Add("<testsuite>"+body+"</testsuite>", "", code)
		}
	}
	file, err := matrix.Parse("matrix.yaml", []byte("version: 1\nexamples: {e: {test: t, reports: [r.xml], allow-failure: [{test: S.known}]}}"))
	if err != nil {
		f.Fatal(err)
	}
	plan, err := file.Plan(matrix.Selection{})
	if err != nil {
		f.Fatal(err)
	}
	cell := plan.Cells[0]
	f.Fuzz(func(t *testing.T, xml, log string, code uint8) {
		machine := &Machine{File: file, State: state.Dir(t.TempDir())}
		trial := machine.Prepare(cell, Pins{}, "run")
		trial.result = cell.Record()
		collected := &collector{trial: trial, last: true, report: &junit.Report{}}
		if err := collected.report.Add(strings.NewReader(xml)); err != nil || collected.report.Run == 0 {
			collected.flaw = "the report is of no use"
		}
		end := &ending{status: record.Passed}
		err := trial.logged(func() error {
			trial.log.begin("test")
			_, _ = trial.log.Write([]byte(log))
			return trial.judge(record.StageTest, sandbox.Outcome{Code: int(code)}, collected, nil)
		})
		if err != nil && !errors.As(err, &end) {
			t.Fatal(err)
		}
		trial.finish(end)
		run := &record.Run{ID: "1", Cells: []record.Cell{cell.Allow(trial.result, time.Now())}}
		run.Cells = history.New().Add(run)
		if _, err := json.Marshal(run); err != nil {
			t.Fatal(err)
		}

		for _, failure := range collected.report.Failures {
			if record.TestID(failure.Name) != "S.known" && (run.Verdict() == record.Green || run.Cells[0].Status == record.Skipped) {
				t.Errorf("%q failed, and the cell is %s", failure.Name, run.Cells[0].Status)
			}
		}
		if status := run.Cells[0].Status; code != 0 && (status == record.Passed || status == record.Flaky) {
			t.Errorf("the script exited %d, and the cell is %s", code, status)
		}
	})
}

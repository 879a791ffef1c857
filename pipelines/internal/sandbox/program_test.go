package sandbox

import (
	"io"
	"testing"
	"time"

	"faultline/internal/state"
	"faultline/pipelines/internal/engine"
	"faultline/pipelines/internal/engine/host"
)

func TestChildrenTime(t *testing.T) {
	for times, want := range map[string]time.Duration{
		"0m0.010000s 0m0.000000s\n1m1.250000s 0m0.030000s": 61280 * time.Millisecond, // dash
		"0m0,004s 0m0,001s\n0m2,500s 0m0,500s":             3 * time.Second,          // bash in German
		"":                                                 0,                        // the step was killed
	} {
		if got := childrenTime(times); got != want {
			t.Errorf("%q is %v, want %v", times, got, want)
		}
	}
}

func TestCPUCountsWorkAndNotWaiting(t *testing.T) {
	dir := state.Dir(t.TempDir())
	session, err := dir.Begin(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = session.End() }()
	noSettings := func() (string, error) { return t.TempDir(), nil }
	e, err := host.Open(t.Context(), engine.Config{State: dir, Session: session, HostConfig: noSettings})
	if err != nil {
		t.Fatal(err)
	}
	defer e.Close()
	base, err := e.Base(t.Context(), engine.Image{}, io.Discard)
	if err != nil {
		t.Fatal(err)
	}
	box := &Sandbox{Engine: e, State: dir}
	// The kernel ends the loop when it has used one second.
	job := Job{Script: "sleep 1; (ulimit -t 1; while :; do :; done)", Shell: []string{"sh"}, Timeout: time.Minute, Log: io.Discard}
	outcome, err := box.Test(t.Context(), &Layer{Snapshot: base.Snapshot}, job)
	if err != nil || outcome.CPU < 800*time.Millisecond || outcome.CPU > 1800*time.Millisecond {
		t.Errorf("%v, %v; want about a second", outcome.CPU, err)
	}
}

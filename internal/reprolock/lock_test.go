package reprolock

import (
	"fmt"
	"strings"
	"testing"

	"faultline/internal/record"
)

func cell() record.Cell {
	c := record.Cell{ID: "app-1", Example: "app", Status: record.Failed, Values: map[string]string{"jdk": "17"}, Log: "/runner/log"}
	c.SetFailures([]record.Failure{{Kind: record.TestFailure, Signature: "v2:a", Test: "S.sum", InTest: true, Cause: "in /runner/a.py", Stage: record.StageTest}})
	c.Env = &record.Env{
		Engine: "podman", Image: "debian:12", Digest: "debian@sha256:aa", Commit: "c1", Runner: "runner-7", Devices: []string{"GPU-runner"},
		Records: map[string]string{"tool": "/runner/bin/tool 1"},
		Specs:   map[string][]string{"cell": {"file:///runner/channel::gxx"}},
		Held:    []record.Hold{{Name: "git:lib", Version: "abcdef1", Mode: record.Require, From: "/runner/lib"}},
		Resolved: []record.Package{
			{Name: "deb:libc6", Version: "2.36", Step: record.ImageStep},
			{Name: "git:a", Version: "aaaaaaa", Step: "build", Asked: "main", From: []string{"https://runner-token@git.example/a"}},
			{Name: "git:b", Version: "bbbbbbb", Step: "build", Asked: "main", From: []string{"https://git.example/b"}},
			{Name: "maven:g:fixed", Version: "1", Step: "build"},
			{Name: "maven:g:held", Version: "1", Step: "build", Held: true},
			{Name: "pypi:numpy", Version: "2.0.0", Step: "setup 1", Asked: "<3", From: []string{"file:///runner/index"}},
		},
	}
	return c
}

func parse(t *testing.T, text string) *Lock {
	t.Helper()
	l, err := Parse(text)
	if err != nil {
		t.Fatal(err)
	}
	return l
}

func TestALockHoldsNothingOfTheRunner(t *testing.T) {
	c := cell()
	text := parse(t, New(&c).String()).JSON()
	if strings.Contains(text, "runner") || !strings.Contains(text, "https://git.example/b") {
		t.Errorf("the lock has %s", text)
	}
}

func TestDiff(t *testing.T) {
	version := func(i int) func(*record.Env) { return func(e *record.Env) { e.Resolved[i].Version = "9" } }
	for _, c := range []struct {
		name        string
		change      func(*record.Env)
		full, short string
	}{
		{"nothing", func(*record.Env) {}, "", ""},
		{"a hold became a pin", func(e *record.Env) { e.Resolved[4].Held = false }, "", ""},
		{"the image", func(e *record.Env) { e.Digest = "debian@sha256:bb" }, "image", "image"},
		{"a record", func(e *record.Env) { e.Records["tool"] = "2" }, "record tool", "record tool"},
		{"the image's package", version(0), "other packages of image?", "other packages of image?"},
		{"a branch", version(1), "git:a", "other packages of build?"},
		{"a fixed package", version(3), "other packages of build?", "other packages of build?"},
		{"a held package", version(4), "maven:g:held", "maven:g:held"},
		{"a floating package", version(5), "pypi:numpy", "other packages of setup 1?"},
	} {
		recorded := cell()
		now := cell()
		c.change(now.Env)
		for lock, want := range map[*Lock]string{New(&recorded): c.full, NewShort(&recorded): c.short} {
			changes, unknown := parse(t, lock.String()).Diff(now)
			var names []string
			for _, change := range changes {
				names = append(names, change.Name)
			}
			if got := strings.Join(names, ", ") + strings.Repeat("?", len(unknown)); got != want {
				t.Errorf("%s, with %d packages omitted: got %q, want %q", c.name, lock.Omitted, got, want)
			}
		}
	}
}

func TestARecordOfTheFirstRelease(t *testing.T) {
	old := cell()
	old.Env.Resolved = nil
	old.Env.Packages = map[string][]string{"cell": {"gxx=13=h0"}}
	now := cell()
	now.Env.Resolved = append(now.Env.Resolved, record.Package{Name: "conda:gxx", Version: "14=h0", Step: "build"})
	changes, unknown := New(&old).Diff(now)
	if got := fmt.Sprint(changes); got != "[{conda:gxx package 13=h0 14=h0 }]" || len(unknown) != 1 {
		t.Errorf("got %s and %q", got, unknown)
	}
}

func TestParse(t *testing.T) {
	c := cell()
	text := New(&c).String()
	for end := range len(text) {
		if _, err := Parse(text[:end]); err == nil {
			t.Fatalf("a lock that was cut after %d of %d characters is read", end, len(text))
		}
	}
	if l := parse(t, text[:70]+"\n "+text[70:]); l.ID != c.ID {
		t.Errorf("a wrapped lock is of %q", l.ID)
	}
	if _, err := Parse((&Lock{Format: format + 1}).String()); err == nil || !strings.Contains(err.Error(), "upgrade") {
		t.Errorf("a later format gives %v", err)
	}
}

// Issues and pages keep their locks for years. Never rewrite this one.
func TestALockOfFormat1(t *testing.T) {
	if changes, unknown := parse(t, "eJxUUc2OmzAQfpXqO3sTSHZD41PfocctB4MHmC42LrZRVxHvXo1JpdYXLM_3OzywQdcKbKFhQnipoUC_jQszHS9Q2MycKUI_8NN-QKNusCvEZFKO0BgMz2ShyiWvgnx_4IO9aCaK6eU5gELk0Zskd43tog2KzkhPJNTx0fh-itlhbxXIb2JNfmQvuLBYZzwU2B1ESx0br-sLFCyPB_94_BYnc3m7aSNG_eIcy6yXkiv1y2pLq7QsMzSuw2t1uwxV33RfpeBEsy1VvHHiM3LSM3eyEFojL14W1PWWBtFzixXQSr8yr4S93RVmjomsWHSZi9h7UZE05jjCNOzRqmMk8t1x_o4UppRC1OfzyOn0_DnnrlCc2cjrUZesCjXaViFSyuFLXezCZ2DtswufULicqlMFhR-5qq79Fa2EnEyc_guJ-rVqbm_33jS2_2fP3X2oq6Hprvemwb7_CQAA__9a3bGH").Diff(cell()); len(changes)+len(unknown) > 0 {
		t.Errorf("it differs in %v, and cannot tell %q", changes, unknown)
	}
}

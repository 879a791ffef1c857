package record

import (
	"encoding/json"
	"strings"
	"testing"
)

// decode reads a value, and checks that writing it and reading it again changes nothing.
func decode[T any](t *testing.T, text string) (value T) {
	t.Helper()
	if err := json.Unmarshal([]byte(text), &value); err != nil {
		t.Fatal(err)
	}
	first, _ := json.Marshal(value)
	var again T
	if err := json.Unmarshal(first, &again); err != nil {
		t.Fatal(err)
	}
	if second, _ := json.Marshal(again); string(first) != string(second) {
		t.Errorf("%s became %s", first, second)
	}
	return value
}

func TestStoredChangeGetsItsKind(t *testing.T) {
	for text, want := range map[string]ChangeKind{
		`{"name": "jdk"}`:                    AxisChange,
		`{"name": "image"}`:                  ImageChange,
		`{"name": "OS"}`:                     OSChange,
		`{"name": "project commit"}`:         ProjectChange,
		`{"name": "package zlib (setup 1)"}`: PackageChange,
		`{"name": "record cmake"}`:           RecordChange,
		`{"name": "driver", "kind": "axis"}`: AxisChange,
	} {
		if got := decode[Change](t, text).Kind; got != want {
			t.Errorf("%s has the kind %q, want %q", text, got, want)
		}
	}
}

func TestStoredCulpritGetsItsKind(t *testing.T) {
	hash := strings.Repeat("a", 40)
	for text, want := range map[string]ChangeKind{
		`{"axis": "cccl", "last_good": "` + hash + `"}`:                    AxisChange,
		`{"axis": "project", "last_good": "` + hash + `"}`:                 ProjectChange,
		`{"axis": "(project)", "last_good": "` + hash + `"}`:               ProjectChange,
		`{"axis": "project", "last_good": "1.0"}`:                          AxisChange,
		`{"axis": "project", "kind": "axis", "last_good": "` + hash + `"}`: AxisChange,
		`{"axis": "image", "last_good": "debian@sha256:aa"}`:               ImageChange,
		`{"axis": "image", "last_good": "debian:12"}`:                      AxisChange,
		`{"axis": "packages", "last_good": "old"}`:                         PackageChange,
	} {
		if got := decode[Culprit](t, text).Kind; got != want {
			t.Errorf("%s has the kind %q, want %q", text, got, want)
		}
	}
}

package record

import (
	"testing"

	"github.com/google/go-cmp/cmp"
)

func TestDiff(t *testing.T) {
	from := Cell{Values: map[string]string{"jdk": "17", "cccl": "2.5.0"}, Env: &Env{
		Image: "debian:12", Digest: "sha256:a", Driver: "550", Commit: "c1", GPUs: []string{"T4", "T4"},
		Packages: map[string][]string{"cell": {"gxx=13=a", "make=4=a"}, "setup 1": {"zlib=1=a"}, "setup 2": {"m4=1=a"}},
		Records:  map[string]string{"cmake": "3.1"},
	}}
	to := Cell{Values: map[string]string{"jdk": "17", "cccl": "2.7.0", "extra": "on"}, Env: &Env{
		Image: "debian:12", Digest: "sha256:b", Commit: "c2", GPUs: []string{"T4"},
		Packages: map[string][]string{"cell": {"gxx=13=b", "ninja=1=a"}, "setup 1": {"zlib=2=a"}},
		Records:  map[string]string{"cmake": "3.2"},
	}}
	want := []Change{
		{"cccl", AxisChange, "2.5.0", "2.7.0"},
		{"extra", AxisChange, "", "on"},
		{"image", ImageChange, "sha256:a", "sha256:b"},
		{"project commit", ProjectChange, "c1", "c2"},
		{"package gxx", PackageChange, "13=a", "13=b"},
		{"package make", PackageChange, "4=a", ""},
		{"package ninja", PackageChange, "", "1=a"},
		{"package zlib (setup 1)", PackageChange, "1=a", "2=a"},
		{"record cmake", RecordChange, "3.1", "3.2"},
	}
	if diff := cmp.Diff(want, Diff(from, to)); diff != "" {
		t.Error(diff)
	}
	if got := Diff(from, Cell{Values: from.Values}); got != nil {
		t.Errorf("a cell with no environment differs by %v", got)
	}
}

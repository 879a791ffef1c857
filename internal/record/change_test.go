package record

import (
	"testing"

	"github.com/google/go-cmp/cmp"
)

func TestDiff(t *testing.T) {
	from := Cell{Status: Passed, Values: map[string]string{"jdk": "17", "cccl": "2.5.0"}, Env: &Env{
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
		{Name: "cccl", Kind: AxisChange, From: "2.5.0", To: "2.7.0"},
		{Name: "extra", Kind: AxisChange, From: "", To: "on"},
		{Name: "image", Kind: ImageChange, From: "sha256:a", To: "sha256:b"},
		{Name: "project commit", Kind: ProjectChange, From: "c1", To: "c2"},
		{Name: "conda:zlib", Kind: PackageChange, From: "1=a", To: "2=a"},
		{Name: "conda:gxx", Kind: PackageChange, From: "13=a", To: "13=b"},
		{Name: "conda:ninja", Kind: PackageChange, From: "", To: "1=a"},
		{Name: "record cmake", Kind: RecordChange, From: "3.1", To: "3.2"},
	}
	if diff := cmp.Diff(want, Diff(from, to)); diff != "" {
		t.Error(diff)
	}
	if got := Diff(from, Cell{Values: from.Values}); got != nil {
		t.Errorf("a cell with no environment differs by %v", got)
	}
}

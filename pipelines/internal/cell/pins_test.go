package cell

import (
	"slices"
	"testing"

	"faultline/internal/record"
)

func TestUnheld(t *testing.T) {
	ran := func(digest string, versions ...string) *record.Env {
		env := &record.Env{Digest: digest}
		for _, version := range versions {
			env.Resolved = append(env.Resolved, record.Package{Name: "conda:gxx", Version: version})
		}
		return env
	}
	pins := Pins{Env: &record.Env{Digest: "sha256:a", Held: []record.Hold{{Name: "conda:gxx", Version: "13", Mode: record.Require}}}}
	for _, c := range []struct {
		ran    *record.Env
		missed []string
		why    string
	}{
		{ran("sha256:a", "13=a"), nil, ""},
		{ran("sha256:a", "12=a", "13=b"), nil, ""}, // in two prefixes
		{ran("sha256:a"), nil, ""},                 // it failed before its packages were solved
		{ran("sha256:b"), nil, "the image sha256:a is no longer available"},
		{ran("sha256:a", "13.1=a"), []string{"conda:gxx"}, "conda:gxx could not be held at 13: the cell got 13.1=a"},
		{nil, nil, ""},
	} {
		if missed, why := pins.Unheld(c.ran); why != c.why || !slices.Equal(missed, c.missed) {
			t.Errorf("%+v: %v and %q, want %v and %q", c.ran, missed, why, c.missed, c.why)
		}
	}
}

package cell

import (
	"testing"

	"faultline/internal/record"
)

func TestUnheld(t *testing.T) {
	packages := func(list ...string) map[string][]string { return map[string][]string{"cell": list} }
	pins := Pins{Env: &record.Env{Digest: "sha256:a", Packages: packages("gxx=13=a")}}
	for _, c := range []struct {
		ran  *record.Env
		want string
	}{
		{&record.Env{Digest: "sha256:a", Packages: packages("gxx=13=a")}, ""},
		{&record.Env{Digest: "sha256:a"}, ""}, // it failed before its packages were solved
		{&record.Env{Digest: "sha256:b"}, "the image sha256:a is no longer available"},
		{&record.Env{Digest: "sha256:a", Packages: packages("gxx=14=a")}, "the packages of that run are no longer available"},
		{nil, ""},
	} {
		if got := pins.Unheld(c.ran); got != c.want {
			t.Errorf("%+v: %q, want %q", c.ran, got, c.want)
		}
	}
}

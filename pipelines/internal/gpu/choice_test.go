package gpu

import (
	"strings"
	"testing"
)

func TestChoice(t *testing.T) {
	pool := []Device{{UUID: "a"}, {UUID: "b"}, {UUID: "c"}}
	for _, c := range []struct {
		prefer, avoid string
		insist        bool
		count         int
		want          string
	}{
		{count: 1, want: "a b c"},
		{prefer: "c", count: 1, want: "c a b"},
		{prefer: "c", insist: true, count: 1, want: "c"},
		{prefer: "c", insist: true, count: 2, want: "c a b"},
		{prefer: "elsewhere", insist: true, count: 1, want: "a b c"},
		{avoid: "b", count: 1, want: "a c"},
		{avoid: "b c a", count: 1, want: "a"},
		{avoid: "b b c", count: 2, want: "a c"},
	} {
		choice := Choice{Prefer: strings.Fields(c.prefer), Insist: c.insist, Avoid: strings.Fields(c.avoid)}
		if got := strings.Join(UUIDs(choice.among(pool, c.count)), " "); got != c.want {
			t.Errorf("%+v gives %s", c, got)
		}
	}
}

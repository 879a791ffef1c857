package maven

import (
	"testing"
	"testing/fstest"

	"github.com/google/go-cmp/cmp"

	"faultline/pipelines/internal/resolved/manager"
)

func TestRead(t *testing.T) {
	const notes = "got\ta:central\t1\t\tfalse\thttps://repo.maven.apache.org/maven2\n" +
		"got\ta:twice\t1\t\ttrue\thttps://repo.maven.apache.org/maven2\n" +
		"needs\ta:twice\t1\tEXACT\ta:central\n" +
		"needs\ta:twice\t2\tOPEN\ta:other\n" +
		"got\ta:twice\t1\t[1,)\tfalse\tfile:/a%20b/\n" +
		"needs\ta:twice\t1\tEXACT\ta:central\n" +
		"got\ta:killed\t1.0\t\tfalse\thttps://exa"
	want := []manager.Found{
		{Name: "maven:a:central", Version: "1"},
		{
			Name: "maven:a:twice", Version: "1", Asked: "[1,)", Direct: true,
			From:  []string{"https://repo.maven.apache.org/maven2", "file:///a b"},
			Needs: []manager.Need{{Name: "maven:a:central", Bound: manager.Exact}},
		},
	}
	if diff := cmp.Diff(want, read(fstest.MapFS{"notes": {Data: []byte(notes)}})); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

func TestRefusal(t *testing.T) {
	for line, want := range map[string]bool{
		"[ERROR] Failed to execute goal on project a: Could not find artifact x:y:jar:7 in central":                         true,
		"[ERROR] Plugin x:y:7 could not be resolved: x:y:jar:7 was not found in https://r/ during a previous attempt.":      true,
		"[ERROR] Failed to collect dependencies at x:y:jar:[5,): No versions available for x:y:jar:[5,) within":             true,
		"[\x1b[1;31mERROR\x1b[m] Could not resolve version conflict among [x:y:jar:[1,1], x:z:jar:1 -> x:y:jar:[2,2]]":      true,
		"[ERROR] Could not resolve dependencies for project a: Could not transfer artifact x:y:jar:7 from/to r: status 503": false,
		"[WARNING] Failed to retrieve plugin descriptor for x:y:7: Could not find artifact x:y:jar:7":                       false,
	} {
		if refusal.MatchString(line) != want {
			t.Errorf("is %q a refusal? Want %t", line, want)
		}
	}
}

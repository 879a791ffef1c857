package suspect

import "testing"

func TestPinDiff(t *testing.T) {
	const head = "diff --git f f\nindex 1..2 100644\n--- f\n+++ f\n@@ -1 +1 @@\n"
	for change, isPin := range map[string]bool{
		"-\"version\": \"2.5.0\",\n+\"version\": \"2.7.0-rc2\",":                       true,
		"-GIT_TAG v24.10.00\n+GIT_TAG v24.12.00":                                       true,
		"-<v>1.0-SNAPSHOT</v>\n+<v>1.1-SNAPSHOT</v>":                                   true,
		"-Subproject commit 0123abc0123abc0123abc\n+Subproject commit fedc987fedc987a": true,
		"-int size = 1;\n+int size = 2;":                                               false,
		"-rmm 1.0\n+cub 1.1":                                                           false,
		"-rmm 1.0\n+rmm 1.1\n+call();":                                                 false,
		"-rmm 1.0\n+rmm 1.1\ndiff --git g g\nBinary files g and g differ":              false,
		"-rmm 1.0\n+rmm 1.1\ndiff --git g g\n--- g\n+++ /dev/null\n@@ -1 +0 @@\n-x":    false,
	} {
		want := ""
		if isPin {
			want = "f\n" + change
		}
		if got := pinDiff(head + change + "\n"); got != want {
			t.Errorf("pinDiff(%q) = %q", change, got)
		}
	}
}

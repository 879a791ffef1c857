package redact

import (
	"encoding/base64"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func TestForms(t *testing.T) {
	s := New("p@ss w/rd<1>\n", "", "{\n  \"key\": \"line-of-a-key\"\n}")
	for text, want := range map[string]string{
		"a p@ss w/rd<1> b":                 "a *** b",
		"https://u:p%40ss+w%2Frd%3C1%3E@x": "https://u:***@x",
		"<v>p@ss w/rd&lt;1&gt;</v>":        "<v>***</v>",
		`{ "key": "line-of-a-key" }`:       "{ *** }",
		"ends with p@ss":                   "ends with p@ss",
	} {
		if got := s.String(text); got != want {
			t.Errorf("%q became %q, want %q", text, got, want)
		}
	}
	for _, user := range []string{"", "a:", "ab:", "abc:"} {
		if found, _ := s.In(strings.NewReader(base64.StdEncoding.EncodeToString([]byte(user + "p@ss w/rd<1>")))); !found {
			t.Errorf("the secret is missed in base64 after %q", user)
		}
	}
}

func TestCutsChangeNothing(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		values := rapid.SliceOfN(rapid.StringMatching(`[ab]{2,5}`), 1, 3).Draw(t, "secrets")
		writes := rapid.SliceOf(rapid.StringMatching(`[abc]{0,6}`)).Draw(t, "writes")
		var out strings.Builder
		w := New(values...).Writer(&out)
		for _, piece := range writes {
			_, _ = w.Write([]byte(piece))
		}
		_ = w.Close()
		whole := strings.Join(writes, "")
		if want := New(values...).String(whole); out.String() != want || strings.Count(want, "c") != strings.Count(whole, "c") {
			t.Fatalf("in pieces %q, whole %q", out.String(), want)
		}
		for _, value := range values {
			if strings.Contains(out.String(), value) {
				t.Fatalf("%q is in %q", value, out.String())
			}
		}
	})
}

func TestColoursInsideASecret(t *testing.T) {
	for text, want := range map[string]string{
		"a h\x1b[1munter2\x1b[0m\x1b[38;2;1;2;3m-\x1b[Khunter2 b": "a *** b",
		"\x1b[31mhunter2-hunter2\x1b[0m":                          "\x1b[31m***\x1b[0m",
		"hunter2\x1b[0m alone, hunter2\x1b[":                      "hunter2\x1b[0m alone, hunter2\x1b[",
	} {
		var out strings.Builder
		w := New("hunter2-hunter2").Writer(&out)
		for i := range len(text) {
			_, _ = w.Write([]byte{text[i]})
		}
		_ = w.Close()
		if out.String() != want {
			t.Errorf("%q became %q, want %q", text, out.String(), want)
		}
	}
}

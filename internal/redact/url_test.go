package redact

import "testing"

func TestURLs(t *testing.T) {
	for text, want := range map[string]string{
		"in wren (http://ci:p@ss@example.com/repo) and https://a:b@c/": "in wren (http://ci:***@example.com/repo) and https://a:***@c/",
		"https://example.com/t/ab-0123456789abcdef/team":               "https://example.com/t/***/team",
		"ssh://git@example.com:22/a http://example.com:80/b@c":         "ssh://git@example.com:22/a http://example.com:80/b@c",
		"https://forum.example.com/t/help/12":                          "https://forum.example.com/t/help/12",
	} {
		if got := URLs(text); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

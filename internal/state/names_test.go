package state

import (
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestPortableName(t *testing.T) {
	for name, want := range map[string]string{
		"target/TEST-é 1.xml": "target/TEST-é 1.xml",
		"100%.txt":            "100%.txt",
		"12:30/a:b.log":       "12%3A30/a%3Ab.log",
		"a%3Ab.log":           "a%253Ab.log",
		"\"<>|*?\\\r\n\xff":   "%22%3C%3E%7C%2A%3F%5C%0D%0A%FF",
	} {
		if got := PortableName(name); got != want {
			t.Errorf("%q is stored as %q, want %q", name, got, want)
		}
	}
}

func TestLongNamesStayApartAndFit(t *testing.T) {
	dir := t.TempDir()
	for _, start := range []string{"a", "b"} {
		name := PortableName(start + strings.Repeat(":", 250) + ".log")
		if err := os.WriteFile(filepath.Join(dir, name), nil, 0o666); err != nil || !strings.HasSuffix(name, url.QueryEscape(":.log")) {
			t.Errorf("%s: %v", name, err)
		}
	}
	if entries, _ := os.ReadDir(dir); len(entries) != 2 {
		t.Errorf("two names gave %d files", len(entries))
	}
}

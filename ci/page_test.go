package main

import (
	"compress/zlib"
	"encoding/base64"
	"io"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

var (
	packedText = regexp.MustCompile(`eJ[\w-]{8,}`) // zlib, in base64
	fileLink   = regexp.MustCompile(`"href":"([^"]+)"`)
)

// unpackedPage returns an HTML report, followed by all that is compressed in it: logs, panels and locks.
func unpackedPage(t *testing.T, path string) string {
	t.Helper()
	page, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	all := string(page)
	for _, packed := range packedText.FindAllString(all, -1) {
		zip, err := zlib.NewReader(base64.NewDecoder(base64.RawURLEncoding, strings.NewReader(packed)))
		if err != nil {
			t.Fatal(err)
		}
		text, err := io.ReadAll(zip)
		if err != nil {
			t.Fatal(err)
		}
		all += "\n" + string(text)
	}
	return all
}

// linkedFiles returns the paths of the files that a page links to, and fails the test if one is not there.
func linkedFiles(t *testing.T, page string) (paths []string) {
	t.Helper()
	for _, match := range fileLink.FindAllStringSubmatch(unpackedPage(t, page), -1) {
		path, err := url.PathUnescape(match[1])
		if err == nil {
			_, err = os.Stat(filepath.Join(filepath.Dir(page), path))
		}
		if err != nil {
			t.Errorf("the link %s leads nowhere: %v", match[1], err)
		}
		paths = append(paths, path)
	}
	return paths
}

func TestThePageHasTheEvidenceAndNoSecret(t *testing.T) {
	t.Parallel()
	const secret = "hunter2-hunter2"
	s := newSite(t, `
axes: {lib: {values: [1.0, 1.2], releases: {command: "printf '1.0\n1.1\n1.2\n'"}}}
examples:
  app:
    secrets: [TOKEN]
    record: {token: echo $TOKEN}
    test: |
      echo "lib $MATRIX_LIB logs in with $TOKEN"
      echo "in colour: $TOKEN" | sed "s/-/-$(printf '\033')[1m/"
      test $MATRIX_LIB = 1.0 || { echo "# SIGSEGV (0xb) in lib $MATRIX_LIB with $TOKEN" >hs_err_pid1.log; exit 134; }`)
	s.env = []string{"TOKEN=" + secret}
	page := filepath.Join(s.out, "site", "report.html")
	s.start("run", "--engine", "host", "--bisect", "--confidence", "0.6", "--html", page).ends(1, "passed failed")

	all := unpackedPage(t, page)
	for _, want := range []string{"lib 1.0 logs in with ***", "lib 1.1 logs in with ***", "in lib 1.2 with ***", "in lib 1.1 with ***"} {
		if !strings.Contains(all, want) {
			t.Errorf("the page lacks %q", want)
		}
	}
	if strings.Contains(all, secret) {
		t.Error("the page has the secret")
	}
	if links := linkedFiles(t, page); len(links) < 4 {
		t.Errorf("the page links only to %q", links)
	}
}

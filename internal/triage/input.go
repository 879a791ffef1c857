package triage

import (
	"bufio"
	"bytes"
	"compress/gzip"
	"errors"
	"io"
	"regexp"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"faultline/internal/junit"
)

var junitStart = regexp.MustCompile(`^(?s:\s|<\?.*?\?>|<!--.*?-->|<!DOCTYPE[^>]*>)*<testsuites?[\s/>]`)

// readLog returns the log as a document. If the log is a JUnit report, it returns that and an empty document.
func readLog(log io.Reader, rules *ruleSet) (*document, *junit.Report, error) {
	in, err := decode(log)
	if err != nil {
		return &document{}, nil, err
	}
	head, err := peek(in, 4096)
	if err != nil {
		d, _ := condense(bytes.NewReader(head), rules)
		return d, nil, err
	}
	if junitStart.Match(bytes.ReplaceAll(head, []byte{0}, nil)) {
		report := new(junit.Report)
		err := report.Add(in)
		if report.Failed > 0 {
			err = nil // a truncated report still shows what failed
		}
		return &document{}, report, err
	}
	d, err := condense(in, rules)
	return d, nil, err
}

// decode undoes gzip, and the encoding that a byte order mark names.
func decode(log io.Reader) (*bufio.Reader, error) {
	if log == nil {
		log = strings.NewReader("")
	}
	in := bufio.NewReader(log)
	head, err := peek(in, 3)
	switch {
	case bytes.HasPrefix(head, []byte("\x1f\x8b\x08")):
		unzipped, err := gzip.NewReader(in)
		if err != nil {
			return nil, err
		}
		return decode(unzipped)
	case bytes.HasPrefix(head, []byte("\xef\xbb\xbf")): // UTF-8
		_, err = in.Discard(3)
	case bytes.HasPrefix(head, []byte("\xff\xfe")), bytes.HasPrefix(head, []byte("\xfe\xff")): // UTF-16
		in = bufio.NewReader(transform.NewReader(in, unicode.BOMOverride(transform.Nop)))
	}
	return in, err
}

// peek returns up to n bytes. A shorter log is no error.
func peek(in *bufio.Reader, n int) ([]byte, error) {
	head, err := in.Peek(n)
	if errors.Is(err, io.EOF) {
		err = nil
	}
	return head, err
}

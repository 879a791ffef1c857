package view

import (
	"fmt"
	"strings"
	"testing"

	"faultline/internal/record"
)

func TestAChangedRecordShowsOnlyItsChangedLines(t *testing.T) {
	var lines []string
	for i := range 250 {
		lines = append(lines, fmt.Sprintf("lib%d==1", i))
	}
	before := strings.Join(lines, "\n")
	for after, want := range map[string]string{
		strings.Replace(before, "lib7==1", "lib7==2", 1): "record pip: lib7==1 → lib7==2",
		before + "\n--- extra":                           "record pip: none → --- extra",
		strings.Join(lines[8:], "\n"):                    "record pip: lib0==1; lib1==1; lib2==1; lib3==1; lib4==1; 3 more lines → none",
	} {
		if got := Change(record.Change{Name: "record pip", Kind: record.RecordChange, From: before, To: after}); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

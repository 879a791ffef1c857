package edit

import (
	"regexp"
	"strconv"
	"strings"
	"time"

	"faultline/internal/matrix"
	"faultline/internal/record"
)

// HoldEntry writes a hold on one line.
func HoldEntry(h matrix.Hold) string {
	since := ""
	if !h.Since.IsZero() {
		since = h.Since.Format(time.DateOnly)
	}
	var pairs []string
	for _, field := range [][2]string{
		{"name", h.Name}, {"value", h.Value}, {"at", h.At}, {"since", since}, {"signature", h.Signature}, {"reason", h.Reason},
	} {
		if field[1] != "" {
			pairs = append(pairs, field[0]+": "+Scalar(field[1]))
		}
	}
	return "{" + strings.Join(pairs, ", ") + "}"
}

// ExcludeEntry writes on one line the rule that matches all of the terms.
func ExcludeEntry(terms []record.Term) string {
	var pairs []string
	for _, t := range terms {
		var values []string
		for _, value := range t.Values {
			values = append(values, Scalar(value))
		}
		list := strings.Join(values, ", ")
		if len(values) != 1 {
			list = "[" + list + "]"
		}
		pairs = append(pairs, t.Axis+": "+list)
	}
	return "{" + strings.Join(pairs, ", ") + "}"
}

var plainScalar = regexp.MustCompile(`^\w[\w.+-]*$`)

// Scalar writes any text so that a matrix file reads it back, also inside brackets.
func Scalar(text string) string {
	if plainScalar.MatchString(text) && !strings.EqualFold(text, "null") {
		return text
	}
	return strconv.Quote(text)
}

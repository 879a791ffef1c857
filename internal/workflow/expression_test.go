package workflow

import (
	"strings"
	"testing"
)

// outline writes an expression's tree with each operator before its operands.
func outline(e *expr) string {
	switch {
	case e == nil:
		return "refused"
	case e.literal != nil:
		return "<" + e.literal.str() + ">"
	case e.path != nil:
		return strings.Join(e.path, "/")
	}
	words := []string{e.op}
	for _, arg := range e.args {
		words = append(words, outline(arg))
	}
	return "(" + strings.Join(words, " ") + ")"
}

func TestParse(t *testing.T) {
	for source, want := range map[string]string{
		"Secrets.My_Token":               "secrets/My_Token",
		"matrix['c.d'][0]\n.x-Y":         "matrix/c.d/0/x-Y",
		"F(3.10, 0xff, 'a''s }}', null)": "(f <3.10> <0xff> <a's }}> <>)",
		"a < b == c":                     "(== (< a b) c)",
		"a == b < c != d":                "(!= (== a (< b c)) d)",
		"a == (b == c)":                  "(== a (== b c))",
		"a == (b) == c":                  "(== (== a b) c)",
		"a && b && !(c) || d":            "(|| (&& (&& a b) (! c)) d)",
		"matrix.*.a":                     "refused",
		"matrix[inputs.key]":             "refused",
		"fromJSON(a).b":                  "refused",
		"false && f(a.*.b)":              "refused",
		"f(a, b)(c)":                     "refused",
		"(a, b)":                         "refused",
		"a > 4294967296":                 "(> a <4294967296>)",
		"":                               "refused",
		"a.":                             "refused",
		"(a":                             "refused",
		`a == "b"`:                       "refused",
		"a }} && ${{ b":                  "refused",

		strings.Repeat("!", 1000) + "a": "refused",
	} {
		got := outline(parse(source))
		if got != want {
			t.Errorf("%q: got %s, want %s", source, got, want)
		}
	}
}

func TestOrder(t *testing.T) {
	for source, want := range map[string]bool{
		"9 < 10":      true,
		"'9' < '10'":  false,
		"'9' < 10":    true,
		"'a' <= 'A'":  true,
		"'B' > 'a'":   true,
		"3.10 >= 3.1": true,
		"3.10 > 3.1":  false,
		"'a' >= 1":    false,
		"'a' <= 1":    false,
	} {
		got, known := parse(source).eval(nil)
		if !known || got.truthy() != want {
			t.Errorf("%s: got %s, want %t", source, got.str(), want)
		}
	}
}

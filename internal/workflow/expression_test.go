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
		"matrix.*.a":                     "([] (* matrix) <a>)",
		"matrix[inputs.key]":             "([] matrix inputs/key)",
		"fromJSON(a).b":                  "([] (fromjson a) <b>)",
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
		got, known := parse(source).eval(facts{})
		if !known || got.truthy() != want {
			t.Errorf("%s: got %s, want %t", source, got.str(), want)
		}
	}
}

func TestFunctions(t *testing.T) {
	for source, want := range map[string]string{
		`fromJSON('{true:"ON",false:"OFF"}')[1 == 2]`:                                   "OFF",
		`fromJSON('{"a:b": {''c'': [1, 2.50]}}')['A:B'].c[1]`:                           "2.50",
		`join(fromJSON('[{"n":"a"},{},{"n":"b"}]').*.n, '+')`:                           "a+b",
		`join(fromJSON('[[1,2],[3]]').*.*)`:                                             "1,2,3",
		`contains(fromJSON('["push", 17]'), '17.0')`:                                    "true",
		`contains(fromJSON('["pushed"]'), 'push')`:                                      "false",
		`contains(fromJSON('{}'), '')`:                                                  "false",
		`!fromJSON('[]')`:                                                               "false",
		`toJSON(fromJSON('{"b":["<",null],"a":{}}'))`:                                   "{\n  \"b\": [\n    \"<\",\n    null\n  ],\n  \"a\": {}\n}",
		`format('{{{0}}} {1} {0}', '{1}', true)`:                                        "{{1}} true {1}",
		`format('{1}', 'a')`:                                                            "unknown",
		`fromJSON('{a')`:                                                                "unknown",
		`hashFiles('pom.xml')`:                                                          "unknown",
		strings.Repeat("format('{0}{0}{0}{0}', ", 40) + "'x'" + strings.Repeat(")", 40): "unknown",
	} {
		v, known := parse(source).eval(facts{})
		got := v.str()
		if !known {
			got = "unknown"
		}
		if got != want {
			t.Errorf("%s: got %q, want %q", source, got, want)
		}
	}
}

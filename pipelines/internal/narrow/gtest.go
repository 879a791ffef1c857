package narrow

import (
	"regexp"
	"strings"
)

// gtestName matches Suite.Case, with the parts that parameters and types add: Prefix/Suite/0.Case/1.
var gtestName = regexp.MustCompile(`^(\w+(?:/\w+){0,2})\.(\w+)(?:/\w+)?$`)

// gtestFilter returns a value for GTEST_FILTER, and for each test a regular expression that finds its definition:
// the macro in its source, or the class that the macro makes in a program.
func gtestFilter(tests []string) map[string]string {
	var definitions []string
	for _, test := range tests {
		m := gtestName.FindStringSubmatch(test)
		if m == nil {
			return nil
		}
		suite := "(" + strings.ReplaceAll(m[1], "/", "|") + ")"
		definitions = append(definitions, suite+"_"+m[2]+"_Test|TEST(_[FP])? *[(] *"+suite+" *, *"+m[2]+" *[)]")
	}
	filter := strings.Join(unique(tests), ":")
	if len(filter) > maxVariable {
		return nil
	}
	return map[string]string{"filter": filter, "definitions": lines(definitions)}
}

package narrow

import (
	"encoding/json"
	"strings"

	"faultline/internal/record"
)

// A pytestName is a test as the plugin in scripts/pytest looks for it.
type pytestName struct {
	Path       string `json:"path"`       // of a module, a class or a function, with dots between its parts
	Parameters string `json:"parameters"` // what follows the path
	Pattern    string `json:"pattern"`    // a regular expression for those in any run
}

func pytestFilter(tests []string) map[string]string {
	var names []pytestName
	for _, test := range tests {
		id := record.TestID(strings.TrimPrefix(test, "[doctest] "))
		path, parameters, found := strings.Cut(id, "[")
		name := pytestName{Path: path}
		if found {
			name.Parameters = "[" + parameters
			name.Pattern = anyRun(name.Parameters)
		}
		names = append(names, name)
	}
	text, _ := json.Marshal(names) // strings always can be
	return map[string]string{"names.json": string(text)}
}

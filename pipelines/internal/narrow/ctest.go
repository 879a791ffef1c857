package narrow

import "faultline/internal/record"

// ctestFilter returns a regular expression for each test. scripts/ctest/ctest.sh tries them on CTest's own list.
func ctestFilter(tests []string) map[string]string {
	patterns := make([]string, len(tests))
	for i, test := range tests {
		patterns[i] = anyRun(record.TestID(test))
	}
	return map[string]string{"patterns": lines(patterns)}
}

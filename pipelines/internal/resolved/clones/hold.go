package clones

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"faultline/internal/record"
)

// hold returns the file "holds", which has a line for each:
//
//	NAME:ASKED:STAYS:VERSION:FROM
//
// They are in the order of record.HoldFor's rules, so the first line that fits a checkout decides it.
func hold(holds []record.Hold) map[string]string {
	holds = slices.Clone(holds)
	slices.SortStableFunc(holds, func(a, b record.Hold) int { return cmp.Compare(ruleOf(a), ruleOf(b)) })
	var text strings.Builder
	for _, h := range holds {
		if strings.ContainsAny(h.Asked, ":\n") || strings.Contains(h.From, "\n") {
			continue // no checkout has such a branch or URL
		}
		_, name := record.SplitName(h.Name)
		fmt.Fprintf(&text, "%s:%s:%t:%s:%s\n", name, h.Asked, h.Stays(), h.Version, record.TrimRepository(h.From))
	}
	return map[string]string{"holds": text.String()}
}

func ruleOf(h record.Hold) int {
	switch {
	case h.Asked != "":
		return 1
	case h.Stays():
		return 2
	}
	return 3
}

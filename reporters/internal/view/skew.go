package view

import "faultline/internal/record"

// skewFacts names the parts of the program that are on different sides of a culprit.
func skewFacts(b *record.Bisect) []Fact {
	var all []Fact
	for _, f := range First(b.Skew, maxCulprits) {
		all = append(all, Fact{Name: "skew", Text: f.Message})
	}
	return all
}

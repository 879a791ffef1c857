package resolved

import (
	"regexp"
	"slices"
	"strings"

	"faultline/internal/record"
	"faultline/internal/redact"
)

// refusalLines is how far after its first line a refusal may name packages.
const refusalLines = 60

// A Refusal is a package manager's word that versions conflict, or that one does not exist.
type Refusal struct {
	Ecosystem record.Ecosystem
	Line      string // the first
	text      string
}

// FindRefusal returns the first refusal in a step's log that is about the ecosystem of one of the holds, or nil.
func FindRefusal(log string, holds []record.Hold) *Refusal {
	for _, m := range managers {
		if m.Refusal == nil || len(OfEcosystem(holds, m.Ecosystem)) == 0 {
			continue
		}
		at := m.Refusal.FindStringIndex(log)
		if at == nil {
			continue
		}
		start := strings.LastIndexByte(log[:at[0]], '\n') + 1
		lines := strings.SplitN(log[start:], "\n", refusalLines+1)
		text := strings.Join(lines[:min(len(lines), refusalLines)], "\n")
		return &Refusal{m.Ecosystem, redact.URLs(strings.TrimSpace(lines[0])), text}
	}
	return nil
}

// OfEcosystem returns those of the holds that are of one ecosystem.
func OfEcosystem(holds []record.Hold, e record.Ecosystem) []record.Hold {
	return slices.DeleteFunc(slices.Clone(holds), func(h record.Hold) bool {
		ecosystem, _ := record.SplitName(h.Name)
		return ecosystem != e
	})
}

// Names returns the names of those of the holds that the refusal speaks of.
func (r *Refusal) Names(holds []record.Hold) []string {
	holds = OfEcosystem(holds, r.Ecosystem)
	if r.Ecosystem == record.Git {
		// These refusals are Faultline's own, and have the full name. The build's next lines may name any repository.
		words := strings.Fields(r.text)
		holds = slices.DeleteFunc(holds, func(h record.Hold) bool { return !slices.Contains(words, h.Name) })
	}
	return NamedIn(r.text, holds)
}

var nameInText = regexp.MustCompile(`\w(?:[\w.+-]*[\w+])?`)

// NamedIn returns the names of those of the holds that a text speaks of.
func NamedIn(text string, holds []record.Hold) (names []string) {
	said := map[string]bool{}
	words := nameInText.FindAllString(text, -1)
	for i, word := range words {
		said[word] = true
		said[record.PyPI.Name(word)] = true
		if i > 0 { // Maven parts a group from its artifact with a colon, and sbt may with #
			said[words[i-1]+":"+word] = true
		}
	}
	for _, h := range holds {
		if _, own := record.SplitName(h.Name); said[own] || said[h.Name] {
			names = append(names, h.Name)
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

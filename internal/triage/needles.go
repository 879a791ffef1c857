package triage

import (
	"regexp"
	"regexp/syntax"
	"slices"
)

// needlesOf returns texts of which every match of re holds one, or nil if any would be shorter than a gram.
func needlesOf(re *regexp.Regexp) []string {
	tree, err := syntax.Parse(re.String(), syntax.Perl)
	if err != nil {
		return nil
	}
	texts, _ := requiredTexts(tree)
	if shortestLen(texts) < gramSize {
		return nil
	}
	return texts
}

// requiredTexts returns case-folded texts of which every match of re holds one, or nil if it knows none.
// They are exact if every match is one of them and nothing more, so that they can be joined to their neighbours.
func requiredTexts(re *syntax.Regexp) (texts []string, exact bool) {
	switch re.Op {
	case syntax.OpLiteral:
		text := []byte(string(re.Rune))
		if re.Flags&syntax.FoldCase != 0 && len(text) != len(re.Rune) {
			return nil, false // only ASCII is folded here
		}
		for i := range text {
			text[i] |= caseBit
		}
		return []string{string(text)}, true
	case syntax.OpEmptyMatch:
		return []string{""}, true
	case syntax.OpCapture:
		return requiredTexts(re.Sub[0])
	case syntax.OpPlus:
		texts, _ = requiredTexts(re.Sub[0])
		return texts, false
	case syntax.OpAlternate:
		exact = true
		for _, sub := range re.Sub {
			subTexts, subExact := requiredTexts(sub)
			if subTexts == nil {
				return nil, false
			}
			texts = append(texts, subTexts...)
			exact = exact && subExact
		}
		return texts, exact
	case syntax.OpConcat:
		return requiredOfSequence(re.Sub)
	}
	return nil, false
}

// requiredOfSequence joins neighbouring exact parts, and takes the longest run, since a longer needle has fewer hits.
func requiredOfSequence(parts []*syntax.Regexp) (best []string, exact bool) {
	const maxTexts = 32 // each alternation multiplies them
	run := []string{""}
	exact = true
	for _, part := range parts {
		texts, partExact := requiredTexts(part)
		if partExact && len(run)*len(texts) <= maxTexts {
			var joined []string
			for _, head := range run {
				for _, tail := range texts {
					joined = append(joined, head+tail)
				}
			}
			run = joined
			texts = joined
		} else {
			run = []string{""}
			exact = false
		}
		if shortestLen(texts) > shortestLen(best) {
			best = texts
		}
	}
	if exact {
		return run, true
	}
	return best, false
}

func shortestLen(texts []string) int {
	if len(texts) == 0 {
		return 0
	}
	return len(slices.MinFunc(texts, func(a, b string) int { return len(a) - len(b) }))
}

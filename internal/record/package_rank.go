package record

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"faultline/internal/version"
)

// What speaks for a package as the cause of a failure.
const (
	inCauseScore   = 16
	inExcerptScore = 8
	majorScore     = 1 // its first number changed
	nearness       = 0.4
	baseScore      = 1
)

// A RankedMove has a score that is the higher, the likelier the move is to have caused a failure.
type RankedMove struct {
	PackageMove
	Score float64
}

// RankPackages sorts moves, the likeliest first: those that the failure names, and then those that are near a named
// package in the graph. The failure may be nil.
func RankPackages(moves []PackageMove, graph Graph, f *Failure) []RankedMove {
	named := namedIn(f, graph)
	// What a package pulls in is near it, and so is what pulls it in.
	below := map[string]float64{}
	for name, score := range named {
		for _, parent := range slices.Backward(graph.Chain(name)) {
			score *= nearness
			below[parent] = max(below[parent], score)
		}
	}
	var ranked []RankedMove
	for _, m := range moves {
		score := max(named[m.Name], below[m.Name])
		share := 1.0
		for _, parent := range slices.Backward(graph.Chain(m.Name)) {
			share *= nearness
			score = max(score, share*named[parent])
		}
		from, _, _ := strings.Cut(m.From().Version, "=") // without a conda build
		to, _, _ := strings.Cut(m.To().Version, "=")
		if from != "" && to != "" {
			score += baseScore
			if version.Series(from, 1) != version.Series(to, 1) {
				score += majorScore
			}
		}
		ranked = append(ranked, RankedMove{m, score})
	}
	slices.SortStableFunc(ranked, func(a, b RankedMove) int { return cmp.Compare(b.Score, a.Score) })
	return ranked
}

func namedIn(f *Failure, graph Graph) map[string]float64 {
	scores := map[string]float64{}
	if f == nil {
		return scores
	}
	cause := f.Cause
	if f.Crash != nil {
		cause += " " + f.Crash.Frame
	}
	inCause := phrases(cause)
	inExcerpt := phrases(strings.Join(f.Excerpt, "\n"))
	for name := range graph {
		for i, spelling := range spellings(name) {
			// A later spelling is shared by more packages.
			weight := 1 / float64(i+1)
			if inCause[spelling] {
				scores[name] = max(scores[name], weight*inCauseScore)
			} else if inExcerpt[spelling] {
				scores[name] = max(scores[name], weight*inExcerptScore)
			}
		}
	}
	return scores
}

var word = regexp.MustCompile(`[a-z0-9]+`)

func wordsOf(text string) []string { return word.FindAllString(strings.ToLower(text), -1) }

// phrases returns each short run of words in a text, whatever separates them: netty-buffer is in io.netty.buffer.
func phrases(text string) map[string]bool {
	const longest = 5
	found := map[string]bool{}
	words := wordsOf(text)
	for i := range words {
		found[strings.TrimRight(words[i], "0123456789")] = true // as sqlite3 names sqlite
		for end := i + 1; end <= min(len(words), i+longest); end++ {
			found[strings.Join(words[i:end], " ")] = true
		}
	}
	return found
}

// spellings returns the phrases by which an error may name a package, the most telling first.
func spellings(name string) []string {
	_, own := SplitName(name)
	group, artifact, isMaven := strings.Cut(own, ":")
	if isMaven {
		artifact, _, _ = strings.Cut(artifact, "_") // Scala's version
		return []string{strings.Join(wordsOf(artifact), " "), strings.Join(wordsOf(group), " ")}
	}
	phrase := strings.Join(wordsOf(own), " ")
	if short, isLibrary := strings.CutPrefix(phrase, "lib"); isLibrary && short != "" {
		return []string{phrase, short}
	}
	return []string{phrase}
}

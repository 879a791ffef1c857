package triage

import (
	"regexp"
	"slices"
	"strings"

	"faultline/internal/record"
)

// A clue is a line that a rule matches.
type clue struct {
	at    int // the line
	rule  *rule
	text  string
	match []int
	kind  record.Kind
	rank  rank
}

// diagnose returns the best explanation in d. Its rank is 0 if there is none.
func diagnose(d *document, b *book, scheme int) verdict {
	if len(d.lines) == 0 {
		return verdict{} // a report may name a failing test and give no text for it
	}
	clues, excuse := d.clues(b, scheme)
	clues = d.rootCauses(clues)
	clues = d.doubtInfra(clues)
	var best clue
	for _, c := range clues {
		// Any number of exceptions may have been survived, so the last is the likeliest.
		later := c.rank == rankUncaught && d.lines[c.at].standing <= d.lines[best.at].standing
		if c.rank > best.rank || c.rank == best.rank && later {
			best = c
		}
	}
	if best.rank == rankUnresolved && excuse.rule != nil && excuse.at < best.at && !d.near(excuse.at, 1, best.at-excuse.at, recovered) {
		best, best.rank = excuse, rankAround
	}
	switch {
	case best.rank < rankTestFailed && len(d.tests) > 0:
		return d.failedTest()
	case best.rule == nil:
		return verdict{}
	}
	return d.verdictOf(best)
}

// clues returns the best clue of each line, and the last that would excuse a missing package.
func (d *document) clues(b *book, scheme int) (clues []clue, excuse clue) {
	spent := make([]bool, len(b.patterns))
	var buf []byte
	var tries []int
	for i, l := range d.lines {
		buf, tries = append(buf[:0], l.raw...), append(tries[:0], b.index.always...)
		b.index.scan(buf, 0, len(buf), spent, func(p, _ int) { tries = append(tries, p) })
		slices.Sort(tries)
		for _, p := range slices.Compact(tries) {
			r := b.patterns[p].rule
			if !r.has(scheme) || !d.admits(i, r) && !r.explains {
				continue
			}
			text, m := b.patterns[p].locate(l)
			if m == nil || r.when != nil && !r.when(d, i) {
				continue
			}
			c := d.weigh(clue{i, r, text, m, r.kind, r.rank})
			if r.explains {
				excuse = c
				continue
			}
			clues = append(clues, c)
			break
		}
	}
	return clues, excuse
}

// admits reports whether line i's place lets it be evidence for r.
func (d *document) admits(i int, r *rule) bool {
	switch l := d.lines[i]; {
	case r.user:
		return true
	case l.frame:
		return false
	case l.quoted:
		return r.rank == rankAssertion && l.standing != noise || r.kind == record.CompilerCrash && l.test == 0 ||
			r.rank == rankCause && !r.kind.Infra() && l.standing != noise && relayed.MatchString(l.text) && !compares.MatchString(l.text)
	default:
		return l.standing != noise || r.rank == rankFatal && !r.kind.Infra() && !echo.MatchString(l.text)
	}
}

var (
	// An assertion that passes on an error, as fail("job failed: " + e) does, and compares nothing.
	relayed  = regexp.MustCompile(`Assertion\w*Error: .*java\.lang\.\w+Error: `)
	compares = regexp.MustCompile(`(?i)expect|assert |did not|contain|match|should`)
	rethrown = regexp.MustCompile(`^The above exception was the direct cause`)
)

var symptom = regexp.MustCompile(`Py4J|Connection ?[Rr]e(?:fused|set)|Broken ?[Pp]ipe|Could not initialize class|ExceptionInInitializerError|stopped SparkContext|` +
	`SparkContext (?:was|has been) shut ?down|ExecutorLostFailure|Job aborted[^:]*:?$|CalledProcessError|Java gateway process exited|JAVA_GATEWAY_EXITED`)

// weigh settles the kind and rank of a clue by where it stands.
func (d *document) weigh(c clue) clue {
	l := d.lines[c.at]
	switch {
	case c.rank >= rankFatal:
	case c.rank == rankUncaught && l.test == 0 && d.near(int(l.trace), -1, -1, rethrown):
		c.rank-- // Python prints the cause first
	case c.rank == rankUncaught && l.test > 0:
		c.kind, c.rank = record.TestFailure, rankThrown
		if symptom.MatchString(l.text) {
			c.rank = rankSymptom
		}
	case c.rank == rankAssertion && l.standing == logged:
		c.rank = rankSymptom
	case c.kind == record.DiskFull && len(d.tests) == 0:
	case c.kind.Infra() && l.test == 0:
		c.rank = min(c.rank, rankAround)
	case c.kind == record.Network:
		c.rank = rankLogged
	case l.standing == logged, l.tag == 'I' && l.test == 0 && len(d.tests) > 0:
		c.rank = min(c.rank, rankLogged)
	}
	return c
}

// rootCauses leaves one clue of each stack trace: the deepest cause, unless a wrapper says more.
func (d *document) rootCauses(clues []clue) []clue {
	var roots []clue
	for _, c := range clues {
		if len(roots) == 0 || d.lines[roots[len(roots)-1].at].trace != d.lines[c.at].trace {
			roots = append(roots, c)
			continue
		}
		outer := &roots[len(roots)-1]
		known, outerKnown := c.rule.rank > rankAssertion, outer.rule.rank > rankAssertion
		switch {
		case outer.rank >= rankFatal && c.rank <= outer.rank:
		case outer.kind == c.kind && known && outerKnown && outer.rule.rank >= c.rule.rank && !strings.Contains(outer.text, "Job aborted"):
		case outer.kind == record.CompilerCrash && !known, outer.kind == record.Network && c.kind == record.DependencyResolution:
		case known, !outerKnown && (c.rank >= outer.rank || c.rule.rank == outer.rule.rank):
			*outer = c
		}
	}
	return roots
}

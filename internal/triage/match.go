package triage

import (
	"regexp"
	"slices"
	"strings"

	"faultline/internal/record"
)

// A candidate is a line that a rule matches, and so a possible cause.
type candidate struct {
	at      int // the index in document.lines
	rule    *rule
	text    string // the form of the line that matched
	offsets []int  // of the match and its groups in text

	// These start as the rule's, and are then adjusted to the line's context.
	kind record.Kind
	rank rank
}

// diagnose returns the best explanation in d. Its rank is 0 if there is none, and otherwise above rankExitCode.
func (d *document) diagnose(rules *ruleSet, scheme int) diagnosis {
	if len(d.lines) == 0 {
		return diagnosis{} // a report may name a failing test and give no text for it
	}
	if scheme >= 2 {
		d = d.unwrapped().withLastTraceback()
	}
	candidates, outage := d.findCandidates(rules, scheme)
	candidates = d.keepRootCauses(candidates)
	candidates = d.filterInfra(candidates, scheme)

	var best candidate
	for _, c := range candidates {
		// Any number of exceptions may have been survived, so the last is the likeliest.
		winsTie := c.rank == rankUncaught && d.lines[c.at].class <= d.lines[best.at].class
		if c.rank > best.rank || c.rank == best.rank && winsTie {
			best = c
		}
	}
	if best.rank == rankUnresolved && d.outageExplains(outage, best, scheme) {
		best = outage
		best.rank = rankIndirect
	}
	switch {
	case best.rank < rankTestFailed && len(d.failedTests) > 0:
		return d.describeFailedTest()
	case best.rule == nil:
		return diagnosis{}
	}
	diag := d.describe(best)
	if scheme >= 2 && !best.rule.user && diag.crash == nil {
		d.complete(best, &diag)
	}
	return diag
}

// outageExplains reports whether a package only seems to be missing, because its repository was out of reach
// and stayed so.
func (d *document) outageExplains(outage, missing candidate, scheme int) bool {
	switch {
	case outage.rule == nil:
		return false
	case outage.at < missing.at:
		return !d.near(outage.at, 1, missing.at-outage.at, recovered)
	}
	// uv and Ivy say why after their verdict.
	return scheme >= 2 && outage.rule.since >= 2 && outage.at-missing.at <= 20
}

// findCandidates returns the first match of each line, and apart from those the last match of a rule
// that explains a missing package.
func (d *document) findCandidates(rules *ruleSet, scheme int) (candidates []candidate, outage candidate) {
	skipNone := make([]bool, len(rules.patterns))
	var buf []byte
	var toTry []int // indexes of the patterns that may match the line
	for i, l := range d.lines {
		buf = append(buf[:0], l.raw...)
		toTry = append(toTry[:0], rules.prefilter.unfiltered...)
		rules.prefilter.scan(buf, 0, len(buf), skipNone, func(p, _ int) { toTry = append(toTry, p) })
		slices.Sort(toTry)
		found := len(candidates)
		for _, p := range slices.Compact(toTry) {
			r := rules.patterns[p].rule
			if !r.inScheme(scheme) || !r.appliesTo(l) {
				continue
			}
			text, offsets := rules.patterns[p].locate(l)
			if offsets == nil || r.when != nil && !r.when(d, i) {
				continue
			}
			if scheme >= 2 && r.blamesServer() && d.isOwnRequest(i) {
				continue
			}
			c := d.adjust(candidate{at: i, rule: r, text: text, offsets: offsets, kind: r.kind, rank: r.rank}, scheme)
			if r.explainsMissing {
				outage = c
				continue
			}
			candidates = append(candidates, c)
			break
		}
		if scheme >= 2 && len(candidates) == found {
			c, ok := d.raisedAt(i)
			if ok {
				candidates = append(candidates, d.adjust(c, scheme))
			}
		}
	}
	return candidates, outage
}

// appliesTo reports whether a line in this context can be a candidate of r.
func (r *rule) appliesTo(l line) bool {
	switch {
	case r.user, r.explainsMissing:
		return true
	case l.isFrame:
		return false
	case l.inAssertion:
		return r.appliesInAssertion(l)
	case l.class == noise:
		// A JVM's crash report is real even amid a warning or a passing test's output.
		return r.rank == rankFatal && !r.kind.Infra() && !echoedSource.MatchString(l.text)
	}
	return true
}

// appliesInAssertion is strict, because an assertion may quote the text of an error that never happened.
func (r *rule) appliesInAssertion(l line) bool {
	switch {
	case r.kind == record.CompilerCrash && l.test == 0:
		return true // the compiler's own assertion
	case l.class == noise:
		return false
	case r.rank == rankKnownFault && !r.kind.Infra():
		return relayedError.MatchString(l.text) && !comparison.MatchString(l.text)
	}
	return r.rank == rankAssertion
}

var (
	// An assertion that passes on an error, as fail("job failed: " + e) does.
	relayedError = regexp.MustCompile(`Assertion\w*Error: .*java\.lang\.\w+Error: `)
	comparison   = regexp.MustCompile(`(?i)expect|assert |did not|contain|match|should`)
	// Python's "raise … from".
	rethrown = regexp.MustCompile(`^The above exception was the direct cause`)
	// What tests report once something else has broken.
	symptom = regexp.MustCompile(`Py4J|Connection ?[Rr]e(?:fused|set)|Broken ?[Pp]ipe|Could not initialize class|ExceptionInInitializerError|stopped SparkContext|` +
		`SparkContext (?:was|has been) shut ?down|ExecutorLostFailure|Job aborted[^:]*:?$|CalledProcessError|Java gateway process exited|JAVA_GATEWAY_EXITED`)
)

// adjust sets the kind and rank of a candidate by its line's context.
func (d *document) adjust(c candidate, scheme int) candidate {
	l := d.lines[c.at]
	if scheme >= 2 {
		adjusted, ok := d.adjustException(c)
		if ok {
			return adjusted
		}
	}
	infoBetweenTests := l.tag == tagInfo && l.test == 0 && len(d.failedTests) > 0
	switch {
	case c.rank >= rankFatal:
		// The context does not matter.
	case c.rank == rankUncaught && l.test == 0 && d.near(int(l.traceHead), -1, -1, rethrown):
		c.rank-- // Python prints the cause first
	case c.rank == rankUncaught && l.test > 0:
		c.kind = record.TestFailure
		c.rank = rankTestException
		if symptom.MatchString(l.text) {
			c.rank = rankSymptom
		}
	case c.rank == rankAssertion && l.class == loggedError:
		c.rank = rankSymptom
	case c.kind == record.DiskFull && len(d.failedTests) == 0:
		// It keeps its rank, since a full disk makes any tool fail with errors of its own.
	case c.kind.Infra() && l.test == 0:
		c.rank = min(c.rank, rankIndirect)
	case c.kind == record.Network:
		c.rank = rankLogged // inside a failing test: above its exception, below an assertion
	case l.class == loggedError, infoBetweenTests:
		c.rank = min(c.rank, rankLogged) // the program may have carried on
	}
	return c
}

// keepRootCauses leaves one candidate of each stack trace: the deepest cause, unless a wrapper says more.
func (d *document) keepRootCauses(candidates []candidate) []candidate {
	var roots []candidate
	for _, c := range candidates {
		last := len(roots) - 1
		switch {
		case last < 0 || d.lines[roots[last].at].traceHead != d.lines[c.at].traceHead:
			roots = append(roots, c)
		case innerSaysMore(roots[last], c):
			roots[last] = c
		}
	}
	return roots
}

// innerSaysMore compares an exception with one of its causes.
func innerSaysMore(outer, inner candidate) bool {
	outerKnown := outer.rule.rank > rankAssertion
	innerKnown := inner.rule.rank > rankAssertion
	sameKnownKind := outerKnown && innerKnown && outer.kind == inner.kind
	switch {
	case outer.rank >= rankFatal && inner.rank <= outer.rank:
		return false
	case sameKnownKind && outer.rule.rank >= inner.rule.rank && !strings.Contains(outer.text, "Job aborted"):
		return false // one fault, said twice; Spark's "Job aborted" only quotes its cause
	case outer.kind == record.Network && inner.kind == record.DependencyResolution:
		return false // the network is why it was not resolved
	case innerKnown:
		return true
	case outerKnown, outer.kind == record.CompilerCrash:
		return false
	}
	return inner.rank >= outer.rank || inner.rule.rank == outer.rule.rank
}

package triage

import (
	"regexp"
	"slices"
	"sync"
)

// A ruleSet holds the compiled patterns of all rules. Where several match one line, the earlier wins.
type ruleSet struct {
	scheme    int // the newest that it signs with
	patterns  []*pattern
	prefilter *prefilter
}

// builtinRules compiles on first use, so that a command that explains nothing does not pay for it.
var builtinRules = sync.OnceValue(func() *ruleSet {
	return newRuleSet(scheme, slices.Concat(
		crashRules,
		nativeMemoryRules,
		resourceRules,
		gpuRules,
		pythonRules,
		jvmRules,
		downloadRules,
		networkRules,
		dependencyRules,
		pythonPackageRules,
		gradleRules,
		toolchainRules,
		compilerRules,
		nativeBuildRules,
		timeoutRules,
		signalRules,
		testRules,
		scriptTimeoutRules,
	))
})

func newRuleSet(scheme int, rules []rule) *ruleSet {
	set := &ruleSet{scheme: scheme}
	for _, r := range rules {
		if r.rank == 0 {
			r.rank = rankKnownFault
		}
		if r.unless != "" {
			r.unlessRE = regexp.MustCompile(r.unless)
		}
		if r.detail != "" {
			r.detailRE = regexp.MustCompile(r.detail)
		}
		for _, expr := range r.patterns {
			set.patterns = append(set.patterns, &pattern{re: regexp.MustCompile(expr), rule: &r})
		}
	}
	set.prefilter = newPrefilter(set.patterns)
	return set
}

// withUserRules returns a set in which the user's rules come first. Each outranks those after it.
func (set *ruleSet) withUserRules(rules []Rule) *ruleSet {
	var patterns []*pattern
	for i, r := range rules {
		if r.Match != nil {
			own := &rule{kind: r.Kind, hint: r.Hint, rank: rankUser + rank(len(rules)-i), user: true}
			patterns = append(patterns, &pattern{re: r.Match, rule: own})
		}
	}
	if patterns == nil {
		return set
	}
	patterns = append(patterns, set.patterns...)
	return &ruleSet{scheme: set.scheme, patterns: patterns, prefilter: newPrefilter(patterns)}
}

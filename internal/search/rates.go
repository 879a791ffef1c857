package search

import (
	"math"
	"slices"
)

// How often the test fails is unknown, so a hypothesis is judged by averaging over a table of failure rates.
//
// For example, a mix on the bad side passes once. That rules out the rows in which the bad side always fails,
// but not the flaky ones, so the hypothesis keeps about a sixth of its weight. Once other mixes have failed
// many times and never passed, the flaky rows count for little, and the same pass all but refutes it.
//
// The priors of each table that gives a confidence add up to 1.

// rates is one possibility for how often the test fails on each side of the culprit.
type rates struct{ prior, bad, good float64 }

// A row is rates with their logarithms, which would otherwise take most of a search's time.
type row struct {
	rates
	logBad, logGood logRate
}

// logRate is the log probability of a failure and of a pass.
type logRate struct{ failure, pass float64 }

func newTable(list []rates) (table []row) {
	logs := func(rate float64) logRate { return logRate{math.Log(rate), math.Log(1 - rate)} }
	for _, r := range list {
		table = append(table, row{r, logs(r.bad), logs(r.good)})
	}
	return table
}

// withCulprit is the prior when there is a culprit. Most failures are steady. The last rows allow for a
// rare flake that looks like the failure: without them, one such flake would be blamed at once.
var withCulprit = newTable([]rates{
	{0.62, 1, 0},
	{0.03, 0.95, 0}, {0.04, 0.9, 0}, {0.03, 0.8, 0}, {0.03, 0.7, 0}, {0.03, 0.6, 0}, {0.04, 0.5, 0},
	{0.03, 0.4, 0}, {0.03, 0.3, 0}, {0.03, 0.2, 0}, {0.03, 0.1, 0}, {0.01, 0.05, 0},
	{0.015, 1, 0.03}, {0.01, 1, 0.1}, {0.005, 1, 0.3}, {0.01, 0.85, 0.08}, {0.01, 0.5, 0.05},
})

// withoutCulprit is the prior when every point fails alike. Here, bad is the rate of a run that follows a failure,
// and good that of the others. They differ in the last row: a runner with bad spells of about five runs in fifteen.
var withoutCulprit = newTable([]rates{
	{0.36, 1, 1},
	{0.06, 0.9, 0.9}, {0.05, 0.8, 0.8}, {0.05, 0.7, 0.7}, {0.06, 0.6, 0.6}, {0.08, 0.5, 0.5}, {0.06, 0.4, 0.4},
	{0.06, 0.3, 0.3}, {0.07, 0.2, 0.2}, {0.08, 0.1, 0.1}, {0.03, 0.05, 0.05},
	{0.04, 0.8, 0.1},
})

// These replace the two where results are taken at face value.
var (
	steadyWithCulprit    = nearlySteady(withCulprit)
	steadyWithoutCulprit = nearlySteady(withoutCulprit)
)

// nearlySteady returns a table in which the rows after the first, the steady one, count only once that is refuted.
func nearlySteady(table []row) []row {
	const negligible = 1e-12
	table = slices.Clone(table)
	for i := 1; i < len(table); i++ {
		table[i].prior *= negligible
	}
	return table
}

// fit is how well one hypothesis explains the runs, and what it then expects of the next.
type fit struct {
	logLikelihood float64
	bad, good     float64 // the chance that a run fails, on each side
}

// fitRates averages over a table, for a hypothesis that puts these runs on the bad side and on the good.
func fitRates(table []row, bad, good tally) fit {
	weights := make([]float64, 0, len(table))
	for _, r := range table {
		weights = append(weights, logChance(bad, r.logBad)+logChance(good, r.logGood))
	}
	logScale := expScaled(weights)
	var total, badSum, goodSum float64
	for i, r := range table {
		weight := r.prior * weights[i]
		total += weight
		badSum += weight * r.bad
		goodSum += weight * r.good
	}
	return fit{logScale + math.Log(total), badSum / total, goodSum / total}
}

// fitWithoutCulprit fits the hypothesis that every point fails alike.
func fitWithoutCulprit(table []row, all runs, lastPassed bool) fit {
	f := fitRates(table, all.afterFailure, all.tally.minus(all.afterFailure))
	next := f.bad
	if lastPassed {
		next = f.good
	}
	return fit{f.logLikelihood, next, next}
}

// expScaled replaces logarithms with their values, scaled so that the largest is 1, because the chance of a
// long series of runs would underflow. It returns the logarithm of the scale.
func expScaled(logs []float64) float64 {
	largest := slices.Max(logs)
	for i := range logs {
		logs[i] = math.Exp(logs[i] - largest)
	}
	return largest
}

// logChance is the log probability of the runs at a failure rate. A count of zero is skipped, since its
// logarithm may be infinite.
func logChance(runs tally, rate logRate) float64 {
	var sum float64
	if runs.failed > 0 {
		sum += float64(runs.failed) * rate.failure
	}
	if runs.passed > 0 {
		sum += float64(runs.passed) * rate.pass
	}
	return sum
}

// chanceNeverFails is the probability, from even odds, that a mix which has only passed never fails.
// It is 0 for a mix that has not run, because the even odds alone would meet the lowest confidence.
func chanceNeverFails(passes int) float64 {
	if passes == 0 {
		return 0
	}
	return 1 / (1 + math.Exp(fitRates(withCulprit, tally{passed: passes}, tally{}).logLikelihood))
}

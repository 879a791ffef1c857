package view

import (
	"fmt"

	"faultline/internal/record"
)

// costFact says what a bisect took: "4m10s wall, 12m30s CPU, 52s GPU".
func costFact(b *record.Bisect) Fact {
	// The first release recorded no cost.
	if b.Cost == (record.Cost{}) {
		return Fact{}
	}
	text := spellCost(b.Cost)
	switch spent := b.Spent(); {
	case spent == record.Cost{}:
		text += "; none of it in this run"
	case b.EarlierCost != record.Cost{}:
		text += "; in this run, " + spellCost(spent)
	}
	return Fact{Name: "cost", Text: text}
}

func spellCost(c record.Cost) string {
	return fmt.Sprintf("%s wall, %s CPU, %s GPU", Seconds(c.Seconds), Seconds(c.CPUTime), Seconds(c.GPUTime))
}

// runCosts says what a run took. Its CPU and GPU times include those of its bisects, which run after its cells.
func runCosts(run *record.Run) []string {
	var facts []string
	if !run.Started.IsZero() && run.Finished.After(run.Started) {
		facts = append(facts, "took "+Seconds(run.Finished.Sub(run.Started).Seconds()))
	}
	bisects := run.SpentOnBisects()
	total := bisects
	for i := range run.Cells {
		total.CPUTime += run.Cells[i].CPUTime
		total.GPUTime += run.Cells[i].GPUTime
	}
	if bisects != (record.Cost{}) {
		facts = append(facts, "bisects took "+Seconds(bisects.Seconds), "CPU time "+share(total.CPUTime, bisects.CPUTime))
	}
	if total.GPUTime > 0 {
		facts = append(facts, "GPU time "+share(total.GPUTime, bisects.GPUTime))
	}
	return facts
}

func share(total, bisects float64) string {
	if bisects == 0 {
		return Seconds(total)
	}
	return fmt.Sprintf("%s of which %s in bisects", Seconds(total), Seconds(bisects))
}

package record

import "math"

// Cost is the time that a bisect took, in all the commands that worked on it.
type Cost struct {
	Seconds float64 `json:"seconds"`     // on the clock
	CPUTime float64 `json:"cpu_seconds"` // of the steps of its probes
	GPUTime float64 `json:"gpu_seconds"` // seconds that devices were held, times their number
}

// Plus returns the sum of two costs, to the millisecond.
func (c Cost) Plus(d Cost) Cost {
	sum := func(a, b float64) float64 { return math.Round((a+b)*1000) / 1000 }
	return Cost{sum(c.Seconds, d.Seconds), sum(c.CPUTime, d.CPUTime), sum(c.GPUTime, d.GPUTime)}
}

// Spent returns the part of a bisect's cost that falls to the run which reports it.
func (b *Bisect) Spent() Cost {
	if b.Cached {
		return Cost{}
	}
	earlier := b.EarlierCost
	return b.Plus(Cost{-earlier.Seconds, -earlier.CPUTime, -earlier.GPUTime})
}

// SpentOnBisects adds up what the run's bisects cost it. Those that ran at the same time each count on the clock.
func (r *Run) SpentOnBisects() Cost {
	var sum Cost
	for i := range r.Bisects {
		sum = sum.Plus(r.Bisects[i].Spent())
	}
	return sum
}

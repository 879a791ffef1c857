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

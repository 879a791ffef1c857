// Package record defines what a run leaves behind. The same documents are printed by --json, stored in the
// state folder, and passed between CI jobs, so their JSON names never change: a later format only adds
// fields, or raises Format and migrates in Decode.
package record

import (
	"cmp"
	"slices"
	"time"
)

// Format is the version of the documents in this package.
const Format = 1

// Run is a plan, or the result of running one.
type Run struct {
	Format   int       `json:"format"`
	ID       string    `json:"id,omitempty"`   // sorts by start time
	Plan     string    `json:"plan,omitempty"` // the ID of the plan file that this run is a part of
	Started  time.Time `json:"started,omitzero"`
	Finished time.Time `json:"finished,omitzero"`
	Profile  string    `json:"profile,omitempty"`
	// Command starts a command line that reaches the same matrix file, such as "faultline -f ci/matrix.yaml".
	Command      string        `json:"command,omitempty"`
	File         string        `json:"file,omitempty"`   // the matrix file, from the top of the project's work tree
	Commit       string        `json:"commit,omitempty"` // of the project
	Dirty        bool          `json:"dirty,omitempty"`  // the project had uncommitted changes
	Engine       string        `json:"engine,omitempty"`
	EngineReason string        `json:"engine_reason,omitempty"`
	Shard        string        `json:"shard,omitempty"` // "2/5"
	Parts        []string      `json:"parts,omitempty"` // the IDs of the runs that were merged into this one
	Strict       bool          `json:"strict,omitempty"`
	BuildOnly    bool          `json:"build_only,omitempty"`
	LastGreen    bool          `json:"last_green,omitempty"` // floating values were held at their last green versions
	Interrupted  bool          `json:"interrupted,omitempty"`
	Repro        bool          `json:"repro,omitempty"` // it repeated or varied cells by hand, and is no part of the history
	Axes         []string      `json:"axes,omitempty"`  // in the order of the matrix file
	Warnings     []string      `json:"warnings,omitempty"`
	Coverage     *Coverage     `json:"coverage,omitempty"`
	Estimate     *Estimate     `json:"estimate,omitempty"`
	Shards       []Shard       `json:"shards,omitempty"`      // of a plan file, in order
	Differences  []Change      `json:"differences,omitempty"` // of a reproduction from its record
	Cells        []Cell        `json:"cells"`
	Bisects      []Bisect      `json:"bisects"`
	Holds        []HeldVersion `json:"holds,omitempty"`

	// Owners are the GitHub users to whom each example's issues are assigned.
	Owners map[string][]string `json:"owners,omitempty"`
	// Inputs are the cells', by ID. The first release stored none.
	Inputs map[string]Inputs `json:"inputs,omitempty"`
	// Reproduces is the ID of the run whose cell this one ran again. Uncompared says what its Differences cannot tell.
	Reproduces string   `json:"reproduces,omitempty"`
	Uncompared []string `json:"uncompared,omitempty"`
	// Bisecting says that the run was to bisect its failures, and has not come to the end of that.
	Bisecting bool `json:"bisecting,omitempty"`
	// BisectCost is for those who read the JSON. It is set to SpentOnBisects as the run is written.
	BisectCost Cost `json:"bisect_cost,omitzero"`
}

// Coverage counts the valid combinations of Strength values, and those that a covering plan holds.
type Coverage struct {
	Strength int `json:"strength"`
	Covered  int `json:"covered"`
	Total    int `json:"total"`
}

// Estimate is what a plan will take, going by the history.
type Estimate struct {
	CPUMinutes float64 `json:"cpu_minutes"` // the cells' durations, added up
	GPUMinutes float64 `json:"gpu_minutes"`
	Unknown    int     `json:"unknown_cells"` // left out, since their example has never run
}

// Verdict is what a run showed as a whole.
type Verdict int

// The verdicts.
const (
	Green        Verdict = iota // nothing failed
	Red                         // a cell failed
	Inconclusive                // no cell failed, but one has no verdict, or none was tested
)

// Verdict sums up the cells. A run with no cells, such as an empty shard, is green.
func (r *Run) Verdict() Verdict {
	n := r.Count()
	shown := n[Passed] + n[Flaky] + n[Allowed]
	if r.BuildOnly {
		shown += n[Built]
	}
	flaked := slices.ContainsFunc(r.Cells, func(c Cell) bool { return c.Flaked() })
	switch {
	case n[Failed] > 0, r.Strict && flaked:
		return Red
	case n[Error] > 0, n[""] > 0, r.Interrupted, shown == 0 && len(r.Cells) > 0:
		return Inconclusive
	}
	return Green
}

// Count returns the number of cells with each status.
func (r *Run) Count() map[Status]int {
	n := map[Status]int{}
	for i := range r.Cells {
		n[r.Cells[i].Status]++
	}
	return n
}

// CellsWithRun returns copies of the cells, each with the ID of the run that tested it.
func (r *Run) CellsWithRun() []Cell {
	cells := slices.Clone(r.Cells)
	for i := range cells {
		cells[i].Run = cmp.Or(cells[i].Run, r.ID)
	}
	return cells
}

// Package suspect finds what differs between the two ends of a bisect, and tells the bisect how to move it.
//
// Each kind of suspect is one file, and one line in finders. A kind that has one name embeds line, and
// needs only Apply: image.go is the shortest example.
package suspect

import (
	"context"

	"faultline/internal/conclude"
	"faultline/internal/record"
	"faultline/internal/state"
	"faultline/pipelines"
	"faultline/pipelines/internal/cell"
)

// finders each add the suspects of one kind to a case, in the order in which probes apply them.
var finders = []func(context.Context, *Case){
	findGroups, // before findAxes, which takes the axes that are left
	findAxes,
	findProject,
	findImage,
	findDockerfile,
	findBranches,
	findPackages,
}

// Step gives a value to each name of one or more suspects.
type Step map[string]string

// A Suspect is something that differs between a good run and a bad one.
type Suspect interface {
	// Names are what probes and reports call it. Axes that go together have several, as have tied packages.
	Names() []string
	// Steps run from the good end to the bad.
	Steps() []Step
	// Apply holds a probe at a step, which may have other suspects' names too.
	Apply(Step, *cell.ProbeSpec)
	// Moves describes what changed within an interval.
	Moves(context.Context, Interval) []conclude.Move
	// Refines reports whether this bisect is to look inside a change.
	Refines(record.Culprit) bool
	// Refine returns what moved inside a change.
	Refine(context.Context, conclude.Move) ([]Suspect, error)
	// Remedy returns the edit that avoids a change, or nil.
	Remedy(record.Culprit) *record.Edit
}

// coarse marks a suspect whose steps each stand for many changes. A search inside the one that is blamed must follow.
type coarse interface{ isCoarse() }

// Interval is the part of a suspect's steps that a search blames.
type Interval struct {
	Good, Bad  Step  // the probes on its two sides
	Candidates []int // the steps that may be the first bad one
	Exact      bool  // the search is sure of one
}

// Case is what is known when a bisect begins.
type Case struct {
	Runner    *pipelines.Runner
	Key       string        // under which it is stored
	Stored    *state.Bisect // has the ends as they were recorded
	ToCommits bool          // go on from a release to its commits

	Set
	Notes []string // on what moved, and cannot be searched

	redefined bool // a change to the matrix file has reached the ends since the good one ran

	followers []record.PackageMove // no suspects, since they are taken to go back with one
	// What a probe has shown otherwise of:
	axesCleared bool     // the packages that moved just as an axis did
	strayPins   []string // these repositories
}

// Find fills the case's Set with all that differs between its Ends.
func (c *Case) Find(ctx context.Context) {
	c.Set = Set{Ends: c.Ends}
	c.Notes = nil
	c.followers = nil
	c.redefined = c.wasRedefined(ctx)
	for _, find := range finders {
		find(ctx, c)
	}
}

// environments returns what the ends ran on, if both come from runs.
func (c *Case) environments() (good, bad *record.Env, known bool) {
	good = c.Stored.Good.Env
	bad = c.Stored.Bad.Env
	return good, bad, good != nil && bad != nil
}

// comparableRuns returns what the ends ran on, if their packages may differ by themselves. Two cells of one run differ in
// their axes, and all else follows from that.
func (c *Case) comparableRuns() (good, bad *record.Env, ok bool) {
	good, bad, known := c.environments()
	return good, bad, known && good.Engine == bad.Engine && c.Stored.Good.Run != c.Stored.Bad.Run
}

// freeName keeps a suspect's name apart from that of an axis.
func (c *Case) freeName(name string) string {
	if c.Ends.Bad.Value(name) != nil {
		return "(" + name + ")"
	}
	return name
}

package view

import (
	"faultline/internal/record"
	"faultline/reporters/advice"
)

// BriefLock is the length of the longest lock where a command has to share a few lines with much else.
const BriefLock = 700

// Repro is the command that runs a cell again as it ran in this run.
func Repro(run *record.Run, c *record.Cell) string { return ReproWithin(run, c, advice.MaxLock) }

// ReproWithin is Repro with a lock of at most maxLock characters, unless that is too few even without the packages.
func ReproWithin(run *record.Run, c *record.Cell, maxLock int) string {
	command, _ := advice.Repro(run, c, maxLock)
	return command
}

// ReproFacts gives the command, and says what it leaves out.
func ReproFacts(run *record.Run, c *record.Cell, maxLock int) []Fact {
	command, omitted := advice.Repro(run, c, maxLock)
	return facts(Fact{Name: "reproduce", Text: command, Block: true, Command: true}, Fact{Name: "note", Text: OmittedNote(omitted)})
}

// OmittedNote says that a command does not list so many packages. It is "" for none.
func OmittedNote(omitted int) string {
	if omitted == 0 {
		return ""
	}
	return "the command has no room for the versions of " + Count(omitted, "package") +
		"; on another machine, add --from and the run's result file"
}

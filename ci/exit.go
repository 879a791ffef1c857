package main

import (
	"cmp"
	"strconv"

	"faultline/internal/record"
	"faultline/pipelines"
)

// exitCode is the error of a command that has already said all there is to say.
type exitCode int

const (
	exitFailed      exitCode = 1
	exitUsage       exitCode = 2
	exitNoVerdict   exitCode = 3
	exitInterrupted exitCode = 130
)

func (c exitCode) Error() string { return "exit code " + strconv.Itoa(int(c)) }

// usagef returns a mistake on the command line, or in a file that it names.
var usagef = pipelines.InputErrorf

func usage(err error) error { return usagef("%w", err) }

// exitOfRun lets a failure to store or print a run spoil a green one, and hide no other verdict.
func (p *program) exitOfRun(run *record.Run, lost error) error {
	var verdict error
	switch {
	case run.Interrupted:
		verdict = exitInterrupted
	case run.Verdict() == record.Red:
		verdict = exitFailed
	case run.Verdict() == record.Inconclusive:
		verdict = exitNoVerdict
	}
	if lost != nil {
		p.say("%v", lost)
		return cmp.Or(verdict, error(exitNoVerdict))
	}
	return verdict
}

func exitOfBisects(results ...record.Bisect) error {
	for _, b := range results {
		if b.Outcome != record.Found {
			return exitFailed
		}
	}
	return nil
}

package advice

import (
	"cmp"
	"path/filepath"
	"slices"

	"faultline/internal/record"
	"faultline/internal/reprolock"
	"faultline/internal/shell"
)

// MaxLock is the length of the longest lock that lists a cell's packages. It holds some hundreds of them.
const MaxLock = 6000

// defaultFile is the matrix file that needs no -f.
const defaultFile = "matrix.yaml"

// Repro returns the command that runs a cell again as it ran in this run, in any checkout of the project. If its lock
// would be longer than maxLock it does not list the packages, and omitted is their number.
func Repro(run *record.Run, c *record.Cell, maxLock int) (command string, omitted int) {
	lock := reprolock.New(c).String()
	if len(lock) > maxLock {
		short := reprolock.NewShort(c)
		lock = short.String()
		omitted = short.Omitted
	}
	return ReproStart(run, c) + " " + lock, omitted
}

// ReproStart returns Repro's command up to where the lock follows.
func ReproStart(run *record.Run, c *record.Cell) string {
	words := append(program(run.Command, run.File), "repro", c.ID)
	if run.ID != "" {
		words = append(words, "--run", run.ID)
	}
	if commit := commitThatRan(run, c); commit != "" {
		words = append(words, "--commit", commit)
	}
	return shell.Join(append(words, "--lock")...)
}

// commitThatRan returns "" if the cell ran on uncommitted changes, since only the work tree can have those.
func commitThatRan(run *record.Run, c *record.Cell) string {
	commit := run.Commit
	if c.Env != nil {
		commit = cmp.Or(c.Env.Commit, commit)
	}
	if run.Dirty && commit == run.Commit {
		return ""
	}
	return commit
}

// program returns the start of a command line without what is true only of the machine that ran: where the program and
// the state folder are. The matrix file is the one that the stored command names, unless file is given.
func program(stored, file string) []string {
	words := []string{"faultline"}
	given := shell.Split(stored)
	if goRun := []string{"go", "run", "./ci"}; len(given) >= len(goRun) && slices.Equal(given[:len(goRun)], goRun) {
		words = goRun
	} else if len(given) > 0 && filepath.Base(given[0]) == given[0] {
		words[0] = given[0]
	}
	file = cmp.Or(file, fileOf(given))
	if file != "" && !filepath.IsLocal(file) {
		file = filepath.Base(file) // all that an earlier release's record says of it
	}
	if file == "" || file == defaultFile {
		return words
	}
	return append(words, "-f", file)
}

// fileOf returns the value of -f, or "".
func fileOf(words []string) string {
	if i := slices.Index(words, "-f"); i >= 0 && i+1 < len(words) {
		return words[i+1]
	}
	return ""
}

// rerunProgram keeps a relative -f as it was typed, since `run` looks for it only from the working folder.
func rerunProgram(r *record.Rerun) []string {
	if typed := fileOf(shell.Split(r.Command)); typed == "" || filepath.IsLocal(typed) {
		return program(r.Command, "")
	}
	return program(r.Command, r.File)
}

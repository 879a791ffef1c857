package html

import (
	"faultline/internal/record"
	"faultline/reporters/internal/view"
)

// limits are a level of detail. The page says what it leaves out.
type limits struct {
	causes   int // that are described; the grid has every cell
	tests    int // of one cause
	failures int // of one cell
	excerpts int // how many of those have their lines of the log
	listed   int // changes, warnings and artifacts of one cell
	message  int // bytes of a failure's message

	// A lock that does not list the cell's packages is far shorter.
	shortPassedLocks bool
	shortLocks       bool

	isLast bool // there is no lower level to try
}

// levels go from the most detail to the least.
var levels = []limits{
	{causes: view.MaxCauses, tests: 200, failures: 2000, excerpts: 200, listed: 50, message: 2000},
	{causes: view.MaxCauses, tests: 50, failures: 2000, excerpts: 3, listed: 50, message: 1000, shortPassedLocks: true},
	{causes: 50, tests: 50, failures: 100, excerpts: 1, listed: 20, message: 500, shortPassedLocks: true},
	{causes: 50, tests: 50, failures: 20, listed: 10, message: 300, shortPassedLocks: true},
	{causes: 50, tests: 50, failures: 20, listed: 10, message: 300, shortLocks: true},
	{causes: 20, tests: 20, failures: 3, listed: 3, message: 200, shortLocks: true},
	{causes: 10, tests: 10, failures: 1, listed: 1, message: 100, shortLocks: true, isLast: true},
}

func (l limits) hasShortLock(c *record.Cell) bool {
	return l.shortLocks || l.shortPassedLocks && c.Status == record.Passed
}

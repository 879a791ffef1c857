package suspect

import (
	"regexp"
	"slices"
	"time"
)

// night is how far apart the releases of one step may be.
const night = 12 * time.Hour

// timeline is one axis of a `together` group: its releases or its commits, oldest first.
type timeline struct {
	names   []string
	dates   []time.Time
	commits bool
}

func (l *timeline) add(name string, date time.Time) {
	l.names = append(l.names, name)
	l.dates = append(l.dates, date)
}

// arrival is the moment at which a timeline's entry became its newest.
type arrival struct {
	line, index int
	date        time.Time
}

// arrivals lists what starts a step, in order of time: each release, or if there are only branches, the last
// commit of each day.
func arrivals(lines []timeline) (all []arrival) {
	const day = 24 * time.Hour
	onlyBranches := !slices.ContainsFunc(lines, func(l timeline) bool { return !l.commits })
	for i, l := range lines {
		for j, date := range l.dates {
			midnight := date.Truncate(day)
			lastOfDay := j+1 == len(l.dates) || !l.dates[j+1].Truncate(day).Equal(midnight)
			if !l.commits {
				all = append(all, arrival{i, j, date})
			} else if onlyBranches && lastOfDay {
				all = append(all, arrival{i, j, midnight.Add(day - time.Second)})
			}
		}
	}
	slices.SortStableFunc(all, func(a, b arrival) int { return a.date.Compare(b.date) })
	return all
}

// contemporaries returns, oldest first, the mixes that were ever current together, as an index into each
// timeline. Releases made within a night of each other arrive as one step, since a jar that is published
// ten minutes before its headers was never meant for the old ones. A branch follows the releases.
func contemporaries(lines []timeline) (steps [][]int) {
	at := slices.Repeat([]int{-1}, len(lines))
	queue := arrivals(lines)
	for len(queue) > 0 {
		start := queue[0].date
		end := start
		moved := make([]bool, len(lines))
		for len(queue) > 0 && !moved[queue[0].line] && queue[0].date.Sub(start) < night {
			next := queue[0]
			queue = queue[1:]
			at[next.line] = max(at[next.line], next.index)
			moved[next.line] = true
			end = next.date
		}
		for i, l := range lines {
			for l.commits && at[i]+1 < len(l.dates) && !l.dates[at[i]+1].After(end) {
				at[i]++
			}
		}
		if !slices.Contains(at, -1) {
			steps = append(steps, slices.Clone(at))
		}
	}
	return slices.CompactFunc(steps, slices.Equal) // a backport to an old series moves nothing
}

// stepOf returns the first step that has caught up with a mix on every axis, or the last if none has.
func stepOf(steps [][]int, mix []int) int {
	at := 0
	for i := range mix {
		for at < len(steps)-1 && steps[at][i] < mix[i] {
			at++
		}
	}
	return at
}

var dateInName = regexp.MustCompile(`(?:^|\D)(20\d\d)[-._]?(\d\d)[-._]?(\d\d)(?:[.T-](\d{6}))?(?:\D|$)`)

// dateOf reads the date in a name such as 1.2-20250301.041500-7 or nightly-2025-03-01.
func dateOf(name string) time.Time {
	m := dateInName.FindStringSubmatch(name)
	if m == nil {
		return time.Time{}
	}
	date, _ := time.Parse("20060102150405", (m[1] + m[2] + m[3] + m[4] + "000000")[:14])
	return date
}

package html

import (
	"fmt"
	"slices"
	"strings"

	"faultline/internal/record"
	"faultline/reporters/internal/view"
)

// bisect is a view.Answer as the page draws it. Each probe has one mark, so that the marks add up to the count. A
// probe that belongs on two lines has it on the first, and one that belongs on none has it in Elsewhere.
type bisect struct {
	view.Answer
	Key       string
	Lines     []probeLine
	Elsewhere []mark
	Tally     []string // of the marks
	Reused    int
	Shown     []view.Fact // with the remedy first
}

type probeLine struct {
	Name  string
	Stops []stop
}

type stop struct {
	view.Stop
	Marks []mark
}

// mark is a link to a probe.
type mark struct {
	Key    string
	Symbol string
	Look   record.Status
	Title  string
	Reused bool
}

func newBisect(a view.Answer) bisect {
	b := bisect{Answer: a, Key: bisectKey(a.Bisect)}
	marks := make([]mark, len(a.Trail))
	for i, title := range probeTitles(a.Bisect) {
		p := a.Trail[i]
		marks[i] = mark{probeKey(b.Key, i), view.ProbeMark(p.Result), lookOf(p.Result), title + ": " + string(p.Result), p.Reused}
	}
	drawn := map[int]bool{}
	for _, l := range view.Lines(a.Bisect) {
		drawnLine := probeLine{Name: l.Name}
		for _, s := range l.Stops {
			drawnStop := stop{Stop: s}
			for _, i := range s.Trail {
				if !drawn[i] {
					drawn[i] = true
					drawnStop.Marks = append(drawnStop.Marks, marks[i])
				}
			}
			drawnLine.Stops = append(drawnLine.Stops, drawnStop)
		}
		b.Lines = append(b.Lines, drawnLine)
	}
	for i, m := range marks {
		if !drawn[i] {
			b.Elsewhere = append(b.Elsewhere, m)
		}
	}
	b.Tally, b.Reused = tally(a.Bisect)
	b.Shown = a.Facts()
	if i := slices.IndexFunc(b.Shown, func(f view.Fact) bool { return f.Name == view.Remedy }); i >= 0 {
		remedy := b.Shown[i]
		remedy.Command = true
		b.Shown = slices.Insert(slices.Delete(b.Shown, i, i+1), 0, remedy)
	}
	return b
}

// Effort says how sure the bisect is and what it cost.
func (b bisect) Effort() string { return view.Effort(b.Bisect) }

// bisectKey holds while later runs report the same stored bisect.
func bisectKey(b *record.Bisect) string {
	cause := ""
	if b.Failure != nil {
		cause = b.Failure.CauseID()
	}
	return shortHash(fmt.Sprint(cause, b.Cell, b.Good, b.Bad, b.Retries))
}

func probeKey(bisectKey string, index int) string { return fmt.Sprintf("%s-%d", bisectKey, index+1) }

// probeTitles numbers the probes that the bisect ran itself.
func probeTitles(b *record.Bisect) []string {
	titles := make([]string, len(b.Trail))
	ran := 0
	for i, p := range b.Trail {
		if p.Reused {
			titles[i] = "Reused from a run of the matrix"
			continue
		}
		ran++
		titles[i] = fmt.Sprintf("Probe %d of %d", ran, max(ran, b.Probes))
	}
	return titles
}

func lookOf(result record.ProbeResult) record.Status {
	return view.Stop{Probes: []record.ProbeResult{result}}.Status()
}

// tally splits a bisect's count of probes by their results. Reused results are no part of that count.
func tally(b *record.Bisect) (parts []string, reused int) {
	n := map[string]int{}
	for _, p := range b.Trail {
		if p.Reused {
			reused++
		} else {
			n[view.ProbeMark(p.Result)]++
		}
	}
	for _, result := range []record.ProbeResult{record.ProbeGood, record.ProbeBad, record.ProbeUntestable} {
		if symbol := view.ProbeMark(result); n[symbol] > 0 {
			parts = append(parts, strings.Join([]string{fmt.Sprint(n[symbol]), symbol, string(result)}, " "))
		}
	}
	// A bisect forgets the probes of an end that could not be tested, and those of a culprit that was withdrawn.
	if lost := b.Probes - (len(b.Trail) - reused); lost > 0 {
		parts = append(parts, fmt.Sprintf("%d that the record no longer has", lost))
	}
	return parts, reused
}

package record

import "time"

// EventKind says what happened.
type EventKind int

// The kinds of event.
const (
	EventPlanned EventKind = iota + 1 // Total cells will run, Jobs at a time
	EventStage                        // Cell began Stage; Text may say more, such as "waiting for a GPU"
	EventDone                         // Cell ended
	EventNote                         // Text is worth a line
	EventProbe                        // a bisect's probe of Cell ended as Text says
	EventMessage                      // Text is about the call and not about a cell, and no result holds it
	EventWarning                      // Text is one of the run's Warnings
)

// Event is news from a pipeline at work. A handler does not keep Cell after it returns.
type Event struct {
	Kind     EventKind
	Cell     *Cell
	Stage    Stage
	Text     string
	Total    int
	Expected time.Duration // the sum of the cells' past durations, or 0 if it is not known
	Jobs     int
}

package view

import (
	"fmt"
	"slices"
	"strings"

	"faultline/internal/record"
)

// because ends the sentence about a culprit with what is to blame inside it, and so on down.
func because(c record.Culprit) string {
	if len(c.Because) == 0 {
		return ""
	}
	start := ", because "
	if slices.ContainsFunc(c.Because, func(inner record.Culprit) bool { return inner.Unconfirmed }) {
		start = ", perhaps because "
	}
	if !slices.ContainsFunc(c.Because, isPin) {
		return start + "of " + withBecause(c.Because)
	}
	return start + "it " + moved(c.Because)
}

func isPin(c record.Culprit) bool { return c.Kind == record.PinChange }

// withBecause spells changes, each with what is to blame inside it.
func withBecause(culprits []record.Culprit) string {
	var parts []string
	for _, c := range culprits {
		part := moves([]record.Culprit{c})
		if len(c.Because) > 0 {
			part += " (which " + moved(c.Because) + ")"
		}
		parts = append(parts, part)
	}
	return strings.Join(parts, " and ")
}

// moved says what a change did: "moved git:lib past f53e72555, which moved pypi:numpy 1.26.4 → 2.0.0".
func moved(culprits []record.Culprit) string {
	var parts []string
	for _, c := range culprits {
		part := movedOne(c)
		if len(c.Because) > 0 {
			part += ", which " + moved(c.Because)
		}
		parts = append(parts, part)
	}
	return "moved " + strings.Join(parts, " and ")
}

func movedOne(c record.Culprit) string {
	switch {
	case isPin(c) && c.Commit != "" && c.Fix:
		return fmt.Sprintf("%s back before the fix %s", c.Axis, Short(c.Commit))
	case isPin(c) && c.Commit != "":
		return fmt.Sprintf("%s past %s", c.Axis, Short(c.Commit))
	case len(c.Candidates) > 1:
		return fmt.Sprintf("%s past one of %s", c.Axis, Count(len(c.Candidates), "commit"))
	}
	return moves([]record.Culprit{c})
}

// chainFact draws a culprit that has others inside it:
//
//	git:tools fa61767d1 → 36e12b6c1 (main, 9 commits)
//	└ 83ff6f175 Update lib
//	  └ git:lib e21d60715 → 83028fcdc (241 commits)
//	    └ f53e72555 Add a field
func chainFact(c record.Culprit) Fact {
	if len(c.Because) == 0 {
		return Fact{}
	}
	return Fact{Name: "chain", Text: strings.Join(drawChain(c), "\n"), Block: true}
}

func drawChain(c record.Culprit) []string {
	var inside []string
	for _, inner := range c.Because {
		inside = append(inside, indented(drawChain(inner))...)
	}
	switch {
	case c.Commit != "":
		inside = indented(slices.Concat([]string{Short(c.Commit) + " " + c.Subject}, inside))
	case len(c.Candidates) > 1:
		inside = indented([]string{"one of " + Count(len(c.Candidates), "commit") + " up to " + Short(c.FirstBad)})
	}
	return slices.Concat([]string{wholeMove(c)}, inside)
}

// indented hangs some lines below another.
func indented(lines []string) []string {
	hung := []string{"└ " + lines[0]}
	for _, line := range lines[1:] {
		hung = append(hung, "  "+line)
	}
	return hung
}

func wholeMove(c record.Culprit) string {
	if c.Moved == nil {
		return moves([]record.Culprit{c})
	}
	var details []string
	if c.Moved.Ref != "" {
		details = append(details, c.Moved.Ref)
	}
	if c.Moved.Commits > 0 {
		details = append(details, Count(c.Moved.Commits, "commit"))
	}
	text := fmt.Sprintf("%s %s → %s", c.Axis, Short(c.Moved.From), Short(c.Moved.To))
	if details == nil {
		return text
	}
	return text + " (" + strings.Join(details, ", ") + ")"
}

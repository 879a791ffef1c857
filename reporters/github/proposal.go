package github

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"faultline/internal/record"
	"faultline/reporters/internal/view"
	"faultline/reporters/markdown"
)

// proposal is what one pull request has: the fixes of one cause, in all of its examples.
type proposal struct {
	branch string // the first that it may use
	fixes  []*record.Fix
}

func branchOf(path string, f record.Fix) string {
	kind := "fix-"
	if f.Edit.Action == record.Lift {
		kind = "lift-"
	}
	return branchPrefix + kind + shortHash(path+"\x00"+f.Subject())
}

func (p *proposal) isLift() bool { return p.fixes[0].Edit.Action == record.Lift }

func (p *proposal) noteNumber(number int) {
	for _, f := range p.fixes {
		f.PullRequest = number
	}
}

func (p *proposal) all() (fixes []record.Fix) {
	for _, f := range p.fixes {
		fixes = append(fixes, *f)
	}
	return fixes
}

func (p *proposal) title() string { return asTitle(view.FixesTitle(p.all())) }

func (p *proposal) message() string {
	return p.title() + "\n\n" + asTitle(view.FixReason(*p.fixes[0])) + "."
}

// hashOfEdits leaves out the date and the reason in an entry, which are no news.
func (p *proposal) hashOfEdits() string {
	var edits []string
	for _, f := range p.fixes {
		for _, t := range f.Edit.Terms {
			edits = append(edits, fmt.Sprintf("%q %q %q", f.Edit.Example, t.Axis, t.Values))
		}
	}
	slices.Sort(edits)
	return shortHash(strings.Join(edits, "\n"))
}

// holds returns a hash of each hold that it lifts.
func (p *proposal) holds() (hashes []string) {
	for _, f := range p.fixes {
		for _, h := range f.Holds {
			hashes = append(hashes, shortHash(h.Key()))
		}
	}
	return hashes
}

// isAbout reports whether declining an earlier pull request on its branch declines this one too. Whoever keeps one
// hold has said nothing of a later one at another version.
func (p *proposal) isAbout(earlier pullMarker) bool {
	if !p.isLift() || len(earlier.Holds) == 0 {
		return true
	}
	return slices.ContainsFunc(p.holds(), func(h string) bool { return slices.Contains(earlier.Holds, h) })
}

const (
	pullStart  = "<!-- faultline:pull "
	pullEnd    = "\n<!-- faultline:end -->"
	pullFooter = "<sub>Faultline keeps this pull request up to date until you add a commit to it, and never merges it. " +
		"Close it to decline it for good.</sub>\n"
)

// pullMarker is what a pull request remembers, as JSON in a comment on its first line.
type pullMarker struct {
	File      string   `json:"file"` // a hash of the matrix file's path
	Signature string   `json:"signature,omitempty"`
	Edits     string   `json:"edits"`
	Base      string   `json:"base"`            // the default branch's blob of the file that was edited
	Title     string   `json:"title"`           // a hash of the title as Faultline wrote it
	Holds     []string `json:"holds,omitempty"` // that it lifts
	Withdrawn bool     `json:"withdrawn,omitempty"`
}

// pullBody is a pull request's text, taken apart.
type pullBody struct {
	pullMarker
	text         string
	above, below string // what people have added
}

func parsePullBody(s string) (b pullBody, isOurs bool) {
	above, rest, hasStart := strings.Cut("\n"+strings.ReplaceAll(s, "\r\n", "\n"), "\n"+pullStart)
	data, rest, _ := strings.Cut(rest, markerEnd)
	text, below, hasEnd := strings.Cut(rest, pullEnd)
	if !hasStart || !hasEnd || json.Unmarshal([]byte(data), &b.pullMarker) != nil {
		return pullBody{}, false
	}
	b.above = strings.TrimSpace(above)
	b.text = strings.TrimSpace(text)
	b.below = strings.TrimSpace(below)
	return b, true
}

func (b pullBody) String() string {
	data, _ := json.Marshal(b.pullMarker) // cannot fail, and escapes the ">" that would end the comment
	own := pullStart + string(data) + markerEnd + "\n\n" + b.text + "\n" + pullEnd
	return strings.TrimSpace(b.above + "\n\n" + own + "\n\n" + b.below)
}

// describe revises a body for a proposal.
func (p *proposer) describe(proposal *proposal, b pullBody) pullBody {
	b.pullMarker = pullMarker{
		File:      shortHash(p.fixes.Path),
		Signature: proposal.fixes[0].Signature,
		Edits:     proposal.hashOfEdits(),
		Base:      p.base.blob,
		Title:     shortHash(proposal.title()),
		Holds:     proposal.holds(),
	}
	b.text = markdown.PullRequest(proposal.all(), p.issueLink(proposal), p.runURL) + pullFooter
	return b
}

func (p *proposer) issueOf(signature string) *filed {
	for _, f := range p.issues {
		if signature != "" && (f.body.Signature == signature || f.body.Earlier == signature) {
			return f
		}
	}
	return nil
}

// issueLink has GitHub close the issue with the merge only if the edit is for all of its cells. Excluded cells never
// pass again, so nothing else would close it.
func (p *proposer) issueLink(proposal *proposal) string {
	issue := p.issueOf(proposal.fixes[0].Signature)
	if issue == nil {
		return ""
	}
	var mended []string
	for _, f := range proposal.fixes {
		for _, id := range f.Cells {
			mended = append(mended, shortHash(id))
		}
	}
	isLeft := func(cell string) bool { return !slices.Contains(mended, cell) }
	switch {
	case proposal.isLift():
		return fmt.Sprintf("The hold was for #%d.", issue.GetNumber())
	case slices.ContainsFunc(issue.body.marker.Cells, isLeft):
		return fmt.Sprintf("This is for a part of #%d.", issue.GetNumber())
	}
	return fmt.Sprintf("Fixes #%d.", issue.GetNumber())
}

package record

import "slices"

// Culprit is one change that a failure needs.
type Culprit struct {
	Axis     string     `json:"axis"`
	Kind     ChangeKind `json:"kind"`
	LastGood string     `json:"last_good"` // on the good end's side, even when it is the newer
	FirstBad string     `json:"first_bad"`
	Commit   string     `json:"commit,omitempty"`
	// AlsoFirstBad has the first bad release of each later release line between the ends, if the change was backported.
	// The release before each in Line passes, so for a Fix these are the last releases that lack it.
	AlsoFirstBad []string `json:"also_first_bad,omitempty"`
	// Candidates hold the culprit when it is not known which it is, from the good end to the bad.
	Candidates  []string `json:"candidates"`
	Fix         bool     `json:"fix,omitempty"` // the good end is the newer, so LastGood and Commit are the fix
	Subject     string   `json:"subject,omitempty"`
	URL         string   `json:"url,omitempty"`
	PullRequest string   `json:"pull_request,omitempty"` // a link, or "#N" where the host is unknown
	Pin         string   `json:"pin,omitempty"`          // the diff, when the commit only moves a version pin
	Line        []string `json:"line,omitempty"`         // the releases searched, from the good end to the bad

	// The rest is mostly of packages and pins.

	Via  []string `json:"via,omitempty"`  // the chain that pulls it in, from the project's own dependency down
	With []Change `json:"with,omitempty"` // the packages that are tied to it, and moved in the same step
	// Repository is where its releases are made from, and Compare a page with the commits between the two.
	Repository string `json:"repository,omitempty"`
	Compare    string `json:"compare,omitempty"`
	// Untested are the likeliest of those commits, going by their diffs alone.
	Untested []UntestedCommit `json:"untested_commits,omitempty"`
	Because  []Culprit        `json:"because,omitempty"` // what, inside this step, is to blame
	// Unconfirmed says of one of those that no probe could take it back, so the rest of the step may be to blame instead.
	Unconfirmed bool   `json:"unconfirmed,omitempty"`
	Moved       *Moved `json:"moved,omitempty"` // of a pin
}

// Moved is the whole move of a fetched repository or a submodule, within which a culprit lies.
type Moved struct {
	From    string `json:"from"`
	To      string `json:"to"`
	Ref     string `json:"ref,omitempty"`     // the branch or tag that the bad side asks for
	Commits int    `json:"commits,omitempty"` // how many lie between, if they were listed
}

// UntestedCommit is a commit that no probe has run.
type UntestedCommit struct {
	Commit  string `json:"commit"`
	Subject string `json:"subject"`
	URL     string `json:"url,omitempty"`
}

// GoodBeside returns the release on the good side of FirstBad, or of one of AlsoFirstBad.
func (c Culprit) GoodBeside(firstBad string) string {
	if i := slices.Index(c.Line, firstBad); i > 0 && firstBad != c.FirstBad {
		return c.Line[i-1]
	}
	return c.LastGood
}

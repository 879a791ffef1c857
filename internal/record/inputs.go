package record

// Inputs sums up what a cell's result depends on. Package inputs defines each part, and makes the hashes.
type Inputs struct {
	Files string `json:"files"`
	// Commit is the project's commit, if git sees no change to these files since.
	Commit string `json:"commit,omitempty"`
	// Ignored says that some of the files are in no commit: git ignores them, or they are outside the repository.
	Ignored    bool   `json:"ignored,omitempty"`
	Definition string `json:"definition"`
	// LastGreen says that the cell has an image or packages, and that they were held at its last green run's.
	LastGreen bool `json:"last_green,omitempty"`

	Triage string `json:"triage,omitempty"` // the matrix file's triage rules
	Allow  string `json:"allow,omitempty"`  // the allow-failure rules that apply to the cell

	// Variables are those that the scripts inherit on the host. They are compared only on one machine.
	Variables string `json:"variables,omitempty"`
	// AnyOS says that the host stood in for another system's image.
	AnyOS bool `json:"any_os,omitempty"`
}

// Mismatch says why a result with these inputs and this status is no result for the wanted inputs, as words that
// follow "is of". It is "" if the result holds. The two may come from different machines.
func (in Inputs) Mismatch(want Inputs, status Status) string {
	// Two checkouts of one commit may differ in line endings, submodules and large files.
	sameCommit := in.Commit != "" && in.Commit == want.Commit && !want.Ignored
	// The triage rules read only the logs of steps that did not succeed.
	triaged := status != Passed && status != Built
	switch {
	case in.Definition != want.Definition:
		return "another definition"
	case in.Files != want.Files && !sameCommit:
		return "other files"
	case in.LastGreen != want.LastGreen:
		return "another --versions"
	case triaged && in.Triage != want.Triage:
		return "other triage rules"
	}
	return ""
}

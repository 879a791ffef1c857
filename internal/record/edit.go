package record

// Action is the kind of an edit.
type Action string

// The actions.
const (
	PinValues    Action = "pin"     // give each of Terms' axes its one value
	Exclude      Action = "exclude" // leave out the cells that match all of Terms
	PinImage     Action = "image"   // use the image Target
	PinParent    Action = "from"    // build the Dockerfile on the image Target
	HoldPackages Action = "hold"    // hold each of Terms' packages at its one version
	Lift         Action = "lift"    // take out the holds of Terms' packages or axes
	Revert       Action = "revert"  // revert the project's commit Target
)

// Edit is a change that would make a failing cell green.
type Edit struct {
	Action  Action `json:"action"`
	Example string `json:"example,omitempty"`
	Terms   []Term `json:"terms,omitempty"`
	Target  string `json:"target,omitempty"`
	// Mainline is the parent whose side stays when a merge is reverted, from 1.
	Mainline int `json:"mainline,omitempty"`
}

// Term names values of one axis.
type Term struct {
	Axis   string   `json:"axis"`
	Values []string `json:"values"`           // in an exclusion, each may be a range
	Commit bool     `json:"commit,omitempty"` // the value is a commit
	// Kept are the axis's other values, which stay beside a pin. Each has the keys of a value in the matrix file.
	Kept []map[string]string `json:"kept,omitempty"`
}

// Rerun says how to run a probe again.
type Rerun struct {
	Command string   `json:"command"`        // as in Run
	File    string   `json:"file,omitempty"` // as in Run
	Example string   `json:"example"`
	Set     []string `json:"set,omitempty"` // axis=value
	AnyOS   bool     `json:"any_os,omitempty"`
	Commit  string   `json:"commit,omitempty"` // of the project, unless it is the work tree
	// Submodules says that the project has some, which must go to that commit too.
	Submodules bool `json:"submodules,omitempty"`
	// An old image or old packages have no flag. They are those of the cell Cell in the result file From.
	Cell string `json:"cell,omitempty"`
	From string `json:"from,omitempty"`
	// Lock has the same as that file, for a machine that lacks it.
	Lock string `json:"lock,omitempty"`
}

package resolved

import (
	_ "embed"
	"fmt"
	"path"
	"strings"

	"faultline/internal/record"
	"faultline/internal/shell"
)

const (
	// NotesDir is the folder of a step's tree that has a folder of notes for each step.
	NotesDir = "private/seen"
	// NotedFile is in a step's results if there is such a folder.
	NotedFile = "noted"
	holdDir   = "hold"
)

var (
	//go:embed watch.sh
	watchScript string
	leave       = "leave_managers() {\n:\n" + joined(leaveScript) + "}\n"
)

// Watch says how one step deals with packages. With the zero value it neither sees nor holds any.
type Watch struct {
	Step    string // as in record.Package
	Holds   []record.Hold
	Refresh bool
	Last    bool // if the step succeeds, so has the cell
}

// Key is the same for two steps that would get the same packages.
func (w Watch) Key() string { return fmt.Sprintf("%s %q", w.Step, w.HoldFiles()) }

// HoldFiles returns the step's inputs that tell the managers what to hold.
func (w Watch) HoldFiles() map[string]string {
	files := map[string]string{}
	for _, m := range managers {
		holds := OfEcosystem(w.Holds, m.Ecosystem)
		if len(holds) == 0 || m.Hold == nil {
			continue
		}
		for name, text := range m.Hold(holds) {
			files[path.Join(holdDir, m.Name, name)] = text
		}
	}
	return files
}

// Prelude returns the shell code that sets the managers' variables, and defines note_packages for after the script.
func (w Watch) Prelude() string {
	if w.Step == "" {
		return "note_packages() { :; }\n"
	}
	settings := fmt.Sprintf("fl_notes=%s fl_refresh=%t fl_last=%t\n", shell.Quote(path.Join(NotesDir, folderOf(w.Step))), w.Refresh, w.Last)
	return settings + leave + watchScript
}

// folderOf names a step's folder without a space, since the JVM tools split their options at one.
func folderOf(step string) string { return strings.ReplaceAll(step, " ", "-") }

func stepOf(folder string) string { return strings.ReplaceAll(folder, "-", " ") }

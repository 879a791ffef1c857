// Package inputs defines when two runs of a cell have the same inputs. --import, --resume, --changed,
// report --plan and the setup cache all go by it. A cell's inputs are:
//
//	files        what it is given: `dir`, `files` and the Dockerfile as they are on the disk, with uncommitted
//	             edits, untracked files and submodules, and what links lead to in the project. The matrix file
//	             counts by its meaning, and Faultline's own plans, results, reports and exports not at all.
//	definition   the example's keys as expanded for the cell, with its resolved values and their attributes.
//	             Comments, anchors, the order of keys and the rest of the matrix do not count.
//	versions     whether its image and packages were held at their last green
//	rules        the triage and allow-failure rules by which a failure is judged
//	variables    on the host, the inherited variables that tools read, or that its scripts or files name.
//	             Never those that differ on every CI run, and never a secret's value.
//
// A setup step's inputs are its share of the files, the definition and the variables. The sandbox adds the image,
// the steps before it and its solved packages.
//
// Variables describe a machine, so they count where both runs are on one: for --resume and the setup cache. What else
// a machine has installed, and what a script downloads, is no input.
//
// A run stores its cells' inputs as hashes in a record.Inputs, whose Mismatch compares them. --changed has no
// earlier run, so it asks git about the same files.
package inputs

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"slices"
	"sync"

	"faultline/internal/environ"
	"faultline/internal/matrix"
	"faultline/internal/record"
	"faultline/internal/redact"
	"faultline/pipelines/internal/git"
	"faultline/pipelines/internal/tree"
)

// Reader finds the inputs of a project's cells. Once its fields are set, it is safe for concurrent use.
type Reader struct {
	File *matrix.File
	Work *git.WorkTree
	// Own are the folders that Faultline writes to. An empty name is none.
	Own []string
	// Inherited is the environment that a script gets on the host.
	Inherited environ.Env
	Secrets   redact.Secrets

	readCheckout  sync.Once
	checkout      checkout
	readVariables sync.Once
	variables     variables
}

// Mode is how a cell is run.
type Mode struct {
	LastGreen bool // under --versions last-green
	OnHost    bool
}

// Cell returns the inputs of a cell that is given these files.
func (r *Reader) Cell(ctx context.Context, c matrix.Cell, spec *matrix.Spec, files *Files, mode Mode) (record.Inputs, error) {
	in, err := files.sum(ctx)
	if err != nil {
		return in, err
	}
	defined := Defined(r.File, c, spec)
	in.Definition = defined.Definition
	in.Triage = defined.Triage
	in.Allow = defined.Allow
	in.LastGreen = mode.LastGreen && (spec.Image != "" || spec.Dockerfile != "" || usesConda(spec))
	if mode.OnHost {
		in.Variables = r.cellVariables(spec, files)
	}
	return in, nil
}

// Defined returns those of a cell's inputs that the matrix file alone decides.
func Defined(file *matrix.File, c matrix.Cell, spec *matrix.Spec) record.Inputs {
	return record.Inputs{Definition: hash(define(file, spec)), Triage: triageRules(file), Allow: allowRules(c)}
}

// Given is the files that one step adds to the tree, with their hash.
type Given struct {
	*tree.Set // nil if it adds none
	Hash      string
}

// Has reports whether a file is among them.
func (g Given) Has(name string) bool {
	if g.Set == nil {
		return false
	}
	_, found := slices.BinarySearch(g.Paths, name)
	return found
}

// Step returns a hash of a setup step's inputs. The step's folder is handed on to the build, so here every file that it
// is given counts. Its limits do not: a longer time-out gives the same folder.
func (r *Reader) Step(spec *matrix.Spec, step matrix.Step, files *Files, given Given, onHost bool) string {
	parts := []any{given.Hash, files.Dir, defineScript(step), spec.Shell, sorted(spec.Caches), sorted(spec.Secrets)}
	var names []string
	if given.Set != nil {
		names = given.Paths
	}
	if onHost {
		parts = append(parts, files.linkedFrom(names), r.stepVariables(spec, step, files.mentions(names)))
	}
	return hash(parts)
}

func hash(value any) string {
	data, _ := json.Marshal(value) // text, numbers, and lists and maps of them cannot fail
	sum := sha256.Sum256(data)
	return hex.EncodeToString(sum[:12])
}

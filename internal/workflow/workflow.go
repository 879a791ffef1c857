// Package workflow turns the jobs of a GitHub Actions workflow into a matrix file.
//
// Each job becomes an example. Its matrix is expanded here by GitHub's rules, and the file that is written is
// planned again and compared with that, so the cells are the same or the import fails. Its `run` steps become
// the `test` script. What cannot be carried over becomes a line of the script that fails and says so.
//
// A step goes through three stages:
//
//	scope.go                    binds its expressions: each name becomes a literal, a value of the matrix, a
//	                            variable that the script has when it runs, or an unknown
//	steps.go, run.go, action.go translate it into a block, with translate.go and condition.go for the expressions
//	script.go                   writes the blocks out, once it is known which results later steps read
package workflow

import (
	"bytes"
	"cmp"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"gopkg.in/yaml.v3"

	"faultline/internal/matrix"
)

// Result is a matrix file, with what its reader should know.
type Result struct {
	Matrix string   `json:"matrix"`
	Jobs   []string `json:"jobs"`
	Cells  int      `json:"cells"`
	Notes  []string `json:"notes"` // differences that need no action
	Todo   []string `json:"todo"`  // what fails in a `test` until it is replaced
}

// Options choose what is imported.
type Options struct {
	Jobs    []string // with none, each job that has a matrix
	Event   string   // github.event_name; with none, one that the workflow runs on
	Context []string // such as github.ref=refs/heads/main
}

type importer struct {
	root                  *value
	repository            repository
	trigger               *trigger
	problems, notes, todo matrix.Problems
	variables             map[string]string // the key or attribute that has each
	shared                map[string]*yaml.Node
	axisOrder             []string
}

type job struct {
	*importer
	*value
	strategy
	id, name   string
	keys       map[string]*key
	settings   *yaml.Node // the example's keys, apart from its cells
	needsConda bool
	failed     bool
	rowByRow   bool // its rules cannot say what GitHub's do, so each cell is written out
}

// Import converts a workflow. Local actions are read from the repository that path is in. Mistakes in the workflow
// come back as *matrix.Problems.
func Import(path string, data []byte, options Options) (*Result, error) {
	root, err := matrix.Document(path, data)
	if err != nil {
		return nil, err
	}
	im := &importer{
		root:       read(root),
		repository: findRepository(path),
		problems:   matrix.Problems{Path: path},
		notes:      matrix.Problems{Path: path},
		todo:       matrix.Problems{Path: path},
		variables:  map[string]string{},
	}
	jobs, err := im.choose(options.Jobs)
	if err != nil {
		return nil, err
	}
	im.trigger, err = newTrigger(im.root, im.repository, options)
	if err != nil {
		return nil, err
	}
	result := &Result{}
	for _, j := range jobs {
		j.expand()
		if !j.failed {
			j.nameKeys()
			j.translate()
		}
		if !j.failed {
			result.Jobs = append(result.Jobs, j.id)
		}
	}
	if n := len(im.problems.List); n > 0 {
		if len(result.Jobs) > 0 {
			im.problems.List[n-1].Message += "; or import the other jobs with --job " + strings.Join(result.Jobs, ",")
		}
		return nil, &im.problems
	}
	if err := im.writeChecked(result, jobs); err != nil {
		return nil, err
	}
	result.Notes = lines(&im.notes)
	result.Todo = lines(&im.todo)
	return result, nil
}

// writeChecked gives the result a file that plans exactly the jobs' cells.
func (im *importer) writeChecked(result *Result, jobs []*job) error {
	path := im.problems.Path
	written, err := im.write(filepath.Base(path), jobs)
	if err != nil {
		return err
	}
	file, err := matrix.Parse("matrix.yaml", []byte(written))
	if err != nil {
		return fmt.Errorf("%s has something that a matrix file cannot hold: %s", path, err.Error())
	}
	again := false
	for _, j := range jobs {
		if j.planned(file) {
			continue
		}
		if j.rowByRow {
			return fmt.Errorf("%s:%d: a matrix file cannot give the cells of the job %s", path, j.line, j.id)
		}
		j.rowByRow = true
		again = true
		j.note(j.get("strategy"), "the cells are listed one by one, since GitHub tells apart values that are spelled alike, such as true and \"true\"")
	}
	if again {
		return im.writeChecked(result, jobs)
	}
	result.Matrix = written
	if plan, err := file.Plan(matrix.Selection{}); err == nil {
		result.Cells = len(plan.Cells)
	}
	return nil
}

// Jobs returns the names of a workflow's jobs.
func Jobs(data []byte) []string {
	root, err := matrix.Document("", data)
	if err != nil {
		return nil
	}
	return read(root).get("jobs").keys()
}

var unfitInExample = regexp.MustCompile(`^[^\pL\pN_]|[^\pL\pN_.+-]`)

func (im *importer) choose(only []string) ([]*job, error) {
	path := im.problems.Path
	all := im.root.get("jobs").keys()
	if !im.root.get("jobs").is(object) || len(all) == 0 {
		return nil, fmt.Errorf("%s has no `jobs`, so it is not a GitHub workflow", path)
	}
	for _, name := range only {
		if !slices.Contains(all, name) {
			return nil, fmt.Errorf("%s has no job %q; choose from %s", path, name, strings.Join(all, ", "))
		}
	}
	var jobs []*job
	for _, f := range im.root.get("jobs").fields {
		j := &job{importer: im, value: f.value, id: f.key, keys: map[string]*key{}}
		j.name = distinct(unfitInExample.ReplaceAllString(cmp.Or(f.key, "_"), "_"), func(name string) bool {
			return slices.ContainsFunc(jobs, func(other *job) bool { return other.name == name })
		})
		hasMatrix := j.get("strategy").is(text) || !j.get("strategy", "matrix").is(null)
		if slices.Contains(only, j.id) || (len(only) == 0 && hasMatrix) {
			jobs = append(jobs, j)
		} else if len(only) == 0 {
			j.note(j.value, "the job %s has no matrix and is left out; --job imports it as one cell", j.id)
		}
	}
	if len(jobs) == 0 {
		return nil, fmt.Errorf("no job of %s has a matrix; --job imports one of %s as one cell", path, strings.Join(all, ", "))
	}
	return jobs, nil
}

func (im *importer) write(source string, jobs []*job) (string, error) {
	im.shared = map[string]*yaml.Node{}
	im.axisOrder = nil
	for _, j := range jobs {
		j.shareAxes()
	}
	root := mapping()
	axes := mapping()
	examples := mapping()
	for _, name := range im.axisOrder {
		put(axes, name, im.shared[name])
	}
	conda := false
	for _, j := range jobs {
		example := mapping()
		j.writeCells(example)
		example.Content = append(example.Content, j.settings.Content...)
		conda = conda || j.needsConda
		put(examples, j.name, example)
	}
	put(root, "version", scalar("1"))
	if conda {
		put(root, "channels", words([]string{"conda-forge"}))
	}
	putAny(root, "axes", axes)
	put(root, "examples", examples)
	root.HeadComment = fmt.Sprintf("Imported from %q. Keep this file at the top of the repository, where the steps start.", source)
	var out bytes.Buffer
	encoder := yaml.NewEncoder(&out)
	encoder.SetIndent(2)
	err := encoder.Encode(root)
	return out.String(), err
}

func (j *job) fail(at *value, format string, args ...any) {
	j.failed = true
	report(&j.problems, at, "the job "+j.id+": "+fmt.Sprintf(format, args...))
}

func (j *job) note(at *value, format string, args ...any) {
	report(&j.notes, at, fmt.Sprintf(format, args...))
}

func report(to *matrix.Problems, at *value, message string) {
	problem := matrix.Problem{Position: matrix.Position{Line: at.line, Column: at.column}, Message: message}
	if !slices.Contains(to.List, problem) {
		to.List = append(to.List, problem)
	}
}

func lines(p *matrix.Problems) []string {
	if len(p.List) == 0 {
		return []string{}
	}
	return strings.Split(p.Error(), "\n")
}

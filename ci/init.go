package main

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"faultline/internal/scaffold"
	"faultline/pipelines"
	"faultline/reporters/terminal"
)

type initOptions struct {
	from, source string
	noWorkflow   bool
}

type initResult struct {
	From     string        `json:"from"` // of the first example
	Examples []initExample `json:"examples"`
	Written  []string      `json:"written"`
	Notes    []string      `json:"notes"`
	Untested []string      `json:"untested"`
	Floating []string      `json:"floating"`
}

type initExample struct {
	Name string `json:"name"`
	From string `json:"from"`
}

func (p *program) initCommand() *cobra.Command {
	o := &initOptions{}
	cmd := &cobra.Command{
		Use:   "init",
		Short: "Write a first matrix file and workflow from the project's build file",
		Long: `Write a first matrix file and GitHub workflow from a Maven, sbt, Gradle, CMake or Python build, a conda
environment file or a Dockerfile. In a repository of examples, each project below gets an example.

It lists what the file does not test, and the SNAPSHOTs and branches that float.
No file is ever overwritten.`,
		Example: `  faultline init
  faultline init --from docker/Dockerfile.test
  faultline init --source my-org/faultline@v1`,
		Args: cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error { return p.initProject(o) },
	}
	cmd.Flags().StringVar(&o.from, "from", "", "the build `FILE` (default the likeliest beside the matrix file, or else those below)")
	cmd.Flags().StringVar(&o.source, "source", scaffold.NoSource, "the repository that holds Faultline, for the workflow, as `OWNER/NAME@REF`")
	cmd.Flags().BoolVar(&o.noWorkflow, "no-workflow", false, "write only the matrix file")
	return cmd
}

func (p *program) initProject(o *initOptions) error {
	if _, err := os.Lstat(p.file); err == nil {
		return usagef("%s already exists, and init overwrites nothing; remove it, or name another file with -f", p.file)
	}
	file, err := filepath.Abs(p.file)
	if err != nil {
		return err
	}
	project, err := readProject(filepath.Dir(file), o.from)
	if err != nil {
		return usage(err)
	}
	top := cmp.Or(pipelines.RootOf(filepath.Dir(file)), filepath.Dir(file)) // whose workflows GitHub would run
	inRepository, _ := filepath.Rel(top, file)
	workflow, err := project.Workflow(inRepository, o.source)
	if err != nil {
		return usagef("--source: %w", err)
	}
	if err := create(p.file, project.Matrix()); err != nil {
		return usage(err)
	}
	result := newInitResult(project, p.file)
	if !o.noWorkflow {
		up, _ := filepath.Rel(filepath.Dir(file), top)
		path := filepath.Join(filepath.Dir(p.file), up, ".github", "workflows", "faultline.yml")
		switch err := create(path, workflow); {
		case errors.Is(err, fs.ErrExist):
			result.Notes = append(result.Notes, path+" already exists, and was left as it is")
		case err != nil:
			return usagef("%s was written, but not the workflow: %w", p.file, err)
		default:
			result.Written = append(result.Written, path)
			if o.source == scaffold.NoSource {
				result.Notes = append(result.Notes, "before you push the workflow, replace OWNER/faultline and REF in it with where your copy of Faultline lives")
			}
		}
	}
	return p.print(result, func(w io.Writer, _ terminal.Options) error {
		_, err := fmt.Fprintln(w, terminal.Safe(result.text(p.command())))
		return err
	})
}

// newInitResult copies the lists, so that JSON has [] for an empty one.
func newInitResult(project *scaffold.Project, file string) initResult {
	result := initResult{
		From:     project.Examples[0].From,
		Written:  []string{file},
		Notes:    append([]string{}, project.Notes...),
		Untested: append([]string{}, project.Untested...),
		Floating: append([]string{}, project.Floating...),
	}
	for _, e := range project.Examples {
		result.Examples = append(result.Examples, initExample{e.Name, e.From})
	}
	return result
}

func (r initResult) text(command string) string {
	text := "Wrote " + strings.Join(r.Written, " and ")
	if len(r.Examples) == 1 {
		text += " from " + r.From + ".\n"
	} else {
		text += fmt.Sprintf(" with %d examples:\n", len(r.Examples))
		for _, e := range r.Examples {
			text += "  " + e.Name + ", from " + e.From + "\n"
		}
	}
	for _, note := range r.Notes {
		text += "  note: " + note + "\n"
	}
	if len(r.Untested) > 0 {
		text += "\nThe file does not test:\n  - " + strings.Join(r.Untested, "\n  - ") + "\n"
	}
	if len(r.Floating) > 0 {
		text += "\nThese float, so they can break a night with no commit here:\n  - " + strings.Join(r.Floating, "\n  - ") + "\n"
	}
	return text + fmt.Sprintf("\nNext:\n  %[1]s doctor              what this machine lacks\n"+
		"  %[1]s run                 the versions that the project builds with\n  %[1]s run --profile pr    their neighbours too", command)
}

func readProject(dir, from string) (*scaffold.Project, error) {
	root := os.DirFS(dir)
	if from != "" {
		full, _ := filepath.Abs(from)
		inside, err := filepath.Rel(dir, full)
		if err != nil || !filepath.IsLocal(inside) {
			return nil, fmt.Errorf("%s is outside %s, where the matrix file goes; name a place above it with -f", from, dir)
		}
		return scaffold.Read(root, inside, filepath.Base(dir))
	}
	project, err := scaffold.Discover(root, filepath.Base(dir))
	if errors.Is(err, scaffold.ErrNoBuildFile) {
		return nil, fmt.Errorf("%s has %w, nor has any folder below; name one with --from, or convert a workflow with `import`", dir, err)
	}
	return project, err
}

// create writes a file that does not exist yet, and leaves no part of one.
func create(path, text string) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return err
	}
	out, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return err
	}
	_, err = out.WriteString(text)
	if err = errors.Join(err, out.Close()); err != nil {
		_ = os.Remove(path)
	}
	return err
}

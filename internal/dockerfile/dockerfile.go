// Package dockerfile reads a Dockerfile with BuildKit's parser.
package dockerfile

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/moby/buildkit/frontend/dockerfile/instructions"
	"github.com/moby/buildkit/frontend/dockerfile/linter"
	"github.com/moby/buildkit/frontend/dockerfile/parser"
	"github.com/moby/buildkit/frontend/dockerfile/shell"
)

// File holds the instructions that choose a Dockerfile's images and its command.
type File struct {
	Globals []instructions.ArgCommand // the ARGs before the first FROM, which are the only ones that a FROM sees
	Stages  []instructions.Stage      // at least one
	lexer   *shell.Lex
	text    string
	nodes   []*parser.Node // every instruction
}

// Only these instructions are read. The others may have flags that BuildKit refuses and the builder takes, such as
// Podman's RUN --mount=type=cache,z.
var wanted = []string{"ARG", "FROM", "WORKDIR", "ENTRYPOINT", "CMD"}

// Parse reads the text of a Dockerfile.
func Parse(text string) (*File, error) {
	tree, err := parser.Parse(strings.NewReader(text))
	if err != nil {
		return nil, withLine(err)
	}
	nodes := slices.Clone(tree.AST.Children)
	tree.AST.Children = slices.DeleteFunc(tree.AST.Children, func(n *parser.Node) bool {
		return !slices.Contains(wanted, strings.ToUpper(n.Value))
	})
	// With a nil linter, BuildKit panics at a "# check=" comment. This one reports nothing.
	stages, globals, err := instructions.Parse(tree.AST, linter.New(&linter.Config{}))
	if err != nil {
		return nil, withLine(err)
	}
	if len(stages) == 0 {
		return nil, errors.New("it has no FROM line")
	}
	return &File{Globals: globals, Stages: stages, lexer: shell.NewLex(tree.EscapeToken), text: text, nodes: nodes}, nil
}

// withLine adds the line number, which BuildKit keeps out of most of its messages.
func withLine(err error) error {
	located, ok := errors.AsType[*parser.LocationError](err)
	if !ok {
		return err
	}
	line := max(1, located.Locations[0][0].Start.Line) // an empty file's is 0
	return fmt.Errorf("line %d: %w", line, located.Unwrap())
}

// builderArgs are set by the builder. Each expands to a "$" here, which no image's name holds.
var builderArgs = []string{
	"BUILDPLATFORM=$", "BUILDOS=$", "BUILDARCH=$", "BUILDVARIANT=$",
	"TARGETPLATFORM=$", "TARGETOS=$", "TARGETARCH=$", "TARGETVARIANT=$",
}

// expander returns what fills the build's arguments into a word of a FROM.
func (f *File) expander(args map[string]string) func(word string) string {
	env := slices.Clone(builderArgs)
	expand := func(word string) string {
		expanded, _, _ := f.lexer.ProcessWord(word, shell.EnvsFromSlice(env))
		return expanded
	}
	for _, global := range f.Globals {
		for _, arg := range global.Args {
			if value, given := args[arg.Key]; given {
				env = append(env, arg.Key+"="+value)
			} else if arg.Value != nil {
				env = append(env, arg.Key+"="+expand(*arg.Value))
			}
		}
	}
	return expand
}

// Images returns the images that the stages start from, given the build's arguments. It leaves out a name that only
// the builder can work out, and one that does not expand, which the build reports.
func (f *File) Images(args map[string]string) (images []string) {
	for _, u := range f.uses(f.expander(args)) {
		if isFrom(u.node) && f.isImage(u) {
			images = append(images, u.name)
		}
	}
	return images
}

// ChoosesImage reports whether the image of some FROM names the argument.
func (f *File) ChoosesImage(arg string) bool {
	return slices.ContainsFunc(f.Stages, func(stage instructions.Stage) bool {
		_, variables, _ := f.lexer.ProcessWord(stage.BaseName, shell.EnvsFromSlice(nil))
		_, named := variables[arg]
		return named
	})
}

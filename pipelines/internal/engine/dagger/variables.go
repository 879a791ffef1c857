package dagger

import (
	"context"
	"errors"
	"slices"
	"strings"

	sdk "dagger.io/dagger"
	"github.com/moby/buildkit/frontend/dockerfile/parser"
)

// variablesOf returns an image's variables, as NAME=VALUE.
func variablesOf(ctx context.Context, ctr *sdk.Container) ([]string, error) {
	variables, err := ctr.EnvVariables(ctx)
	if err != nil {
		return nil, err
	}
	var env []string
	for _, variable := range variables {
		name, nameErr := variable.Name(ctx)
		value, valueErr := variable.Value(ctx)
		if err := errors.Join(nameErr, valueErr); err != nil {
			return nil, err
		}
		env = append(env, name+"="+value)
	}
	return env, nil
}

// withoutArguments unsets each ARG that a RUN saw, which Dagger alone leaves among the image's variables. Steps would see
// them, and a refresh's own argument would give each night's image other Contents. The true variables are those of
// unbuilt, which is made from the Dockerfile's onlyVariables.
func withoutArguments(ctx context.Context, built, unbuilt *sdk.Container) *sdk.Container {
	all, builtErr := variablesOf(ctx, built)
	wanted, unbuiltErr := variablesOf(ctx, unbuilt)
	if builtErr != nil || unbuiltErr != nil { // a parent's ONBUILD may need what was left out
		return built
	}
	for _, variable := range all {
		name, _, _ := strings.Cut(variable, "=")
		if !slices.ContainsFunc(wanted, func(v string) bool { return strings.HasPrefix(v, name+"=") }) {
			built = built.WithoutEnvVariable(name)
		}
	}
	return built
}

// onlyVariables returns a Dockerfile without the instructions that have no effect on its variables.
func onlyVariables(dockerfile string) string {
	parsed, err := parser.Parse(strings.NewReader(dockerfile))
	if err != nil {
		return dockerfile
	}
	lines := strings.SplitAfter(dockerfile, "\n")
	for _, instruction := range parsed.AST.Children {
		if !setsVariables(instruction) {
			clear(lines[instruction.StartLine-1 : instruction.EndLine])
		}
	}
	return strings.Join(lines, "")
}

func setsVariables(instruction *parser.Node) bool {
	name := strings.ToUpper(instruction.Value)
	if name == "ONBUILD" && instruction.Next != nil {
		return slices.ContainsFunc(instruction.Next.Children, setsVariables)
	}
	return name == "FROM" || name == "ARG" || name == "ENV"
}

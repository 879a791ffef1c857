package dagger

import (
	"context"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	sdk "dagger.io/dagger"
	"github.com/moby/buildkit/frontend/dockerfile/parser"

	"faultline/pipelines/internal/engine"
)

// Dagger knows a Dockerfile's image by its whole context. So an edit of any file would run each setup step on that image
// again, although every layer comes from the cache. The image is therefore asked for a second time, with only the files
// that the Dockerfile names. That one is used if it has the same files, which a link or an ONBUILD may prevent.

// namedFiles returns patterns for the part of its context that a Dockerfile names, or nil if that may be all of it.
func namedFiles(image engine.Image) []string {
	file, err := os.Open(filepath.Join(image.Context, image.Dockerfile))
	if err != nil {
		return nil
	}
	defer file.Close()
	parsed, err := parser.Parse(file)
	if err != nil {
		return nil
	}
	patterns := []string{image.Dockerfile, image.Dockerfile + ".dockerignore", ".dockerignore"}
	for _, instruction := range parsed.AST.Children {
		for _, source := range sourcesOf(instruction) {
			pattern := strings.TrimPrefix(path.Join("/", source), "/")
			if pattern == "" || strings.Contains(pattern, "$") {
				return nil
			}
			patterns = append(patterns, pattern)
		}
	}
	return patterns
}

// sourcesOf returns the paths in the context that an instruction copies or mounts.
func sourcesOf(instruction *parser.Node) (sources []string) {
	name := strings.ToUpper(instruction.Value)
	fromElsewhere := slices.ContainsFunc(instruction.Flags, func(flag string) bool { return strings.HasPrefix(flag, "--from=") })
	if (name == "COPY" || name == "ADD") && !fromElsewhere {
		for word := instruction.Next; word != nil && word.Next != nil; word = word.Next { // the last is the target
			sources = append(sources, word.Value)
		}
	}
	for _, flag := range instruction.Flags {
		options, isMount := strings.CutPrefix(flag, "--mount=")
		mount := map[string]string{"type": "bind"}
		for option := range strings.SplitSeq(options, ",") {
			key, value, _ := strings.Cut(option, "=")
			mount[key] = value
		}
		if isMount && mount["type"] == "bind" && mount["from"] == "" {
			sources = append(sources, mount["source"]+mount["src"])
		}
	}
	return sources
}

func sameFiles(ctx context.Context, a, b *sdk.Container) bool {
	first, firstErr := a.Rootfs().Digest(ctx)
	second, secondErr := b.Rootfs().Digest(ctx)
	return firstErr == nil && secondErr == nil && first == second
}

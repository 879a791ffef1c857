package inputs

import (
	"context"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"faultline/pipelines/internal/tree"
)

// headBytes is how much of a file is read to tell whether Faultline wrote it.
const headBytes = 1024

// outputHeads say how the files that Faultline writes begin. An empty JSON file is one that a shell has just opened
// for a result.
var outputHeads = map[string]*regexp.Regexp{
	".json": regexp.MustCompile(`\A(\z|\{\s*"format":\s*\d+,\s*"(id|profile|command)":)`),
	".html": regexp.MustCompile(` · Faultline</title>`),
	".xml":  regexp.MustCompile(`<testsuites name="faultline"`),
	".md":   regexp.MustCompile(`\A## \S+ Faultline: `),
}

// isOwn reports whether a file among an example's is Faultline's: the matrix file, or an output.
func (r *Reader) isOwn(ctx context.Context, path string) bool {
	matrixFile := r.File.Abs()
	if filepath.Base(path) == filepath.Base(matrixFile) && gitPath(path) == gitPath(matrixFile) {
		return true
	}
	return r.isOutput(ctx, path)
}

// isOutput reports whether Faultline wrote a file. With `dir: .`, a plan and the results of its shards lie among the
// example's files, and must not make them others. One that is committed is the project's own.
func (r *Reader) isOutput(ctx context.Context, path string) bool {
	return looksLikeOutput(path) && !r.Work.Tracks(ctx, gitPath(path))
}

func looksLikeOutput(path string) bool {
	info, err := os.Lstat(path)
	if err != nil || !info.Mode().IsRegular() {
		return false
	}
	for _, stream := range []*os.File{os.Stdout, os.Stderr} {
		if redirected, err := stream.Stat(); err == nil && os.SameFile(info, redirected) {
			return true
		}
	}
	if build, isArchive := strings.CutSuffix(path, ".tar"); isArchive {
		return looksLikeOutput(build + ".json")
	}
	head := outputHeads[filepath.Ext(path)]
	if head == nil {
		return false
	}
	in, err := os.Open(path)
	if err != nil {
		return false
	}
	defer in.Close()
	text, err := io.ReadAll(io.LimitReader(in, headBytes))
	return err == nil && head.Match(text)
}

// isCheckout reports whether a path with no link in it lies among the commits that git has checked out for Faultline.
func (r *Reader) isCheckout(path string) bool {
	cache, err := filepath.Abs(r.Work.Cache)
	return err == nil && r.Work.Cache != "" && tree.Inside(realPath(cache), path)
}

func (r *Reader) ownFolders() []string {
	var folders []string
	for _, folder := range r.Own {
		if abs, err := filepath.Abs(folder); err == nil && folder != "" {
			folders = append(folders, abs)
		}
	}
	return folders
}

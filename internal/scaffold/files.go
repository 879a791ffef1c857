package scaffold

import (
	"io/fs"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// foreignFolders hold what was built, installed or copied from elsewhere.
var foreignFolders = []string{
	"target", "build", "node_modules", "site-packages", "third_party", "third-party", "thirdparty", "vendor", "external", "extern",
}

// listFiles returns each file of the project that is not hidden, built, installed or vendored.
func listFiles(dir fs.FS) (files []string) {
	_ = fs.WalkDir(dir, ".", func(name string, e fs.DirEntry, _ error) error {
		switch {
		case e == nil || name == ".":
		case !e.IsDir():
			files = append(files, name)
		case isForeign(dir, name):
			return fs.SkipDir
		}
		return nil
	})
	return files
}

func isForeign(dir fs.FS, folder string) bool {
	if strings.HasPrefix(path.Base(folder), ".") {
		return true
	}
	if strings.Contains(folder, "src/") { // where `build` and `vendor` are names of packages
		return path.Base(folder) == "node_modules"
	}
	if slices.Contains(foreignFolders, path.Base(folder)) {
		return true
	}
	return exists(dir, folder+"/pyvenv.cfg") || exists(dir, folder+"/conda-meta") || exists(dir, folder+"/CMakeCache.txt")
}

// emptySubmodules returns those that a clone has left out.
func emptySubmodules(root fs.FS) (folders []string) {
	for _, folder := range findAll(`(?m)^\s*path *= *(.*\S)`, readText(root, ".gitmodules")) {
		if entries, _ := fs.ReadDir(root, folder); len(entries) == 0 {
			folders = append(folders, folder)
		}
	}
	return folders
}

func exists(dir fs.FS, name string) bool {
	_, err := fs.Stat(dir, name)
	return err == nil
}

// within reports whether a path is the folder, or lies below it.
func within(name, folder string) bool {
	return folder == "." || name == folder || strings.HasPrefix(name, folder+"/")
}

// readText returns the files' texts, one after the other. What cannot be read says nothing.
func readText(dir fs.FS, names ...string) string {
	var texts []string
	for _, name := range names {
		if data, err := fs.ReadFile(dir, name); err == nil {
			texts = append(texts, decode(data))
		}
	}
	return strings.Join(texts, "\n")
}

// decode takes files from Windows too: `pip freeze >requirements.txt` writes UTF-16 in PowerShell.
func decode(data []byte) string {
	text, _, _ := transform.Bytes(unicode.BOMOverride(transform.Nop), data)
	return strings.ReplaceAll(string(text), "\r\n", "\n")
}

// compiled keeps the expressions, since some are tried on each file of a repository.
var compiled sync.Map

func compile(expression string) *regexp.Regexp {
	found, ok := compiled.Load(expression)
	if !ok {
		found = regexp.MustCompile(expression)
		compiled.Store(expression, found)
	}
	return found.(*regexp.Regexp)
}

// matching returns the names that an expression matches.
func matching(expression string, names []string) []string {
	return slices.DeleteFunc(slices.Clone(names), func(name string) bool { return !has(expression, name) })
}

// find returns the first group of the expression's first match, or "".
func find(expression, text string) string {
	if m := compile(expression).FindStringSubmatch(text); m != nil {
		return m[1]
	}
	return ""
}

// findAll returns the first group of each match.
func findAll(expression, text string) (found []string) {
	for _, m := range compile(expression).FindAllStringSubmatch(text, -1) {
		found = append(found, m[1])
	}
	return found
}

func has(expression, text string) bool { return compile(expression).MatchString(text) }

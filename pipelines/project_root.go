package pipelines

import (
	"os"
	"path/filepath"
)

// RootOf returns the top of the git work tree that holds a folder, or "".
func RootOf(dir string) string {
	dir, err := filepath.Abs(dir)
	if err != nil {
		return ""
	}
	for {
		if _, err := os.Lstat(filepath.Join(dir, ".git")); err == nil {
			return dir
		}
		if dir == filepath.Dir(dir) {
			return ""
		}
		dir = filepath.Dir(dir)
	}
}

// FileInProject returns the matrix file's path as every checkout has it: from the top of the work tree. Outside git
// it is "".
func (p *Project) FileInProject() string {
	root := RootOf(filepath.Dir(p.File.Abs()))
	if root == "" {
		return ""
	}
	path, _ := filepath.Rel(root, p.File.Abs()) // both are absolute
	return filepath.ToSlash(path)
}

package inputs

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"faultline/pipelines/internal/tree"
)

// maxLinks is how many links a path may lead through, as on Linux.
const maxLinks = 40

// follow notes what a file leads to, if it is an absolute link into the project. A link is copied as it is, so on the
// host an absolute one still reaches the original. A relative one reaches only files that are copied too.
func (f *Files) follow(ctx context.Context, name string) error {
	target, err := os.Readlink(filepath.Join(f.origin, name))
	if err != nil || !filepath.IsAbs(target) {
		return nil //nolint:nilerr // it is no link
	}
	var contents []string
	seen := map[string]bool{}
	for queue := []string{target}; len(queue) > 0; queue = queue[1:] {
		end := realPath(queue[0])
		if seen[end] || !tree.Inside(f.reader.projectRoot(ctx), end) {
			continue
		}
		seen[end] = true
		f.targets = append(f.targets, queue[0])
		if _, err := os.Stat(end); err != nil {
			continue
		}
		names, err := f.reader.filesIn(ctx, end)
		if err != nil {
			return err
		}
		sum, err := (&tree.Set{Root: end, Paths: names}).Hash()
		if err != nil {
			return err
		}
		contents = append(contents, sum)
		// Among the originals, relative links work too.
		for _, inner := range names {
			if _, err := os.Readlink(filepath.Join(end, inner)); err == nil {
				queue = append(queue, filepath.Join(end, inner))
			}
		}
	}
	if len(contents) > 0 {
		f.links[name] = hash(contents)
	}
	return nil
}

// linkedFrom returns a hash of what each of these files leads to, for those that follow noted.
func (f *Files) linkedFrom(names []string) []string {
	var hashes []string
	for _, name := range names {
		if sum, isLink := f.links[name]; isLink {
			hashes = append(hashes, sum)
		}
	}
	return hashes
}

// projectRoot is the repository's root, or else the matrix file's folder.
func (r *Reader) projectRoot(ctx context.Context) string {
	return cmp.Or(r.Work.RealRoot(ctx), realPath(r.File.Dir))
}

// resolve returns where an absolute path leads, and the links on the way. Unlike filepath.EvalSymlinks, it keeps a tail
// that does not exist, such as a glob or a deleted file.
func resolve(path string) (end string, links []string) {
	end = string(filepath.Separator)
	rest := strings.Split(path, string(filepath.Separator))
	for len(rest) > 0 {
		next := filepath.Join(end, rest[0])
		rest = rest[1:]
		target, err := os.Readlink(next)
		if err != nil || len(links) == maxLinks {
			end = next
			continue
		}
		links = append(links, next)
		if filepath.IsAbs(target) {
			end = string(filepath.Separator)
		}
		rest = slices.Concat(strings.Split(target, string(filepath.Separator)), rest)
	}
	return end, links
}

func realPath(path string) string {
	end, _ := resolve(path)
	return end
}

// gitPath returns a file's path as git sees it: a link stays, but the folders above it are resolved.
func gitPath(path string) string {
	return filepath.Join(realPath(filepath.Dir(path)), filepath.Base(path))
}

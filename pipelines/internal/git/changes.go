package git

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"slices"
	"strings"
)

// maxText bounds the files whose lines are looked at. A larger one is compared whole, as a binary one is.
const maxText = 4 << 20

// Step is a commit as a change to one of its parents.
type Step struct{ Parent, Commit string }

// entry is a file in a tree. It is zero if the tree lacks the file.
type entry struct{ mode, object string }

// isFile tells a regular file from a link, a submodule and nothing.
func (e entry) isFile() bool { return strings.HasPrefix(e.mode, "100") }

// fileChange is what a step does to one file.
type fileChange struct {
	path          string
	before, after entry
}

// changes returns what each step does within pathspecs, or everywhere if there are none. It needs no file contents.
func (s store) changes(ctx context.Context, steps []Step, pathspecs []string) ([][]fileChange, error) {
	var input strings.Builder
	for _, step := range steps {
		fmt.Fprintln(&input, step.Commit, step.Parent)
	}
	c := s.command()
	c.stdin = input.String()
	out, err := c.run(ctx, append([]string{"diff-tree", "--stdin", "--always", "-r", "-z", "--no-renames", "--no-abbrev", "--"}, pathspecs...)...)
	if err != nil {
		return nil, err
	}
	// Each step prints its commit, and then ":old-mode new-mode old-object new-object status" and a path for each file.
	var all [][]fileChange
	fields := fileNames(out)
	for i := 0; i < len(fields); i++ {
		raw, isChange := strings.CutPrefix(fields[i], ":")
		if !isChange {
			all = append(all, nil)
			continue
		}
		words := strings.Fields(raw)
		i++
		if len(all) == 0 || len(words) != 5 || i == len(fields) {
			return nil, fmt.Errorf("git diff-tree printed %q", raw)
		}
		last := len(all) - 1
		all[last] = append(all[last], fileChange{fields[i], newEntry(words[0], words[2]), newEntry(words[1], words[3])})
	}
	if len(all) != len(steps) {
		return nil, fmt.Errorf("git diff-tree compared %d of %d commits", len(all), len(steps))
	}
	return all, nil
}

func newEntry(mode, object string) entry {
	if mode == "000000" {
		return entry{}
	}
	return entry{mode, object}
}

// literally returns pathspecs that match just these files, whatever characters their names hold.
func literally(paths []string) (pathspecs []string) {
	for _, path := range paths {
		pathspecs = append(pathspecs, ":(literal)"+path)
	}
	return pathspecs
}

// renames maps the files that a step renames to their new paths.
func (s store) renames(ctx context.Context, step Step) (map[string]string, error) {
	out, err := s.command().run(ctx, "diff-tree", "-r", "-z", "--find-renames", "--diff-filter=R", "--name-status", step.Parent, step.Commit)
	renamed := map[string]string{}
	for fields := range slices.Chunk(fileNames(out), 3) { // the status, and the two paths
		if len(fields) == 3 {
			renamed[fields[1]] = fields[2]
		}
	}
	return renamed, err
}

// readTexts calls each with the contents of every text file on either side of the changes, once for each object.
func (s *Span) readTexts(ctx context.Context, changes []fileChange, each func(object, text string)) error {
	var objects []string
	for _, change := range changes {
		for _, side := range []entry{change.before, change.after} {
			if side.isFile() {
				objects = append(objects, side.object)
			}
		}
	}
	slices.Sort(objects)
	objects = slices.Compact(objects)
	if err := s.fetchBlobs(ctx, objects); err != nil || len(objects) == 0 {
		return err
	}
	reader, writer := io.Pipe()
	defer func() { _ = reader.Close() }()
	go func() {
		c := s.store.command()
		c.stdin = strings.Join(objects, "\n") + "\n"
		c.stdout = writer
		_, err := c.run(ctx, "cat-file", "--batch=%(objectsize)")
		_ = writer.CloseWithError(err)
	}()
	buffered := bufio.NewReader(reader)
	for _, object := range objects {
		text, isText, err := nextText(buffered)
		if err != nil {
			return fmt.Errorf("cannot read the file %.12s: %w", object, err)
		}
		if isText {
			each(object, text)
		}
	}
	return nil
}

// nextText reads one object from `git cat-file --batch`: its size on a line, its bytes, and a newline.
func nextText(r *bufio.Reader) (text string, isText bool, err error) {
	var size int
	if _, err := fmt.Fscanln(r, &size); err != nil {
		return "", false, err
	}
	if size > maxText {
		_, err := r.Discard(size + 1)
		return "", false, err
	}
	data := make([]byte, size+1)
	if _, err := io.ReadFull(r, data); err != nil {
		return "", false, err
	}
	return string(data[:size]), !slices.Contains(data, 0), nil
}

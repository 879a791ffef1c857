package git

import (
	"context"
	"maps"
	"slices"
	"strings"
	"unicode"
)

// To see whether a later commit undoes a change, each version of a file is taken as a count of its lines. The change
// raised some counts and lowered others, and a commit undoes it where it moves a count back. This finds a revert, a part
// of one and an undoing by hand alike, wherever the lines have moved to since:
//
//	               limit=10  limit=0  limit=5
//	before         1         0        0
//	the change     0         1        0
//	a rewrite      0         0        1         undoes one of its two lines
//	a revert       1         0        0         undoes both, and restores what was there
//
// A file that has no lines to count, such as a binary or a submodule, is compared whole.

const (
	// maxFiles bounds the files of one commit that are followed.
	maxFiles = 1000
	// maxRenames is how often in a row a file may be renamed, and still be followed.
	maxRenames = 3
)

// Undoing is a step that takes back some of an earlier one's change.
type Undoing struct {
	Step
	Files    []string // in which it does so
	Lines    int      // how many of the change's lines it takes back
	Restores bool     // it puts back what was there before, and does not only rewrite the lines
}

// Undoings returns those of the later steps that take back some of a step's change, in their order. If the step changes
// anything within paths, only that counts.
func (s *Span) Undoings(ctx context.Context, step Step, later []Step, paths []string) ([]Undoing, error) {
	changed, err := s.store.changes(ctx, []Step{step}, paths)
	if err == nil && len(changed[0]) == 0 {
		changed, err = s.store.changes(ctx, []Step{step}, nil)
	}
	if err != nil || len(changed[0]) == 0 || len(later) == 0 {
		return nil, err
	}
	files, err := s.watch(ctx, changed[0][:min(len(changed[0]), maxFiles)])
	if err != nil {
		return nil, err
	}
	edits, err := s.follow(ctx, files, later)
	if err != nil {
		return nil, err
	}
	if err := s.countLines(ctx, files, slices.Concat(edits...)); err != nil {
		return nil, err
	}
	var found []Undoing
	for i, step := range later {
		u := Undoing{Step: step}
		for _, edit := range joinRenamed(files, edits[i]) {
			lines, restores := files[edit.path].undoneBy(edit)
			if lines > 0 {
				u.Files = append(u.Files, edit.path)
				u.Lines += lines
				u.Restores = u.Restores || restores
			}
		}
		if u.Lines > 0 {
			found = append(found, u)
		}
	}
	return found, nil
}

// watchedFile is one file of the change that may be undone.
type watchedFile struct {
	fileChange
	delta    map[string]int       // by how much the change moved each line's count
	versions map[string]lineCount // by object, for those that are text
}

// lineCount sums up one version of a watched file.
type lineCount struct {
	total   int
	changed map[string]int // of the lines that the change added or removed
}

// watch returns the files of a change by their paths.
func (s *Span) watch(ctx context.Context, changes []fileChange) (map[string]*watchedFile, error) {
	files := map[string]*watchedFile{}
	for _, change := range changes {
		files[change.path] = &watchedFile{change, map[string]int{}, map[string]lineCount{}}
	}
	err := s.readTexts(ctx, changes, func(object, text string) {
		for _, file := range files {
			if file.before.object == object {
				file.addToDelta(text, -1)
			}
			if file.after.object == object {
				file.addToDelta(text, 1)
			}
		}
	})
	return files, err
}

func (f *watchedFile) addToDelta(text string, sign int) {
	for _, line := range wordyLines(text) {
		f.delta[line] += sign
		if f.delta[line] == 0 {
			delete(f.delta, line)
		}
	}
}

// wordyLines leaves out indentation, and lines such as "}" that any commit may add or remove.
func wordyLines(text string) (lines []string) {
	isWordy := func(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) }
	for line := range strings.Lines(text) {
		if strings.ContainsFunc(line, isWordy) {
			lines = append(lines, strings.TrimSpace(line))
		}
	}
	return lines
}

// follow returns what each step does to the files. It adds a file under each new path that it gets.
func (s *Span) follow(ctx context.Context, files map[string]*watchedFile, steps []Step) ([][]fileChange, error) {
	for round := 0; ; round++ {
		known := len(files)
		edits, err := s.store.changes(ctx, steps, literally(slices.Collect(maps.Keys(files))))
		if err != nil || round == maxRenames {
			return edits, err
		}
		asked := map[fileChange]bool{} // each merge repeats a deletion
		for i, step := range steps {
			for _, edit := range edits[i] {
				if edit.after != (entry{}) || asked[edit] {
					continue
				}
				for _, other := range edits[i] {
					asked[other] = true
				}
				if err := s.addRenamed(ctx, files, step); err != nil {
					return nil, err
				}
			}
		}
		if len(files) == known {
			return edits, nil
		}
	}
}

func (s *Span) addRenamed(ctx context.Context, files map[string]*watchedFile, step Step) error {
	renamed, err := s.store.renames(ctx, step)
	for from, to := range renamed {
		if files[from] != nil && files[to] == nil {
			files[to] = files[from]
		}
	}
	return err
}

// joinRenamed makes one edit of the deletion and the addition that a rename consists of.
func joinRenamed(files map[string]*watchedFile, edits []fileChange) (joined []fileChange) {
	at := map[*watchedFile]int{}
	for _, edit := range edits {
		i, seen := at[files[edit.path]]
		switch {
		case !seen:
			at[files[edit.path]] = len(joined)
			joined = append(joined, edit)
		case edit.after == entry{}:
			joined[i].before = edit.before
		default:
			joined[i].after = edit.after
		}
	}
	return joined
}

// countLines fills in the versions of the files: those that the edits have, and the change's own result.
func (s *Span) countLines(ctx context.Context, files map[string]*watchedFile, edits []fileChange) error {
	users := map[string][]*watchedFile{}
	for _, edit := range slices.Clone(edits) {
		file := files[edit.path]
		edits = append(edits, fileChange{after: file.after})
		for _, side := range []entry{edit.before, edit.after, file.after} {
			if !slices.Contains(users[side.object], file) {
				users[side.object] = append(users[side.object], file)
			}
		}
	}
	return s.readTexts(ctx, edits, func(object, text string) {
		lines := wordyLines(text)
		for _, file := range users[object] {
			count := lineCount{total: len(lines), changed: map[string]int{}}
			for _, line := range lines {
				if file.delta[line] != 0 {
					count.changed[line]++
				}
			}
			file.versions[object] = count
		}
	})
}

// undoneBy returns how many lines of the file's change an edit takes back, and whether it restores what was there.
func (f *watchedFile) undoneBy(edit fileChange) (lines int, restores bool) {
	switch {
	case edit.before == edit.after: // it is only renamed
		return 0, false
	case edit.after == f.before:
		return max(1, len(f.delta)), true
	case f.changesMode() && edit.changesMode():
		return 1, true
	case len(f.delta) == 0 && f.before.object != f.after.object: // only its whole contents tell
		return 1, false
	}
	changed := f.versions[f.after.object]
	before := f.versions[edit.before.object]
	after := f.versions[edit.after.object]
	var removed, putBack int
	for line, delta := range f.delta {
		// A common line comes and goes elsewhere in the file too, so its count must pass the change's own.
		if delta > 0 {
			removed += max(0, min(before.changed[line], changed.changed[line])-after.changed[line])
		} else {
			putBack += max(0, min(-delta, after.changed[line]-max(before.changed[line], changed.changed[line])))
		}
	}
	swaps := removed > 0 && putBack > 0
	doesNothingElse := after.total-before.total == putBack-removed
	return removed + putBack, swaps || doesNothingElse
}

func (c fileChange) changesMode() bool {
	return c.before.isFile() && c.after.isFile() && c.before.mode != c.after.mode
}

// Mentioning returns the hashes of the span's commits whose messages name a commit, as "Fixes: 1a2b3c4" does.
func (s *Span) Mentioning(ctx context.Context, hash string) ([]string, error) {
	out, err := s.store.command().run(ctx, slices.Concat([]string{"rev-list", "--fixed-strings", "--grep=" + hash[:7]}, s.limits, []string{"--"})...)
	return lines(out), err
}

package git

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
	"time"
)

// Commit is one commit of a history.
type Commit struct {
	Hash    string
	Parents []string
	Time    time.Time // when it was committed
	Subject string
}

// Span is the commits that a newer commit has and an older one lacks.
type Span struct {
	Base    string   // the merge base: release tags sit on branches, so the older commit may not be an ancestor
	Commits []Commit // parents first; empty if the older commit has them all

	repo   *Repo
	store  store
	limits []string
}

// ErrUnrelated is of two commits that have no merge base.
var ErrUnrelated = errors.New("no common history")

// Between fetches the history of two commits, and returns what the second adds to the first.
func (r *Repo) Between(ctx context.Context, older, newer string) (*Span, error) {
	history, err := r.history(ctx, older, newer)
	if err != nil {
		return nil, err
	}
	base, err := history.command().run(ctx, "merge-base", older, newer)
	if err != nil && ctx.Err() == nil {
		err = fmt.Errorf("%.12s and %.12s have %w in %s; is it a shallow clone?", older, newer, ErrUnrelated, r.URL())
	}
	if err != nil {
		return nil, err
	}
	s := &Span{Base: strings.TrimSpace(base), repo: r, store: history, limits: []string{newer, "^" + older}}
	s.Commits, err = history.log(ctx, append([]string{"--topo-order"}, s.limits...)...)
	return s, err
}

// Mainline returns a commit and its first parents, oldest first: what its branch held over time.
func (r *Repo) Mainline(ctx context.Context, hash string) ([]Commit, error) {
	history, err := r.history(ctx, hash)
	if err != nil {
		return nil, err
	}
	return history.log(ctx, "--first-parent", hash)
}

func (s store) log(ctx context.Context, args ...string) ([]Commit, error) {
	out, err := s.command().run(ctx, slices.Concat([]string{"rev-list", "--reverse", "--format=%P%x00%ct%x00%s"}, args, []string{"--"})...)
	if err != nil {
		return nil, err
	}
	var commits []Commit
	for pair := range slices.Chunk(lines(out), 2) {
		fields := strings.SplitN(pair[len(pair)-1], "\x00", 3)
		if len(fields) != 3 {
			return nil, fmt.Errorf("git rev-list printed %q", pair)
		}
		seconds, _ := strconv.ParseInt(fields[1], 10, 64)
		commits = append(commits, Commit{strings.TrimPrefix(pair[0], "commit "), strings.Fields(fields[0]), time.Unix(seconds, 0), fields[2]})
	}
	return commits, nil
}

// Touching returns the hashes of the span's commits that change something in paths.
func (s *Span) Touching(ctx context.Context, paths []string) ([]string, error) {
	out, err := s.store.command().run(ctx, slices.Concat([]string{"rev-list"}, s.limits, []string{"--"}, paths)...)
	return lines(out), err
}

// maxBlobs bounds the file contents that are fetched at once.
const maxBlobs = 30000

// Changes calls each with every file name, and every line added or removed, in the span's commits within paths.
func (s *Span) Changes(ctx context.Context, paths []string, each func(hash, line string)) error {
	log := slices.Concat([]string{"log", "--no-renames", "--no-ext-diff", "--no-textconv", "--format=commit %H"}, s.limits)
	if err := s.prefetch(ctx, slices.Concat(log, []string{"--raw", "--no-abbrev", "--"}, paths)); err != nil {
		return err
	}
	reader, writer := io.Pipe()
	defer func() { _ = reader.Close() }()
	go func() {
		c := s.store.command()
		c.stdout = writer
		_, err := c.run(ctx, slices.Concat(log, []string{"--patch", "--unified=0", "--"}, paths)...)
		_ = writer.CloseWithError(err)
	}()
	var hash string
	buffered := bufio.NewReader(reader)
	for whole := true; ; {
		line, more, err := buffered.ReadLine()
		if err == io.EOF {
			return nil
		} else if err != nil {
			return err
		}
		if next, ok := strings.CutPrefix(string(line), "commit "); whole && ok {
			hash = next
		} else if whole && len(line) > 0 && (line[0] == '+' || line[0] == '-') {
			each(hash, string(line[1:]))
		}
		whole = !more
	}
}

// prefetch gets in one request the contents that a log's diffs would ask for commit by commit.
func (s *Span) prefetch(ctx context.Context, rawLog []string) error {
	out, err := s.store.command().run(ctx, rawLog...)
	if err != nil {
		return err
	}
	var blobs []string
	for _, line := range lines(out) {
		// :old-mode new-mode old-blob new-blob status
		if fields := strings.Fields(strings.TrimPrefix(line, ":")); line[0] == ':' && len(fields) > 4 {
			for i := range 2 {
				if strings.HasPrefix(fields[i], "100") {
					blobs = append(blobs, fields[i+2])
				}
			}
		}
	}
	slices.Sort(blobs)
	return s.fetchBlobs(ctx, slices.Compact(blobs))
}

// fetchBlobs gets file contents in one request.
func (s *Span) fetchBlobs(ctx context.Context, blobs []string) error {
	if len(blobs) > maxBlobs {
		return fmt.Errorf("the commits change more than %d versions of files", maxBlobs)
	}
	if len(blobs) == 0 || isLocal(s.store.url) {
		return nil
	}
	return s.repo.locked(ctx, func() error {
		c := s.store.command("GIT_NO_LAZY_FETCH=1")
		c.stdin = strings.Join(blobs, "\n") + "\n"
		_, err := c.run(ctx, "-c", "fetch.negotiationAlgorithm=noop", "fetch", "--quiet", "--no-tags", "--no-write-fetch-head",
			"--no-recurse-submodules", "--filter=blob:none", "--stdin", "origin")
		return err
	})
}

// Patch returns a commit's diff against its first parent, with no context, or "" if it changes more than
// maxFiles files.
func (s *Span) Patch(ctx context.Context, c Commit, maxFiles int) (string, error) {
	if len(c.Parents) == 0 {
		return "", nil
	}
	names, err := s.store.command().run(ctx, "diff-tree", "-r", "--name-only", c.Parents[0], c.Hash)
	if err != nil || len(lines(names)) > maxFiles {
		return "", err
	}
	return s.store.command().run(ctx, "diff-tree", "--patch", "--unified=0", "--no-prefix", c.Parents[0], c.Hash)
}

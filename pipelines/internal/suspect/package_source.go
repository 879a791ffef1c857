package suspect

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"faultline/internal/conclude"
	"faultline/internal/matrix"
	"faultline/internal/record"
	"faultline/pipelines/internal/git"
	"faultline/pipelines/internal/releases"
)

const (
	// maxUntested is how many commits are named as likely, where none can be built.
	maxUntested = 3
	// sourceTimeout bounds the look at a repository that is only for the report.
	sourceTimeout = 3 * time.Minute
)

// packageSource is the commits of a package that probes may build.
type packageSource struct {
	url, install string
	leadsTo      string // the release that they count as
	step         string // that installs the package
	commits      map[string]bool
}

func (s *packageSource) hasCommit(value string) bool { return s != nil && s.commits[value] }

// hold turns a hold of the release that the commits lead to into one of a commit.
func (s *packageSource) hold(release record.Hold, commit string) record.Hold {
	release.Step = s.step
	release.Commit = &record.Commit{URL: s.url, Hash: commit, Install: s.install}
	return release
}

// upstream returns what the matrix file says of a package's source, which may be nothing.
func (c *Case) upstream(name string) matrix.Upstream {
	return *cmp.Or(c.Runner.File.Upstream(name), &matrix.Upstream{})
}

func (r *packageReleases) upstream() matrix.Upstream { return r.family.c.upstream(r.name) }

// Refines is true if a commit can be built: by the user's script, or by pip.
func (r *packageReleases) Refines(record.Culprit) bool {
	return r.family.c.ToCommits && (r.upstream().Install != "" || r.ecosystem() == record.PyPI)
}

func (r *packageReleases) Refine(ctx context.Context, m conclude.Move) ([]Suspect, error) {
	found, url, err := r.commitsIn(ctx, &m)
	if err != nil {
		return nil, err
	}
	source := &packageSource{url: url, install: r.upstream().Install, leadsTo: m.FirstBad, step: r.seen.Step, commits: map[string]bool{}}
	if m.Fix {
		source.leadsTo = m.LastGood
	}
	for _, hash := range found.values {
		source.commits[hash] = true
	}
	r.family.source = source
	return []Suspect{found}, nil
}

// errNoRepository says that nothing names a package's repository.
var errNoRepository = errors.New("its metadata names no repository; `upstreams` can")

// commitsIn fetches and ranks the commits between the two sides of a change. It gives the change its links as soon as
// they are known.
func (r *packageReleases) commitsIn(ctx context.Context, m *conclude.Move) (found *commits, url string, err error) {
	declared := *cmp.Or(r.upstream().Git, &matrix.Git{})
	good, bad, err := r.origins(ctx, m)
	url = cmp.Or(declared.URL, bad.URL, good.URL)
	if url == "" {
		return nil, "", cmp.Or(err, errNoRepository)
	}
	repo := r.family.c.Runner.Machine().Work.Remote(url)
	m.Repository = repo.URL()
	m.Compare = compareLink(repo.URL(), presumed(declared.Tag, m.LastGood, good), presumed(declared.Tag, m.FirstBad, bad), m.Fix)
	tags, err := repo.Tags(ctx)
	if err != nil {
		return nil, url, err
	}
	from, err := r.revision(tags, declared.Tag, m.LastGood, good.Revision)
	if err != nil {
		return nil, url, err
	}
	to, err := r.revision(tags, declared.Tag, m.FirstBad, bad.Revision)
	if err != nil {
		return nil, url, err
	}
	m.Compare = compareLink(repo.URL(), from, to, m.Fix)
	if from, err = repo.Resolve(ctx, from); err != nil {
		return nil, url, err
	}
	if to, err = repo.Resolve(ctx, to); err != nil {
		return nil, url, err
	}
	if found, err = (repository{repo, declared.Paths, repo.URL()}).commitsBetween(ctx, r, *m, from, to); err != nil {
		return nil, url, err
	}
	found.rank(ctx, r.family.c.clues(ctx))
	return found, url, nil
}

// origins asks the registry where the two sides of a change were made from.
func (r *packageReleases) origins(ctx context.Context, m *conclude.Move) (good, bad releases.Origin, err error) {
	q, err := r.query(ctx)
	if err != nil {
		return good, bad, err
	}
	good, goodErr := releases.OriginOf(ctx, r.ecosystem(), q, m.LastGood)
	bad, badErr := releases.OriginOf(ctx, r.ecosystem(), q, m.FirstBad)
	return good, bad, cmp.Or(badErr, goodErr)
}

// revision returns the commit or the tag of a release. A commit in its metadata is surer than any tag.
func (r *packageReleases) revision(tags []string, format matrix.TagFormat, release, inMetadata string) (string, error) {
	if record.IsHash(inMetadata) || format == "" && slices.Contains(tags, inMetadata) {
		return inMetadata, nil
	}
	release, _, _ = strings.Cut(release, "=") // a conda build
	if tag, found := format.Find(tags, release); found {
		return tag, nil
	}
	// Many projects put a name in front, as in netty-4.1.94.Final or rel/v2.0. One of several in a repository puts its own.
	_, own := record.SplitName(r.name)
	own = own[strings.LastIndex(own, ":")+1:]
	ending := regexp.MustCompile(`[-_/@]v?` + regexp.QuoteMeta(release) + `$`)
	candidates := slices.DeleteFunc(slices.Clone(tags), func(tag string) bool { return !ending.MatchString(tag) })
	if len(candidates) > 1 {
		candidates = slices.DeleteFunc(candidates, func(tag string) bool { return ending.ReplaceAllString(tag, "") != own })
	}
	if len(candidates) != 1 || format != "" {
		return "", fmt.Errorf("its repository has no tag for %s", release)
	}
	return candidates[0], nil
}

// presumed returns a release's revision as far as it is known without its repository, or "".
func presumed(format matrix.TagFormat, release string, origin releases.Origin) string {
	if format == "" || record.IsHash(origin.Revision) {
		return origin.Revision
	}
	release, _, _ = strings.Cut(release, "=")
	return format.Tag(release)
}

// WithSource returns a package's change with its repository, and with the likeliest commits if none was found by probes.
func (b Blame) WithSource(ctx context.Context) Blame {
	r, isRelease := b.Suspect.(*packageReleases)
	if !isRelease || b.FirstBad == anyVersion || !b.Exact {
		return b
	}
	ctx, cancel := context.WithTimeout(ctx, sourceTimeout)
	defer cancel()
	found, _, err := r.commitsIn(ctx, &b.Move)
	if err == nil {
		b.Untested = found.likeliest(maxUntested)
	} else if b.GaveUp == "" && !errors.Is(err, errNoRepository) {
		b.Notes = append(b.Notes, fmt.Sprintf("the commits of %s could not be listed: %s", b.Axis, git.Redact(err.Error())))
	}
	return b
}

// likeliest returns the commits whose diffs have most in common with the failure, or all if there are no more than that.
func (c *commits) likeliest(n int) (likely []record.UntestedCommit) {
	score := func(node int) float64 {
		if node < len(c.graph.Scores) {
			return c.graph.Scores[node]
		}
		return 0
	}
	var nodes []int
	for node := 1; node < len(c.nodes); node++ {
		if !c.outside(node) && !c.graph.Dormant[node] {
			nodes = append(nodes, node)
		}
	}
	if len(nodes) > n {
		nodes = slices.DeleteFunc(nodes, func(node int) bool { return score(node) == 0 })
	}
	slices.SortStableFunc(nodes, func(a, b int) int { return cmp.Compare(score(b), score(a)) })
	for _, node := range nodes[:min(n, len(nodes))] {
		commit := c.nodes[node]
		url, _ := links(c.site, commit.Hash, commit.Subject)
		likely = append(likely, record.UntestedCommit{Commit: commit.Hash, Subject: commit.Subject, URL: url})
	}
	return likely
}

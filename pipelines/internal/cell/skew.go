package cell

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"faultline/internal/memo"
	"faultline/internal/pins"
	"faultline/internal/record"
	"faultline/internal/skew"
	"faultline/pipelines/internal/git"
	"faultline/pipelines/internal/resolved"
)

// How long it may take to name a failed cell's skew: in all, for one commit's pins or one tag, and for one history.
const (
	skewTimeout    = 3 * time.Minute
	pinsTimeout    = 20 * time.Second
	historyTimeout = 90 * time.Second
)

// nameSkew adds to a failed cell's findings where its parts were built on different commits of one dependency.
// What it cannot read changes no verdict.
func (t *Trial) nameSkew(ctx context.Context, result *record.Cell) {
	if result.Status != record.Failed || result.Env == nil || t.parts == nil {
		return
	}
	m := t.machine
	program := *t.parts
	program.Project = pins.ParseAddress(git.Locate(m.Work.Dir, "."))
	program.Sources = []pins.Address{pins.ParseAddress(m.Work.Site(ctx))}
	for _, b := range t.cell.Values {
		if b.Value.IsCommit() {
			url := git.Locate(m.Work.Dir, b.Axis.Git.URL)
			program.Fetched = append(program.Fetched, record.Package{Name: record.RepositoryName(url), Version: b.Value.Name, From: []string{url}})
		}
	}
	for _, p := range result.Env.Resolved {
		if record.IsRepository(p.Name) {
			program.Fetched = append(program.Fetched, p)
		}
		for _, from := range p.From {
			if address := pins.ParseAddress(from); !slices.Contains(program.Sources, address) {
				program.Sources = append(program.Sources, address)
			}
		}
	}
	slices.SortStableFunc(program.Fetched, func(a, b record.Package) int { return resolved.CompareSteps(a.Step, b.Step) })

	limited, cancel := context.WithTimeout(ctx, skewTimeout)
	defer cancel()
	found, problems := skew.Find(limited, pinReader{m.Work.Client, &m.pinsRead}, program)
	if len(problems) > 0 && ctx.Err() == nil {
		m.Note("%s: not all pins of its jars and libraries were followed: %v", t.cell.Example.Name, problems[0])
	}
	// What the inspection saw is now known in full.
	others := slices.DeleteFunc(result.Findings, func(old record.Finding) bool {
		return slices.ContainsFunc(found, func(f record.Finding) bool { return skew.SameCommits(old, f) })
	})
	result.Findings = slices.Concat(others, found)
}

// pinCache has what one run has learned of repositories, failures included.
type pinCache struct {
	answers memo.Map[string, answer]
	// A host that has timed out and never answered is not asked again.
	answered, timedOut sync.Map
}

type answer struct {
	value any
	err   error
}

// pinReader is a skew.Repositories that asks each question once in a run.
type pinReader struct {
	git   git.Client
	cache *pinCache
}

func (r pinReader) Pins(ctx context.Context, at pins.Address, commit string) ([]pins.Pin, error) {
	return ask(ctx, r, at, "pins "+commit, pinsTimeout, func(ctx context.Context, repo *git.Repo) ([]pins.Pin, error) {
		tree, err := repo.PinFiles(ctx, commit)
		return pins.Read(tree), err
	})
}

func (r pinReader) Tag(ctx context.Context, at pins.Address, tag string) (string, error) {
	return ask(ctx, r, at, "tag "+tag, pinsTimeout, func(ctx context.Context, repo *git.Repo) (string, error) {
		return repo.Tag(ctx, tag)
	})
}

func (r pinReader) Between(ctx context.Context, at pins.Address, a, b string) (int, error) {
	return ask(ctx, r, at, "between "+a+" "+b, historyTimeout, func(ctx context.Context, repo *git.Repo) (int, error) {
		commits, err := repo.Apart(ctx, a, b)
		return len(commits), err
	})
}

func ask[T any](ctx context.Context, r pinReader, at pins.Address, question string, timeout time.Duration,
	read func(context.Context, *git.Repo) (T, error),
) (T, error) {
	a, err := r.cache.answers.Do(at.String()+" "+question, func() (answer, error) {
		_, answered := r.cache.answered.Load(at.Host)
		_, timedOut := r.cache.timedOut.Load(at.Host)
		if timedOut && !answered && !at.IsLocal() {
			return answer{err: fmt.Errorf("%s does not answer", at.Host)}, nil
		}
		limited, cancel := context.WithTimeout(ctx, timeout)
		defer cancel()
		value, err := read(limited, r.git.Open(at.String()))
		switch {
		case err == nil:
			r.cache.answered.Store(at.Host, true)
		case ctx.Err() != nil:
			return answer{}, fmt.Errorf("it took more than %v", skewTimeout) // another cell may have more time
		case limited.Err() != nil:
			r.cache.timedOut.Store(at.Host, true)
			err = fmt.Errorf("%s gave no answer in %v", at, timeout)
		}
		return answer{value, err}, nil
	})
	value, _ := a.value.(T)
	return value, errors.Join(err, a.err)
}

package skew

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"

	"golang.org/x/sync/errgroup"

	"faultline/internal/pins"
	"faultline/internal/record"
)

// Repositories reads git repositories. It is safe for concurrent use.
type Repositories interface {
	// Pins returns those of a commit, whose hash may be abbreviated.
	Pins(ctx context.Context, at pins.Address, commit string) ([]pins.Pin, error)
	// Tag returns a tag's commit, or "" if there is no such tag.
	Tag(ctx context.Context, at pins.Address, tag string) (string, error)
	// Between counts the commits that only one of two has. It fails unless both are in one history.
	Between(ctx context.Context, at pins.Address, a, b string) (int, error)
}

// maxCommits is how many commits' pins are read for one cell.
const maxCommits = 64

// reader follows pins for one cell.
type reader struct {
	repositories Repositories
	access       access
	known        []pins.Address // of the repositories that the cell fetched

	mu       sync.Mutex
	read     map[string]bool // the commits whose pins were asked for
	problems []error
}

func newReader(repositories Repositories, program Program) *reader {
	r := &reader{repositories: repositories, read: map[string]bool{}}
	for _, p := range program.Fetched {
		r.known = append(r.known, pins.ParseAddress(p.Repository()))
	}
	r.access = slices.Concat(r.known, program.Sources, []pins.Address{program.Project})
	return r
}

// node is a use with what its commit pins.
type node struct {
	use
	at   pins.Address // where it was read
	pins []pins.Pin
}

// names is a set of what repositories are called.
type names map[string]bool

func (n names) add(uses []use) {
	for _, u := range uses {
		for _, name := range u.Names() {
			n[name] = true
		}
	}
}

func (n names) has(p pins.Pin) bool {
	return slices.ContainsFunc(p.Names(), func(name string) bool { return n[name] })
}

// follow returns a part's own uses and what they pin, a level at a time, until enough is known. A name is decided by
// the first level that has it. So the pin nearest the artifact wins, and a cycle ends.
func (r *reader) follow(ctx context.Context, own []use, isEnough func(decided names) bool) []use {
	decided := names{}
	decided.add(own)
	last := r.resolve(ctx, own)
	uses := slices.Clone(last)
	var later []node
	for depth := 1; depth < record.MaxChain && !isEnough(decided); depth++ {
		level := append(r.open(ctx, last), later...)
		later = nil
		if depth == 1 {
			level, later = splitPinned(level)
		}
		pinned := pinnedBy(level, decided)
		decided.add(pinned)
		last = r.resolve(ctx, pinned)
		uses = append(uses, last...)
	}
	return uses
}

// splitPinned takes out the nodes that are a level further from the artifact than they seem. A jar names the
// libraries that were merged into it beside its own source, which pins them.
func splitPinned(nodes []node) (near, far []node) {
	for _, n := range nodes {
		isThis := func(p pins.Pin) bool { return p.Address.Known() && p.Address.Key() == n.Address.Key() }
		isPinned := slices.ContainsFunc(nodes, func(other node) bool {
			return other.Revision != n.Revision && slices.ContainsFunc(other.pins, isThis)
		})
		if isPinned || n.origin.Pinned {
			far = append(far, n)
		} else {
			near = append(near, n)
		}
	}
	return near, far
}

// pinnedBy returns the undecided dependencies of a level.
func pinnedBy(level []node, decided names) []use {
	var all []pins.Pin
	parents := map[pins.Pin]node{}
	for _, n := range level {
		for _, p := range n.pins {
			if !decided.has(p) {
				all = append(all, p)
				parents[p] = n
			}
		}
	}
	var uses []use
	for _, p := range pins.Decide(all) {
		parent := parents[p]
		via := append(slices.Clone(parent.via), parent.label()+":"+p.File)
		uses = append(uses, use{Pin: p, part: parent.part, path: parent.path, namedBy: parent.at, via: via})
	}
	return uses
}

// label names a use's commit in a chain.
func (u use) label() string {
	name := u.Name
	if u.Address.Known() {
		name = u.Address.Name()
	}
	return fmt.Sprintf("%s@%.8s", name, u.Revision)
}

// resolve puts commits in the place of tags. It drops branches, since nothing says where one stood when the part
// was built.
func (r *reader) resolve(ctx context.Context, uses []use) []use {
	uses = slices.Clone(uses)
	each(uses, func(u *use) {
		if u.Revision == "" || u.hasCommit() || u.isForTests() {
			return
		}
		tag := u.Revision
		r.try(*u, func(at pins.Address) (err error) {
			u.Revision, err = r.repositories.Tag(ctx, at, tag)
			return err
		})
	})
	return slices.DeleteFunc(uses, func(u use) bool { return !u.hasCommit() })
}

// open reads the pins of some uses.
func (r *reader) open(ctx context.Context, uses []use) []node {
	var nodes []node
	for _, u := range uses {
		if u.isForTests() || !u.Address.Known() && len(r.addresses(u)) == 0 {
			continue
		}
		if !r.read[u.Revision] && len(r.read) == maxCommits {
			r.report(fmt.Errorf("only the pins of %d commits are read for one cell", maxCommits))
			continue
		}
		r.read[u.Revision] = true
		nodes = append(nodes, node{use: u})
	}
	each(nodes, func(n *node) {
		r.try(n.use, func(at pins.Address) (err error) {
			n.at = at
			n.pins, err = r.repositories.Pins(ctx, at, n.Revision)
			return err
		})
	})
	return nodes
}

// measure looks for a history with both of a pair's commits. The second use is likelier to be what the cell fetched.
func (r *reader) measure(ctx context.Context, p *pair) {
	for _, at := range slices.Concat(r.addresses(p.uses[1]), r.addresses(p.uses[0])) {
		if n, err := r.repositories.Between(ctx, at, p.uses[0].Revision, p.uses[1].Revision); err == nil {
			p.history = at
			p.between = n
			return
		}
	}
}

// try calls read with one address of a use after the other, until it succeeds.
func (r *reader) try(u use, read func(pins.Address) error) {
	err := fmt.Errorf("%s is not read, since the project takes nothing from there", u.Address)
	for _, at := range r.addresses(u) {
		if err = read(at); err == nil {
			return
		}
	}
	if u.Address.Known() { // the others were guesses
		r.report(err)
	}
}

// addresses returns where a use's repository may be read. The cell's own spelling comes first, since it has worked.
func (r *reader) addresses(u use) []pins.Address {
	var all []pins.Address
	for _, known := range r.known {
		isSame := known.Key() == u.Address.Key()
		if !u.Address.Known() {
			isSame = strings.EqualFold(known.Name(), u.Name)
		}
		if isSame && known.Known() {
			all = append(all, known)
		}
	}
	switch {
	case u.Address.Known() && len(all) > 0:
	case u.Address.Known():
		all = append(all, u.Address)
		if u.Address.Scheme == "ssh" { // a public repository needs no key over HTTPS
			all = append(all, pins.ParseAddress("https://"+u.Address.Hostname()+u.Address.Path))
		}
	case u.origin == nil:
		all = append(all, u.namedBy.Sibling(u.Name))
	}
	return slices.DeleteFunc(slices.Compact(all), func(at pins.Address) bool { return !r.access.allows(at, u.namedBy) })
}

func (r *reader) report(err error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.problems = append(r.problems, err)
}

// each calls do for all items, a few at a time.
func each[T any](items []T, do func(*T)) {
	const atOnce = 4
	var group errgroup.Group
	group.SetLimit(atOnce)
	for i := range items {
		group.Go(func() error {
			do(&items[i])
			return nil
		})
	}
	_ = group.Wait() // no call returns an error
}

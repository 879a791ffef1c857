package cell

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strconv"
	"sync"

	"faultline/internal/matrix"
	"faultline/internal/record"
	"faultline/pipelines/internal/git"
	"faultline/pipelines/internal/resolved"
	"faultline/pipelines/internal/tree"
)

// A cell gets plain files, so no step can see or hold the submodules among them. That is done here, for the project,
// for an axis's commit and for a package's commit. A held submodule is checked out by itself, and laid over its
// parent's files:
//
//	project/           the work tree
//	project/lib/       held: that commit's files, and those of the submodules that it names
//	project/lib/zlib/  held too: laid over these in turn

// submodule is one among a cell's files.
type submodule struct {
	git.Submodule // its Path is absolute

	via    string // the name of the submodule that has it
	heldBy string // the name of the hold that chose its commit, or that of a submodule around it
}

func (s submodule) name() string { return record.RepositoryName(s.URL()) }

func (s submodule) asPackage(step string) record.Package {
	return record.Package{Name: s.name(), Version: s.Commit, Step: step, Via: s.via, From: []string{s.URL()}}
}

func (s submodule) whyMissing() error {
	return fmt.Errorf("the submodule %s could not be fetched at %.12s: %w", s.name(), s.Commit, s.Missing)
}

// layout is a checkout's submodules under a trial's holds.
type layout struct {
	submodules []submodule // each before those inside it
	overlays   []tree.Set  // the files of those that are held, in that order
}

// layOut holds the submodules of a checkout that lies at dir. It passes over those that the cell gets no file of.
func (t *Trial) layOut(ctx context.Context, dir string, modules []git.Submodule, reaches func(folder string) bool) (layout, error) {
	var l layout
	// Preferences are for what floats, and a submodule never does.
	err := t.addTo(ctx, &l, submodule{Submodule: git.Submodule{Path: dir, Inner: modules}}, "", t.forcedHolds(), reaches)
	return l, err
}

// addTo adds the submodules inside a parent, which has the name via.
func (t *Trial) addTo(ctx context.Context, l *layout, parent submodule, via string, holds []record.Hold, reaches func(string) bool) error {
	for _, inner := range parent.Inner {
		s := submodule{Submodule: inner, via: via, heldBy: parent.heldBy}
		s.Path = filepath.Join(parent.Path, inner.Path)
		isCheckedOut := s.Commit != ""
		if !isCheckedOut || !reaches(s.Path) {
			continue
		}
		left := holds
		if h, isHeld := record.HoldFor(holds, s.asPackage("")); isHeld && !h.Stays() {
			files, err := t.hold(ctx, &s, h)
			if err != nil {
				return err
			}
			l.overlays = append(l.overlays, tree.Set{Root: files, To: s.Path})
			// A repository that has itself as a submodule would be laid over itself without end.
			left = slices.DeleteFunc(slices.Clone(holds), func(other record.Hold) bool { return other.Name == h.Name })
		}
		l.submodules = append(l.submodules, s)
		if err := t.addTo(ctx, l, s, s.name(), left, reaches); err != nil {
			return err
		}
	}
	return nil
}

// hold moves a submodule to a hold's commit, and returns the folder that has its files.
func (t *Trial) hold(ctx context.Context, s *submodule, h record.Hold) (string, error) {
	m := t.machine
	// All cells of a run get the same commit of a branch.
	commit, err := m.revisions.Do(s.URL()+" "+h.Version, func() (string, error) { return m.Work.ResolveIn(ctx, s.Submodule, h.Version) })
	var files git.Tree
	if err == nil {
		files, err = m.Work.SubmoduleTree(ctx, s.Submodule, commit)
	}
	if err != nil {
		err = fmt.Errorf("%s cannot be held at %s: %w", h.Name, h.Version, err)
		if git.IsRefusal(err) {
			return "", t.lackFiles(err, h.Name)
		}
		return "", err
	}
	s.Commit = commit
	s.Inner = files.Submodules
	s.Missing = nil
	s.heldBy = h.Name
	return files.Dir, nil
}

// lacking is why a cell could not be given its files.
type lacking struct {
	reason string
	names  []string // of the holds that are to blame
}

// lackFiles ends an attempt whose files cannot be had. That is no evidence for a bisect, and an error in a run.
func (t *Trial) lackFiles(why error, names ...string) error {
	end := t.machine.fault(permanent{why})
	t.lacks = &lacking{reason: end.reason, names: names}
	if t.isProbe {
		return &ending{status: record.Skipped, reason: end.reason}
	}
	end.failures[0].Hint = "Check that the submodule's repository has this commit, and that git can fetch from it here."
	return end
}

// checkMissing ends the attempt if a submodule is empty that the cell is known to have otherwise. Without it, a script
// may pass or fail for that reason alone. Any other may well be private, and of no use to the build.
func (t *Trial) checkMissing(l layout, known func() []git.Submodule) error {
	for _, s := range l.submodules {
		if s.Missing == nil {
			continue
		}
		isSame := func(other git.Submodule) bool {
			return other.Missing == nil && (other.Path == s.Path || record.RepositoryName(other.URL()) == s.name())
		}
		switch {
		case !slices.ContainsFunc(known(), isSame):
			t.warn("%v; its folder is empty", s.whyMissing())
		case s.heldBy == "":
			return t.lackFiles(s.whyMissing())
		case git.IsRefusal(s.Missing):
			return t.lackFiles(s.whyMissing(), s.heldBy)
		default:
			return s.whyMissing()
		}
	}
	return nil
}

// heldNames returns the names of the holds that have moved a submodule.
func (l layout) heldNames() (names []string) {
	for _, s := range l.submodules {
		if s.heldBy != "" && !slices.Contains(names, s.heldBy) {
			names = append(names, s.heldBy)
		}
	}
	return names
}

// key is the same for two layouts of one checkout that have the same files. It is "" if none is held or missing.
func (l layout) key() (key string) {
	for _, s := range l.submodules {
		if s.Missing != nil {
			key += fmt.Sprintf("%q missing\n", s.Path)
		} else if s.heldBy != "" {
			key += fmt.Sprintf("%q %s\n", s.Path, s.Commit)
		}
	}
	return key
}

// holdSource gives the trial the example's files with its holds, and notes the submodules among them.
func (t *Trial) holdSource(ctx context.Context) error {
	unheld := t.source
	if len(unheld.project.Submodules) == 0 {
		return nil
	}
	if err := t.chooseHolds(); err != nil {
		return err
	}
	top := unheld.project.Dir
	l, err := t.layOut(ctx, top, unheld.project.Submodules, unheld.all.Reaches)
	if err != nil {
		return err
	}
	if err := t.checkMissing(l, func() []git.Submodule { return git.Flatten(top, t.machine.Work.Submodules(ctx)) }); err != nil {
		return err
	}
	if len(l.overlays) > 0 {
		held, err := t.machine.heldSource(ctx, unheld, l)
		if errors.Is(err, errNotInHeld) {
			return t.lackFiles(err, l.heldNames()...)
		} else if err != nil {
			return err
		}
		t.source = held
		t.ownLimits = nil // they were read from the other files
	}
	return t.noteSource(l)
}

// noteSource notes the example's submodules before any step runs, since its image may be built from them too.
func (t *Trial) noteSource(l layout) error {
	steps := append(slices.Clip(t.spec.Setup), t.spec.Build)
	for _, s := range l.submodules {
		names := t.source.all.From(s.Path)
		for i, step := range steps {
			given, err := t.source.portion(steps[:i], step)
			if err != nil {
				return err
			}
			if slices.ContainsFunc(names, given.Has) {
				t.submodules = append(t.submodules, s.asPackage(t.stepAfter(steps[:i])))
				break
			}
		}
	}
	return nil
}

// stepAfter names the first step that follows some of the setup steps.
func (t *Trial) stepAfter(before []matrix.Step) string {
	if len(before) < len(t.spec.Setup) {
		return "setup " + strconv.Itoa(len(before)+1)
	}
	return t.installingStep(record.Hold{Step: string(record.StageBuild)})
}

// commitFiles are the files of an axis's or a package's commit, for a step.
type commitFiles struct {
	url, commit string
	to          string // where the step finds them
	step        string
	ends        []string // the commits that the repository has at the ends of a bisect, if they are known
}

// giveCommit returns a commit's files with the trial's holds, and notes the submodules among them. The key is that of
// their layout.
func (t *Trial) giveCommit(ctx context.Context, c commitFiles) (sets []*tree.Set, key string, err error) {
	files, err := t.machine.Work.RemoteTree(ctx, c.url, c.commit)
	if err != nil {
		return nil, "", err
	}
	l, err := t.layOut(ctx, c.to, files.Submodules, func(string) bool { return true })
	if err != nil {
		return nil, "", err
	}
	known := sync.OnceValue(func() []git.Submodule {
		modules := git.Flatten(c.to, files.Submodules)
		for _, commit := range c.ends {
			end, _ := t.machine.Work.RemoteTree(ctx, c.url, commit) // what cannot be had names none
			modules = append(modules, git.Flatten(c.to, end.Submodules)...)
		}
		return modules
	})
	if err := t.checkMissing(l, known); err != nil {
		return nil, "", err
	}
	for _, s := range l.submodules {
		if s.Missing == nil {
			t.submodules = append(t.submodules, s.asPackage(c.step))
		}
	}
	whole := tree.Set{Root: files.Dir, To: c.to}
	if len(l.overlays) == 0 {
		return []*tree.Set{&whole}, l.key(), nil
	}
	sets, err = tree.Stack(append([]tree.Set{whole}, l.overlays...))
	return sets, l.key(), err
}

// withSubmodules adds those that the trial has noted to what its steps have seen, in the same order.
func (t *Trial) withSubmodules(packages []record.Package) []record.Package {
	if len(t.submodules) == 0 {
		return packages
	}
	packages = append(packages, t.submodules...)
	compare := func(a, b record.Package) int {
		return cmp.Or(cmp.Compare(a.Name, b.Name), cmp.Compare(a.Version, b.Version),
			cmp.Compare(a.Asked, b.Asked), cmp.Compare(a.Repository(), b.Repository()))
	}
	slices.SortStableFunc(packages, func(a, b record.Package) int { return cmp.Or(compare(a, b), resolved.CompareSteps(a.Step, b.Step)) })
	return slices.CompactFunc(packages, func(a, b record.Package) bool { return compare(a, b) == 0 })
}

// noteExported takes the submodules from an exported build, whose files the cell gets in place of this machine's.
func (t *Trial) noteExported(built *record.Env) {
	t.submodules = slices.DeleteFunc(slices.Clone(built.Resolved), func(p record.Package) bool {
		return !record.IsRepository(p.Name) || p.Asked != ""
	})
}

package cell

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"

	"faultline/internal/matrix"
	"faultline/internal/record"
	"faultline/pipelines/internal/resolved"
)

// A trial's holds come from three places, of which the first to name a package decides:
//
//	Pins.Env.Held       --set, or a probe
//	the example's hold  the matrix file
//	Pins.Env.Resolved   an earlier run, as far as the checkout leaves the choice; these give way to a refusal too

const (
	// gentleRounds is how often only the packages that a refusal names are let go, before all of their kind are.
	gentleRounds = 2
	// refusalTail is how much of the end of a step's log is searched for a refusal.
	refusalTail = 256 << 10
)

func (t *Trial) chooseHolds() error {
	pin := cmp.Or(t.pins.Env, &record.Env{})
	t.env.Held = pin.Held
	holds := slices.Clone(pin.Held)
	holds = addUnnamed(holds, declaredHolds(t.spec))
	checkout := resolved.Checkout{Asked: t.asked}
	if pin.Indexes != "" {
		checkout.NewIndexes = pin.Indexes != t.indexes()
	}
	holds = addUnnamed(holds, resolved.Prefer(pin.Resolved, checkout))
	t.holds = slices.DeleteFunc(holds, func(h record.Hold) bool { return h.Version == "" || t.freed[h.Name] })
	// They may come from a result file, and go into the tools' own files.
	for _, h := range t.holds {
		_, err := record.ParsePackageName(h.Name)
		if err = cmp.Or(err, record.CheckPackageVersion(h.Name, h.Version)); err != nil {
			return permanentf("cannot hold a package: %v", err)
		}
	}
	return nil
}

func declaredHolds(spec *matrix.Spec) (holds []record.Hold) {
	for _, h := range spec.Holds {
		holds = append(holds, record.Hold{Name: h.Name, Version: h.Text, Mode: record.Require})
	}
	return holds
}

// addUnnamed adds those of more whose package has no hold yet.
func addUnnamed(holds, more []record.Hold) []record.Hold {
	named := map[string]bool{}
	for _, h := range holds {
		named[h.Name] = true
	}
	return append(holds, slices.DeleteFunc(more, func(h record.Hold) bool { return named[h.Name] })...)
}

// holdsFor leaves out what only later steps install, so that a step before them is still found in the cache.
func (t *Trial) holdsFor(step string) []record.Hold {
	isSetup := resolved.CompareSteps(step, string(record.StageBuild)) < 0
	first := map[string]bool{}
	for _, h := range t.holds {
		first[h.Name] = first[h.Name] || resolved.CompareSteps(h.Step, step) <= 0
	}
	holds := slices.DeleteFunc(slices.Clone(t.holds), func(h record.Hold) bool { return isSetup && !first[h.Name] })
	return withoutOtherSteps(holds, step)
}

// withoutOtherSteps leaves one preference for a branch that two steps cloned at different commits: the step's own.
func withoutOtherSteps(holds []record.Hold, step string) []record.Hold {
	return slices.DeleteFunc(slices.Clone(holds), func(h record.Hold) bool {
		if !isPreference(h) || !record.IsRepository(h.Name) || h.Step == step {
			return false
		}
		return slices.ContainsFunc(holds, func(own record.Hold) bool { return own.Step == step && isSameBranch(own, h) })
	})
}

func isSameBranch(a, b record.Hold) bool {
	return a.Name == b.Name && a.Asked == b.Asked && a.From == b.From
}

// stillHeld returns those of an earlier toolchain's packages, as name=version=build, that the checkout leaves as they were.
func (t *Trial) stillHeld(packages []string) []string {
	if t.pins.Env.Resolved == nil { // the first release's record says no more
		return packages
	}
	return slices.DeleteFunc(slices.Clone(packages), func(entry string) bool {
		name, version, _ := strings.Cut(entry, "=")
		return !slices.ContainsFunc(t.holds, func(h record.Hold) bool { return h.Name == record.Conda.Name(name) && h.Allows(version) })
	})
}

// refusedHolds returns the packages that the last attempt was refused. One that it got is named for another's sake, as is
// a plugin that cannot find what it needs.
func (t *Trial) refusedHolds(ran *record.Env) []string {
	got := record.ByName(ran.Resolved)
	return t.refusal.Names(slices.DeleteFunc(slices.Clone(t.env.Held), func(h record.Hold) bool {
		if record.IsRepository(h.Name) { // its refusal names no other
			return false
		}
		return slices.ContainsFunc(got[h.Name], func(p record.Package) bool { return p.Step != record.ImageStep && h.Allows(p.Version) })
	}))
}

func isPreference(h record.Hold) bool { return h.Mode == record.Prefer }

func (t *Trial) forcedHolds() []record.Hold {
	return slices.DeleteFunc(slices.Clone(t.holds), isPreference)
}

// isProbedIn reports whether a step gets versions that only this probe asks for, and so is not worth caching.
func (t *Trial) isProbedIn(step string) bool {
	return t.isProbe && slices.ContainsFunc(t.env.Held, func(h record.Hold) bool { return resolved.CompareSteps(h.Step, step) <= 0 })
}

// findRefusal looks for a resolver's refusal in the step that has just failed.
func (t *Trial) findRefusal() *resolved.Refusal {
	if len(t.holds) == 0 {
		return nil
	}
	from := max(t.log.start, t.log.size-refusalTail)
	text, _ := io.ReadAll(io.NewSectionReader(t.log.file, from, t.log.size-from)) // what cannot be read shows none
	return resolved.FindRefusal(string(text), t.holds)
}

// loosen lets go of the preferences that may have spoilt an attempt, and reports whether there were any.
func (t *Trial) loosen(end *ending) bool {
	var names []string
	var why string
	switch {
	case t.refusal != nil:
		names = t.refusedPreferences(end)
		why = t.refusal.Line
	case t.pins.LastGreen && (end.status == record.Passed || end.status == record.Built):
		names = t.seen.MayHoldBack(t.holds, t.asked)
		why = "a package that the checkout has changed needs them"
	}
	if len(names) == 0 {
		return false
	}
	if t.freed == nil {
		t.freed = map[string]bool{}
	}
	for _, name := range names {
		t.freed[name] = true
	}
	t.loosened = append(t.loosened, fmt.Sprintf("%s could not be held as in the earlier run: %s", listSome(names), why))
	return true
}

func (t *Trial) refusedPreferences(end *ending) (names []string) {
	preferences := slices.DeleteFunc(slices.Clone(t.holds), func(h record.Hold) bool { return !isPreference(h) })
	named := t.refusal.Names(preferences)
	isUnresolved := len(end.failures) > 0 && end.failures[0].Kind == record.DependencyResolution
	switch {
	case len(named) > 0 && len(t.loosened) < gentleRounds:
		return named
	case len(named) == 0 && (!isUnresolved || len(t.refusal.Names(t.holds)) > 0):
		return nil
	}
	for _, h := range resolved.OfEcosystem(preferences, t.refusal.Ecosystem) {
		names = append(names, h.Name)
	}
	return names
}

func listSome(names []string) string {
	const shown = 5
	if len(names) <= shown {
		return strings.Join(names, ", ")
	}
	return fmt.Sprintf("%s and %d more", strings.Join(names[:shown], ", "), len(names)-shown)
}

// checkHolds keeps a cell of a run from passing for versions that it did not have.
func (t *Trial) checkHolds(result *record.Cell) {
	if result.Env == nil || result.Status == record.Skipped || result.Status == record.Error {
		return
	}
	got := record.ByName(result.Env.Resolved)
	for _, h := range t.forcedHolds() {
		if got[h.Name] == nil && result.Status == record.Passed {
			result.Warnings = append(result.Warnings, fmt.Sprintf("%s is held at %s, but no step was seen to install it", h.Name, h.Version))
		}
	}
	if _, why := missed(t.env.Held, result.Env); why != "" {
		t.machine.Abandon(result, permanentf("%s", why))
	} else if _, why := missed(t.holds, result.Env); why != "" {
		result.Warnings = append(result.Warnings, why)
	}
}

// missed returns the packages that a run had at other versions than it was held to, and says so of the first.
func missed(holds []record.Hold, ran *record.Env) (names []string, why string) {
	if len(holds) == 0 {
		return nil, ""
	}
	got := record.ByName(ran.Resolved)
	for _, h := range holds {
		versions := got[h.Name]
		if record.IsRepository(h.Name) {
			versions = missedCheckouts(h, holds, versions)
		}
		// A version that is only listed so that it stays may be in a part of the build that did not run.
		if h.Version == "" || h.Commit != nil || slices.Contains(h.Replaces, h.Version) || len(versions) == 0 {
			continue
		}
		if slices.ContainsFunc(versions, func(p record.Package) bool { return h.Allows(p.Version) }) {
			continue
		}
		names = append(names, h.Name)
		why = cmp.Or(why, fmt.Sprintf("%s could not be held at %s: the cell got %s", h.Name, h.Version, versions[len(versions)-1].Version))
	}
	return slices.Compact(names), why
}

// missedCheckouts returns the checkouts that a hold decides, and that have another commit. One of another branch or
// fork is not its business, and one that got the commit does not make up for one that did not.
func missedCheckouts(h record.Hold, holds []record.Hold, checkouts []record.Package) []record.Package {
	return slices.DeleteFunc(slices.Clone(checkouts), func(p record.Package) bool {
		deciding, isDecided := record.HoldFor(holds, p)
		if !isDecided || !isSameBranch(deciding, h) || deciding.Version != h.Version {
			return true
		}
		return slices.ContainsFunc(holds, func(other record.Hold) bool { return isSameBranch(other, h) && other.Allows(p.Version) })
	})
}

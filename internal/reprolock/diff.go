package reprolock

import (
	"maps"
	"slices"

	"faultline/internal/record"
)

// Diff lists how a cell that ran again differs from the lock. Its second result says what cannot be told.
func (l *Lock) Diff(now record.Cell) (changes []record.Change, unknown []string) {
	recorded := l.Cell()
	if recorded.Env == nil || now.Env == nil {
		return record.Diff(recorded, now), nil
	}
	listed := record.ByName(recorded.Env.Resolved)
	listsAll := l.Omitted == 0 && !l.Partial
	again := newLock(&now, func(p record.Package) bool {
		if canMove(p) {
			return listsAll || listed[p.Name] != nil
		}
		return p.Step != record.ImageStep && hasVersion(listed[p.Name], p.Version) // it was held then, and is fixed now
	})
	reduced := again.Cell()
	reduced.SetFailures(now.AllFailures()) // by which the packages are ranked

	changes = record.Diff(recorded, reduced)
	for i, c := range changes {
		if c.Kind == record.RecordChange { // the lock has only a hash of the output
			changes[i].From = "another output"
			changes[i].To = now.Env.Records[c.Name[len("record "):]]
		}
	}
	if l.Partial {
		if len(again.Hashed) > 0 {
			unknown = append(unknown, "the packages that the record does not list")
		}
		return changes, unknown
	}
	steps := slices.Concat(slices.Collect(maps.Keys(l.Hashed)), slices.Collect(maps.Keys(again.Hashed)))
	slices.Sort(steps)
	for _, step := range slices.Compact(steps) {
		if l.Hashed[step] == again.Hashed[step] {
			continue
		}
		changes = append(changes, record.Change{
			Name: "other packages of " + step,
			Kind: record.PackageChange,
			From: spellHash(l.Hashed[step]),
			To:   spellHash(again.Hashed[step]),
		})
		unknown = []string{"which of the other packages differ, since the command has only their hash; add --from and the run's result file"}
	}
	return changes, unknown
}

func hasVersion(packages []record.Package, version string) bool {
	return slices.ContainsFunc(packages, func(p record.Package) bool { return p.Version == version })
}

func spellHash(hash string) string {
	if hash == "" {
		return ""
	}
	return "hash " + hash
}

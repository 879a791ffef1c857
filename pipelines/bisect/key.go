package bisect

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"faultline/internal/record"
	"faultline/internal/state"
)

// maxOldKeys bounds how many of a cause's earlier signatures are looked up in the store.
const maxOldKeys = 200

// storeKey names a bisect by what it is of.
func storeKey(parts ...string) string {
	sum := sha256.Sum256([]byte(strings.Join(parts, "\x00")))
	return fmt.Sprintf("%x", sum[:12])
}

// keyOf names a cause's first bisect by its signature and the run in which it appeared, so that a cause that comes back
// is bisected anew. One that was bisected under an earlier scheme's signature keeps that key.
func keyOf(dir state.Dir, cause []record.Cell) string {
	since := sinceOf(cause)
	for _, signature := range aliasesOf(cause) {
		if stored, _ := dir.Bisect(storeKey(signature, since)); stored != nil && isOf(stored, cause) {
			return storeKey(signature, since)
		}
	}
	return storeKey(cause[0].Failure.CauseID(), since)
}

// laterKeyOf names the nth bisect after the first, which is for cells that those before it do not explain.
func laterKeyOf(cause []record.Cell, n int) string {
	return storeKey(cause[0].Failure.CauseID(), sinceOf(cause), strconv.Itoa(n))
}

func sinceOf(cause []record.Cell) string {
	var since string
	for _, c := range cause {
		if c.Past != nil && c.Past.Since != "" {
			since = min(cmp.Or(since, c.Past.Since), c.Past.Since)
		}
	}
	return cmp.Or(since, cause[0].Run)
}

func aliasesOf(cause []record.Cell) []string {
	var aliases []string
	for _, c := range cause {
		for _, f := range c.Failures {
			for _, alias := range f.Aliases {
				if len(aliases) < maxOldKeys && !slices.Contains(aliases, alias) {
					aliases = append(aliases, alias)
				}
			}
		}
	}
	return aliases
}

// isOf reports whether a bisect that was stored under an alias is this cause's. Scheme 1 gave all time-outs one
// signature, and so it did to tests with one name in two files.
func isOf(stored *state.Bisect, cause []record.Cell) bool {
	sought := stored.Result.Failure
	return sought != nil && slices.ContainsFunc(cause, func(c record.Cell) bool {
		isSought := func(f record.Failure) bool {
			sameStage := f.Stage == sought.Stage || sought.Stage == ""
			namesTest := sought.Kind == record.TestFailure && f.InTest && sought.Test != ""
			sameTest := !namesTest || strings.HasSuffix(record.TestID(f.Test), record.TestID(sought.Test))
			return sameStage && sameTest
		}
		return c.Example == stored.Result.Example && slices.ContainsFunc(c.Failures, isSought)
	})
}

// isBehind reports whether the first release bisected another failure of the cause's cells in its place.
func isBehind(dir state.Dir, cause []record.Cell) bool {
	for _, c := range cause {
		if slices.ContainsFunc(c.Failures, func(f record.Failure) bool { return f.Behind == "" }) {
			return false
		}
	}
	stored, _ := dir.Bisect(storeKey(cause[0].Failure.Behind, sinceOf(cause)))
	return stored != nil
}

// asCause returns a result that names the cause as it is known now, which its own failure may not.
func asCause(result record.Bisect, id string) record.Bisect {
	if result.Failure != nil && result.Failure.CauseID() != id {
		result.Failure = new(*result.Failure)
		result.Failure.Origin = id
	}
	return result
}

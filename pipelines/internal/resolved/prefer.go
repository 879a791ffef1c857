package resolved

import (
	"slices"
	"strings"

	"faultline/internal/record"
	"faultline/pipelines/internal/resolved/manager"
)

// Checkout is what a project's files say now.
type Checkout struct {
	Asked      func(record.Package) string // what the package's Asked would be
	NewIndexes bool                        // pip, uv or conda are told to look elsewhere
}

// Prefer returns the holds that keep what floats as an earlier run had it. It leaves free all that the checkout itself
// may move, since to hold that would test something else than the checkout:
//
//	numpy<2 became numpy<3         numpy is free
//	numpy became numpy>=1.20       numpy is held, unless the resolver then refuses
//	pandas==2.0 became ==2.2       pandas is free, and so is all that pandas 2.0 kept from being newer
func Prefer(earlier []record.Package, now Checkout) (holds []record.Hold) {
	free := map[string]bool{}
	capped := map[string][]string{}
	for _, p := range earlier {
		if p.Held || IsLimitedByText(p) && (now.NewIndexes || hasOtherLimits(p.Asked, now.Asked(p))) {
			free[p.Name] = true
		}
		for _, parent := range p.CappedBy {
			capped[parent] = append(capped[parent], p.Name)
		}
	}
	spread(free, capped)
	for _, p := range earlier {
		ecosystem, _ := record.SplitName(p.Name)
		isFixed := (ecosystem == record.Maven || ecosystem == record.Git) && p.Asked == ""
		if free[p.Name] || isFixed || p.Step == record.ImageStep {
			continue
		}
		hold := record.Hold{Name: p.Name, Version: p.Version, Mode: record.Prefer, Asked: p.Asked, Step: p.Step}
		if ecosystem == record.Git { // a pull request may take the same branch from a fork
			hold.From = p.Repository()
		}
		holds = append(holds, hold)
	}
	return holds
}

// hasOtherLimits reports whether a limit has been lifted, or a new one names the version.
func hasOtherLimits(before, now string) bool {
	old := strings.Split(before, ",")
	present := strings.Split(now, ",")
	isLifted := func(clause string) bool { return clause != "" && !slices.Contains(present, clause) }
	isNewPin := func(clause string) bool { return strings.HasPrefix(clause, "=") && !slices.Contains(old, clause) }
	return slices.ContainsFunc(old, isLifted) || slices.ContainsFunc(present, isNewPin)
}

// spread adds to a set all that can be reached from it.
func spread(set map[string]bool, edges map[string][]string) {
	var queue []string
	for name := range set {
		queue = append(queue, name)
	}
	for i := 0; i < len(queue); i++ {
		for _, next := range edges[queue[i]] {
			if !set[next] {
				set[next] = true
				queue = append(queue, next)
			}
		}
	}
}

// MayHoldBack returns the held packages that a free one needs. To meet their holds, pip, uv and conda would take an older
// version of the free one without a word. They cannot if something names its version.
func (s *Seen) MayHoldBack(holds []record.Hold, asked func(record.Package) string) (names []string) {
	held := map[string]bool{}
	for _, h := range holds {
		held[h.Name] = true
	}
	nodes := s.nodes()
	tied := neededAs(nodes, manager.Exact)
	needs := map[string][]string{}
	reached := map[string]bool{}
	for _, n := range nodes {
		p := record.Package{Name: n.Name, Step: n.step}
		for _, need := range n.Needs {
			needs[n.Name] = append(needs[n.Name], need.Name)
		}
		isPinned := strings.Contains(","+asked(p), ",=") || len(tied[n.Name]) > 0
		if IsLimitedByText(p) && !held[n.Name] && !isPinned {
			reached[n.Name] = true
		}
	}
	spread(reached, needs)
	for _, h := range holds {
		if reached[h.Name] && h.Mode == record.Prefer {
			names = append(names, h.Name)
		}
	}
	return names
}

package app

import (
	"context"
	"os"
	"slices"
	"time"

	"faultline/internal/matrix/edit"
	"faultline/internal/record"
	"faultline/pipelines"
)

// proofLifetime is how long the try of an edit stands. A pull request that waits costs one run of its cells in that time.
const proofLifetime = 7 * 24 * time.Hour

func isRecent(proof record.Fix) bool { return time.Since(proof.Tried) < proofLifetime }

// standingProof returns the recent try of an edit for a cause, or nil.
func standingProof(proofs []record.Fix, signature, example string, e record.Edit) *record.Fix {
	for _, proof := range proofs {
		if proof.Signature == signature && proof.Makes(example, e) && isRecent(proof) {
			return &proof
		}
	}
	return nil
}

// reuseProofs gives planned fixes their stored results. One edit may decide whether another passes, so an example
// with anything new has all of its edits tried again.
func (p *Project) reuseProofs(fixes []*record.Fix) {
	proofs := p.dir.Proofs()
	found := map[*record.Fix]*record.Fix{}
	hasNew := map[string]bool{}
	for _, f := range planned(fixes) {
		proof := standingProof(proofs, f.Signature, f.Edit.Example, f.Edit)
		isUntried := func(id string) bool { return !slices.Contains(proof.Cells, id) }
		if proof == nil || slices.ContainsFunc(f.Cells, isUntried) || !slices.EqualFunc(f.Holds, proof.Holds, triedSame) {
			hasNew[f.Edit.Example] = true
		}
		found[f] = proof
	}
	for f, proof := range found {
		if !hasNew[f.Edit.Example] {
			*f = *proof
		}
	}
}

func triedSame(a, b record.HeldVersion) bool { return a.Tried == b.Tried }

// Proven returns the edits that an earlier Fix has tried and that are still wanted, for github.Propose. An edit is wanted
// while the history calls for it, or the matrix file has it. It runs nothing, not even a `releases` command.
func (p *Project) Proven(ctx context.Context) (*Fixes, error) {
	result := &Fixes{Format: record.Format, File: p.config.File, Fixes: []record.Fix{}}
	data, err := os.ReadFile(p.config.File)
	if err != nil {
		return nil, asInput(err)
	}
	if info, err := os.Stat(p.config.File); err == nil {
		result.Executable = info.Mode()&0o100 != 0
	}
	result.Path = p.pipeline.PathInRepository(ctx)
	if result.Path == "" {
		return nil, pipelines.InputErrorf("%s is in no git repository, so no pull request can edit it", p.config.File)
	}
	h, err := p.history()
	if err != nil {
		return nil, err
	}
	finder := fixFinder{Project: p, examples: p.file.Examples, history: h, latest: h.Latest(), runsNothing: true}
	calledFor := finder.all(ctx)
	for _, proof := range p.dir.Proofs() {
		isSame := func(f *record.Fix) bool { return f.Signature == proof.Signature && proof.Makes(f.Edit.Example, f.Edit) }
		isCalledFor := isRecent(proof) && slices.ContainsFunc(calledFor, isSame)
		if isCalledFor || edit.IsMade(p.config.File, data, proof) {
			result.Fixes = append(result.Fixes, proof)
		}
	}
	result.Holds = p.holdsOf(p.file.Examples)
	return result, nil
}

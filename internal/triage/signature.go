package triage

import (
	"crypto/sha256"
	"fmt"
	"strings"
)

// scheme numbers the way signatures are made. They are stored, in histories and in issues, so a change that
// gives any log another signature goes into a new scheme: raise this number, and mark new rules and masks
// with since and replaced ones with until. Explain then also diagnoses the log as each earlier scheme did,
// and those signatures become the failure's aliases.
const scheme = 2

// A schemeRange is the schemes that a rule or a mask belongs to. Zero is no bound.
type schemeRange struct{ since, until int }

func (r schemeRange) inScheme(scheme int) bool {
	return r.since <= scheme && (r.until == 0 || scheme <= r.until)
}

// sign hashes the kind and the masked identity of a fault.
func sign(scheme int, diag diagnosis, values []string) string {
	parts := []string{string(diag.kind)}
	if diag.testInIdentity {
		parts = append(parts, maskTestName(diag.test, values))
	}
	for _, part := range diag.identity {
		parts = append(parts, mask(scheme, part, values))
	}
	sum := sha256.Sum256([]byte(strings.Join(parts, "\x00")))
	return fmt.Sprintf("v%d:%x", scheme, sum[:8])
}

package jvmbuild

import (
	"strings"

	"faultline/internal/record"
)

// hold returns the file "holds". It has a line for each, with tabs between these fields:
//
//	GROUP:ARTIFACT  VERSION  prefer|force  ASKED  REPLACES...  COMMIT
//
// Spaces part the versions that it replaces. If there is a commit, the version is the one that its build installed.
func hold(holds []record.Hold) map[string]string {
	var text strings.Builder
	for _, h := range holds {
		mode := "force"
		if h.Mode == record.Prefer {
			if h.Asked == "" {
				continue // it did not float, so the checkout has changed if it does now
			}
			mode = "prefer"
		}
		commit := ""
		if h.Commit != nil {
			commit = h.Commit.Hash
		}
		_, module := record.SplitName(h.Name)
		fields := []string{module, h.Version, mode, withoutSpaces(h.Asked), strings.Join(h.Replaces, " "), commit}
		text.WriteString(strings.Join(fields, "\t") + "\n")
	}
	if text.Len() == 0 {
		return nil
	}
	return map[string]string{"holds": text.String()}
}

// withoutSpaces gives a range such as "[1, 2)" one spelling.
func withoutSpaces(request string) string { return strings.Join(strings.Fields(request), "") }

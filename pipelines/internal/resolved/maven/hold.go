package maven

import (
	"strings"

	"faultline/internal/record"
)

// hold returns the file that Hold.java reads. Each line has these fields, between tabs:
//
//	KIND  GROUP:ARTIFACT  VERSION  ASKED  REPLACES...
func hold(holds []record.Hold) map[string]string {
	var text strings.Builder
	for _, h := range holds {
		_, name := record.SplitName(h.Name)
		kind := "FORCE"
		version := h.Version
		switch {
		case h.Commit != nil:
			kind = "COMMIT"
			version = h.Commit.Hash // so that each commit has steps of its own in the cache
		case h.Mode == record.Prefer:
			kind = "PREFER"
		}
		fields := append([]string{kind, name, version, h.Asked}, h.Replaces...)
		for i, field := range fields {
			fields[i] = strings.Join(strings.Fields(field), " ")
		}
		text.WriteString(strings.Join(fields, "\t") + "\n")
	}
	return map[string]string{"holds": text.String()}
}

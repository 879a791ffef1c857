package github

import (
	"strings"

	"faultline/reporters/internal/text"
	"faultline/reporters/internal/view"
)

func title(c view.Cause) string {
	return asTitle(view.IssueTitle(c, settled(c), len(explained(c)) == len(c.Cells)))
}

// asTitle makes one short line that mentions nobody.
func asTitle(s string) string {
	words := strings.Join(strings.Fields(text.Line(s)), " ")
	return text.Clip(strings.ReplaceAll(words, "@", "＠"), 160)
}

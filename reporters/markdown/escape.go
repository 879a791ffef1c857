package markdown

import (
	"regexp"
	"strings"

	"faultline/reporters/internal/text"
	"faultline/reporters/internal/view"
)

// GitHub finds @-mentions, #references and addresses after it has undone backslash escapes, so only code keeps
// text inert. Everything that came from a user or a log goes through one of the functions in this file.

const (
	maxText       = 500 // bytes of one line
	maxBlockLines = 40
)

var (
	plainWord = regexp.MustCompile(`^([("']?[\pL\pN]+([-.'=/][\pL\pN]+)*[%)"'.,;:]*|[=≠≤≥→…])$`)
	linkWord  = regexp.MustCompile(`(?i)www\.|gh-\d`)
	backticks = regexp.MustCompile("`+")
)

// prose keeps ordinary words as they are, and sets any other as code.
func prose(s string) string {
	words := strings.Fields(text.Clip(text.Line(s), maxText))
	for i, word := range words {
		if !plainWord.MatchString(word) || linkWord.MatchString(word) {
			bare := strings.TrimRight(word, ",;.")
			words[i] = code(bare) + word[len(bare):]
		}
	}
	return strings.Join(words, " ")
}

func code(s string) string {
	s = strings.TrimSpace(text.Clip(text.Line(s), maxText))
	if s == "" {
		return ""
	}
	ticks := fence(s, 1)
	if len(ticks) > 1 {
		s = " " + s + " "
	}
	return ticks + s + ticks
}

// cell is code in a table, where a bar ends the cell even inside code.
func cell(s string) string { return strings.ReplaceAll(code(s), "|", `\|`) }

func block(texts ...string) string { return blockWithin(maxText, texts...) }

// commandBlock is block for a command line, of which a part is of no use.
func commandBlock(command string, limit int) string {
	if len(command) > limit {
		return "_The command is too long to show here. The HTML report has it._\n\n"
	}
	return blockWithin(limit+1, command)
}

// blockWithin clips each line to limit bytes.
func blockWithin(limit int, texts ...string) string {
	lines := view.First(text.Lines(texts...), maxBlockLines)
	for i, line := range lines {
		if strings.HasPrefix(line, "<!--") {
			line = " " + line // a line that starts so is one of the publisher's markers
		}
		lines[i] = text.Clip(line, limit)
	}
	body := strings.Join(lines, "\n")
	ticks := fence(body, 3)
	return ticks + "text\n" + body + "\n" + ticks + "\n\n"
}

// fence returns a run of backticks that is longer than any in s.
func fence(s string, least int) string {
	for _, run := range backticks.FindAllString(s, -1) {
		least = max(least, len(run)+1)
	}
	return strings.Repeat("`", least)
}

// link goes through GitHub's redirector to another repository's pull request, which would otherwise show a
// back-reference from every project that it broke.
func link(label, url string) string {
	if rest, ok := strings.CutPrefix(url, "https://github.com/"); ok && strings.Contains(rest, "/pull/") {
		url = "https://redirect.github.com/" + rest
	}
	return "[" + label + "](<" + text.Line(url) + ">)"
}

func table(rows [][]string) string {
	var b strings.Builder
	for i, row := range rows {
		b.WriteString("| " + strings.Join(row, " | ") + " |\n")
		if i == 0 {
			b.WriteString(strings.Repeat("| --- ", len(row)) + "|\n")
		}
	}
	return b.String() + "\n"
}

func details(summary, body string) string {
	return "<details><summary>" + summary + "</summary>\n\n" + body + "</details>\n\n"
}

// Fit joins as many whole parts as fit in limit bytes, so that no code block is left open, and says so if any is
// left out. A limit of 0 is none.
func Fit(parts []string, limit int) string {
	const notice = "_Shortened to fit. The HTML and JSON reports have the rest._\n\n"
	if whole := strings.Join(parts, ""); limit == 0 || len(whole) <= limit {
		return whole
	}
	var b strings.Builder
	for _, part := range parts {
		if b.Len()+len(part)+len(notice) <= limit {
			b.WriteString(part)
		}
	}
	if b.Len()+len(notice) <= limit {
		b.WriteString(notice)
	}
	return b.String()
}

package github

import (
	"errors"
	"fmt"
	"os"
	"strings"

	"faultline/internal/record"
	"faultline/reporters/internal/text"
	"faultline/reporters/internal/view"
	"faultline/reporters/markdown"
)

// GitHub's limits on one step.
const (
	maxSummary     = 1 << 20 // bytes; a longer summary is rejected whole
	maxAnnotations = 10      // of each level
	maxAnnotation  = 4096
)

func (p *publisher) summary() error {
	path := p.Getenv("GITHUB_STEP_SUMMARY")
	if path == "" && !p.DryRun {
		return nil
	}
	room := maxSummary - 1
	if info, err := os.Stat(path); err == nil {
		room -= int(info.Size())
	}
	if room < 1024 {
		return errors.New("the step has already filled its 1 MiB")
	}
	report := p.redact(markdown.Report(p.run, p.runURL, room))
	if p.DryRun {
		p.preview("add to the step summary:", report)
		return nil
	}
	f, err := os.OpenFile(path, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o666)
	if err != nil {
		return err
	}
	_, err = f.WriteString("\n" + report)
	return errors.Join(err, f.Close())
}

type annotation struct {
	title string
	lines []string
}

// annotate gives each cause one annotation, and each reason for which cells have no verdict another.
func (p *publisher) annotate() {
	byLevel := map[string][]annotation{}
	causes, _ := view.Causes(p.run)
	for _, c := range causes {
		lines := []string{c.Failure.Cause}
		for _, b := range c.Bisects {
			lines = append(lines, b.Headline())
		}
		lines = append(lines, "reproduce: "+view.ReproWithin(p.run, c.Cells[0], view.BriefLock))
		for _, f := range c.Facts() {
			lines = append(lines, f.Name+": "+f.Text)
		}
		level := p.level(c.Status)
		if c.Failure.Allowed {
			level = p.level(record.Allowed)
		}
		byLevel[level] = append(byLevel[level], annotation{c.Title() + " (" + strings.Join(c.Tags(), ", ") + ")", lines})
	}
	for _, u := range view.Reasons(p.run, causes) {
		if level := p.level(u.Status); level == "error" {
			title := view.Count(len(u.Cells), "cell") + ": " + view.Status(u.Status)
			byLevel[level] = append(byLevel[level], annotation{title, []string{u.Reason}})
		}
	}
	for _, level := range []string{"error", "warning", "notice"} {
		list := byLevel[level]
		if len(list) > maxAnnotations {
			const shown = maxAnnotations - 1
			list = append(list[:shown], annotation{fmt.Sprintf("%d more", len(list)-shown), []string{"See the summary."}})
		}
		for _, a := range list {
			if command := p.command(level, a); p.DryRun {
				p.preview("annotate: "+strings.TrimPrefix(command, "::"), "")
			} else {
				fmt.Fprintln(p.Log, command)
			}
		}
	}
}

func (p *publisher) level(s record.Status) string {
	switch {
	case s == record.Failed, s == record.Error, s == "", s == record.Flaky && p.run.Strict:
		return "error"
	case s == record.Flaky:
		return "warning"
	}
	return "notice"
}

var (
	escapeMessage  = strings.NewReplacer("%", "%25", "\r", "%0D", "\n", "%0A")
	escapeProperty = strings.NewReplacer("%", "%25", "\r", "%0D", "\n", "%0A", ":", "%3A", ",", "%2C")
)

func (p *publisher) command(level string, a annotation) string {
	for i, line := range a.lines {
		a.lines[i] = text.Clip(text.Line(p.redact(line)), 1000)
	}
	// The limit holds for the message as escaped too, so that it does not matter which of the two is measured.
	message := strings.Join(a.lines, "\n")
	for limit := maxAnnotation; len(escapeMessage.Replace(message)) > maxAnnotation; limit -= 256 {
		message = text.Clip(message, limit)
	}
	title := text.Clip(text.Line(p.redact(a.title)), 200)
	return "::" + level + " title=" + escapeProperty.Replace(title) + "::" + escapeMessage.Replace(message)
}

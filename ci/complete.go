package main

import (
	"maps"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"faultline/internal/matrix"
	"faultline/internal/workflow"
)

// addCompletions teaches every command the flags that they share, by name. Completing reads only local files.
func (p *program) addCompletions(cmd *cobra.Command) {
	fixed := func(words ...string) cobra.CompletionFunc {
		return cobra.FixedCompletions(words, cobra.ShellCompDirectiveNoFileComp)
	}
	for flag, complete := range map[string]cobra.CompletionFunc{
		"profile": p.fromFile(profileNames), "example": p.fromFile(exampleNames), "cell": p.completeCell, "job": p.completeJob,
		"only": p.completeValues, "set": p.completeValues, "why": p.completeValues, "good": p.completeValues, "bad": p.completeValues,
		"cover": fixed("1", "2", "3", "all"), "versions": fixed("latest", lastGreen),
		"depth": fixed(string(matrix.ToReleases), string(matrix.ToCommits)), "bisect": fixed(string(matrix.ToReleases), string(matrix.ToCommits), "off"),
	} {
		if cmd.Flags().Lookup(flag) != nil {
			_ = cmd.RegisterFlagCompletionFunc(flag, complete) // a command may have its own
		}
	}
	if cmd.Name() == "repro" {
		cmd.ValidArgsFunction = p.completeCell
	}
	for _, sub := range cmd.Commands() {
		p.addCompletions(sub)
	}
}

// offer keeps the words that go on from what was typed after its last comma.
func offer(words []string, typed string) []string {
	before := typed[:strings.LastIndex(typed, ",")+1]
	var kept []string
	for _, word := range words {
		if strings.HasPrefix(before+word, typed) && !strings.Contains(word, "\n") && !slices.Contains(kept, before+word) {
			kept = append(kept, before+word)
		}
	}
	return kept
}

func (p *program) fromFile(names func(*matrix.File) []string) cobra.CompletionFunc {
	return func(_ *cobra.Command, _ []string, typed string) ([]string, cobra.ShellCompDirective) {
		file, err := matrix.Load(p.file)
		if err != nil {
			return nil, cobra.ShellCompDirectiveNoFileComp
		}
		return offer(names(file), typed), cobra.ShellCompDirectiveNoFileComp
	}
}

func profileNames(file *matrix.File) (names []string) {
	for _, p := range file.Profiles {
		names = append(names, p.Name)
	}
	return append(names, "all")
}

func exampleNames(file *matrix.File) (names []string) {
	for _, e := range file.Examples {
		names = append(names, e.Name)
	}
	return names
}

// completeValues completes k=v,…: first the axis, then its value.
func (p *program) completeValues(cmd *cobra.Command, args []string, typed string) ([]string, cobra.ShellCompDirective) {
	key, _, hasKey := strings.Cut(typed[strings.LastIndex(typed, ",")+1:], "=")
	words, directive := p.fromFile(func(file *matrix.File) (words []string) {
		if !hasKey {
			for _, key := range file.Keys() {
				words = append(words, key+"=")
			}
			return words
		}
		for _, e := range file.Examples {
			if axis := e.Axis(key); axis != nil {
				for _, v := range axis.Values {
					words = append(words, key+"="+v.Requested)
				}
			}
		}
		return words
	})(cmd, args, typed)
	if !hasKey {
		directive |= cobra.ShellCompDirectiveNoSpace
	}
	return words, directive
}

// completeCell offers the cells of the latest runs, each with its status and values.
func (p *program) completeCell(_ *cobra.Command, args []string, typed string) ([]string, cobra.ShellCompDirective) {
	const maxRuns = 10
	cells := map[string]string{}
	runs := 0
	for run, err := range p.store().Dir().Runs() {
		runs++
		if len(args) > 0 || runs > maxRuns {
			break
		} else if err != nil {
			continue
		}
		for _, c := range run.Cells {
			if cells[c.ID] != "" || !strings.HasPrefix(c.ID, typed) {
				continue
			}
			about := string(c.Status)
			for _, key := range slices.Sorted(maps.Keys(c.Values)) {
				about += " " + key + "=" + c.Values[key]
			}
			cells[c.ID] = cobra.CompletionWithDesc(c.ID, strings.Join(strings.Fields(about), " "))
		}
	}
	return slices.Sorted(maps.Values(cells)), cobra.ShellCompDirectiveNoFileComp
}

func (p *program) completeJob(_ *cobra.Command, args []string, typed string) ([]string, cobra.ShellCompDirective) {
	var data []byte
	if len(args) > 0 && args[0] != "-" {
		data, _ = p.readWorkflow(args[0])
	}
	return offer(workflow.Jobs(data), typed), cobra.ShellCompDirectiveNoFileComp
}

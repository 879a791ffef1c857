package sandbox

import (
	_ "embed"
	"fmt"
	"maps"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"faultline/internal/matrix"
	"faultline/internal/redact"
	"faultline/internal/shell"
	"faultline/pipelines/internal/engine"
	"faultline/pipelines/internal/narrow"
	"faultline/pipelines/internal/resolved"
)

var (
	//go:embed step.sh
	stepScript string
	//go:embed enter.sh
	enterScript string
	//go:embed options.sh
	optionsScript string
)

// program returns what an engine runs for the job. The user's script is a file of its own and all values
// are quoted, so no text of theirs is ever read as part of the program.
func (j Job) program(inContainer bool) (program string, inputs map[string]string) {
	var enter strings.Builder
	enter.WriteString(enterScript)
	for _, axis := range j.Sources {
		fmt.Fprintf(&enter, "export %s=\"$fl_tree\"/%s\n", matrix.Variable(axis+".src"), shell.Quote(path.Join(SourcesDir, axis)))
	}
	enter.WriteString("unset fl_tree fl_io fl_cache fl_hostconfig fl_dir fl_prefix fl_caches fl_container\n")
	for _, v := range j.Env {
		fmt.Fprintf(&enter, "export %s=%s\n", v.Name, shell.Quote(v.Text))
	}
	enter.WriteString(optionsScript)
	if j.Packages.Step != "" {
		enter.WriteString(resolved.Enter)
	}
	enter.WriteString("exec \"$@\"\n")
	inputs = map[string]string{"enter": enter.String(), "script": j.Script + "\n"}
	maps.Copy(inputs, j.Packages.HoldFiles())

	var head strings.Builder
	set := func(name, value string) { fmt.Fprintf(&head, "%s=%s\n", name, shell.Quote(value)) }
	set("fl_dir", path.Join(WorkDir, j.Dir))
	set("fl_toolchain", j.Toolchain.key())
	set("fl_caches", fmt.Sprint(j.Caches))
	set("fl_container", strconv.FormatBool(inContainer))
	set("fl_terminal", strconv.FormatBool(j.Terminal != nil))
	set("fl_seconds", strconv.FormatFloat(j.Timeout.Seconds(), 'f', -1, 64))
	set("fl_records", strconv.Itoa(len(j.Records.Commands)))
	set("fl_when", []string{Before: "before", After: "after", AfterFailure: "after-failure"}[j.Records.When])
	for i, command := range j.Records.Commands {
		inputs["record"+strconv.Itoa(i)] = command.Text + "\n"
	}
	for i, install := range j.Installs {
		name := fmt.Sprintf("install-before/%d", i)
		if install.After {
			name = fmt.Sprintf("install-after/%d", i)
		}
		inputs[name+".sh"] = install.Script + "\n"
		inputs[name+".source"] = install.Source + "\n"
	}
	head.WriteString(j.Packages.Prelude())
	head.WriteString("set --")
	if files := narrow.Files(j.Tests); files != nil {
		maps.Copy(inputs, files)
		fmt.Fprintf(&head, ` /bin/sh "$fl_io"/%s "$fl_tree"/%s`, narrow.Program, WorkDir)
	}
	for _, word := range j.Shell {
		head.WriteString(" " + shell.Quote(word))
	}
	return head.String() + "\n" + stepScript, inputs
}

var osField = regexp.MustCompile(`(?m)^(ID|VERSION_ID)="?([^"\n]*)`)

func (s *Sandbox) outcome(job Job, result engine.Result) Outcome {
	if result.Cached {
		return Outcome{Cached: true}
	}
	o := Outcome{TimedOut: result.Out[engine.StatusFile] == "timeout", CPU: childrenTime(result.Out["times"])}
	if code, err := strconv.Atoi(result.Out[engine.StatusFile]); err == nil {
		o.Code = code
	} else if !o.TimedOut {
		o.Code = 1
	}
	_, o.Noted = result.Out[resolved.NotedFile]
	fields := osField.FindAllStringSubmatch(result.Out["os"], -1)
	slices.SortFunc(fields, slices.Compare)
	for _, field := range fields {
		o.OS += field[2]
	}
	for i, command := range job.Records.Commands {
		if text, ran := result.Out["record"+strconv.Itoa(i)]; ran {
			if o.Records == nil {
				o.Records = map[string]string{}
			}
			o.Records[command.Name] = redact.URLs(s.Secrets.String(text))
		}
	}
	return o
}

// childrenTime adds up the second line of what the shell's `times` prints, such as "0m1.25s 0m0.03s".
// A process that outlives its parent, as a daemon does, is not in it.
func childrenTime(times string) time.Duration {
	_, children, _ := strings.Cut(times, "\n")
	var sum time.Duration
	for field := range strings.FieldsSeq(children) {
		// Bash writes the locale's decimal mark.
		if d, err := time.ParseDuration(strings.Replace(field, ",", ".", 1)); err == nil {
			sum += d
		}
	}
	return sum
}

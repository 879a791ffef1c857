package workflow

import (
	"encoding/json"
	"fmt"
	"maps"
	"math"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"gopkg.in/yaml.v3"
	"pgregory.net/rapid"

	"faultline/internal/matrix"
)

// The oracle below follows the MatrixBuilder of GitHub's runner, on plain Go values. It shares no code with the
// importer.

type row = map[string]any

func toNumber(v any) float64 {
	switch v := v.(type) {
	case nil:
		return 0
	case bool:
		return map[bool]float64{true: 1}[v]
	case int:
		return float64(v)
	case float64:
		return v
	case string:
		if f, err := strconv.ParseFloat(strings.TrimSpace(v), 64); err == nil || strings.TrimSpace(v) == "" {
			return f
		}
	}
	return math.NaN()
}

func children(v any) (row, bool) {
	items, isList := v.([]any)
	if !isList {
		fields, isObject := v.(row)
		return fields, isObject
	}
	fields := row{}
	for i, item := range items {
		fields[strconv.Itoa(i)] = item
	}
	return fields, true
}

func satisfies(have, filter any) bool {
	if wanted, compound := children(filter); compound {
		fields, _ := children(have)
		for key, want := range wanted {
			if !satisfies(fields[key], want) {
				return false
			}
		}
		return true
	}
	a, aText := have.(string)
	b, bText := filter.(string)
	if aText && bText {
		return strings.EqualFold(a, b)
	}
	return toNumber(have) == toNumber(filter)
}

func githubCells(m row) []row {
	axes := maps.Clone(m)
	delete(axes, "include")
	delete(axes, "exclude")
	excludes, _ := m["exclude"].([]any)
	includes, _ := m["include"].([]any)
	size := min(len(axes), 1)
	for _, values := range axes {
		size *= len(values.([]any))
	}
	var cells []row
	used := make([]bool, len(includes))
	for n := range size {
		original := row{}
		for _, key := range slices.Sorted(maps.Keys(axes)) {
			values := axes[key].([]any)
			original[key], n = values[n%len(values)], n/len(values)
		}
		if slices.ContainsFunc(excludes, func(rule any) bool { return satisfies(original, rule) }) {
			continue
		}
		cell := maps.Clone(original)
		for i, entry := range includes {
			filter, extra := maps.Clone(entry.(row)), maps.Clone(entry.(row))
			maps.DeleteFunc(filter, func(key string, _ any) bool { return axes[key] == nil })
			maps.DeleteFunc(extra, func(key string, _ any) bool { return axes[key] != nil })
			if satisfies(original, filter) {
				used[i] = true
				maps.Copy(cell, extra)
			}
		}
		cells = append(cells, cell)
	}
	for i, entry := range includes {
		if !used[i] {
			cells = append(cells, entry.(row))
		}
	}
	return cells
}

// A cell is compared as the sorted texts that a step can read under each key. An object's own name is not one
// of them, and numbers are compared by value, since the oracle has lost their spelling.
func canonical(texts []string) []string {
	texts = slices.DeleteFunc(texts, func(s string) bool { return s == "" })
	for i, s := range texts {
		texts[i] = byValue(s)
	}
	slices.Sort(texts)
	return texts
}

func byValue(s string) string {
	if f, err := strconv.ParseFloat(s, 64); err == nil {
		return fmt.Sprint(f)
	}
	return s
}

func flatten(v any) (texts []string) {
	fields, compound := children(v)
	if !compound && v != nil {
		return []string{fmt.Sprint(v)}
	}
	for _, child := range fields {
		texts = append(texts, flatten(child)...)
	}
	return texts
}

type failer interface {
	Helper()
	Fatalf(string, ...any)
}

// checkCells compares the plan of an import with the oracle's cells, for each job.
func checkCells(t failer, source string, result *Result) {
	t.Helper()
	var workflow struct {
		Jobs map[string]struct{ Strategy struct{ Matrix row } }
	}
	if err := yaml.Unmarshal([]byte(source), &workflow); err != nil {
		t.Fatalf("%v", err)
	}
	file, err := matrix.Parse("matrix.yaml", []byte(result.Matrix))
	if err != nil {
		t.Fatalf("%v in\n%s", err, result.Matrix)
	}
	plan, err := file.Plan(matrix.Selection{})
	if err != nil {
		t.Fatalf("%v in\n%s", err, result.Matrix)
	}
	for _, name := range result.Jobs {
		want, got, named, objects := map[string]bool{}, map[string]bool{}, map[string]bool{}, map[string]bool{}
		for _, cell := range githubCells(workflow.Jobs[name].Strategy.Matrix) {
			texts := map[string][]string{}
			for key, v := range cell {
				texts[key] = canonical(flatten(v))
				fields, compound := children(v)
				objects[key] = objects[key] || compound
				for _, text := range flatten(v) {
					named[key+"="+byValue(text)] = named[key+"="+byValue(text)] || !compound || fields["name"] == text
				}
			}
			want[fmt.Sprintf("%q", texts)] = true
		}
		for _, cell := range plan.Cells {
			texts := map[string][]string{}
			for _, b := range cell.Values {
				var all []string
				if objects[b.Axis.Name] { // or else they come from another job's values, and no step reads them
					all = slices.Collect(maps.Values(b.Value.Attrs))
				}
				if named[b.Axis.Name+"="+byValue(b.Value.Name)] && b.Value.Attrs["given-name"] == "" {
					all = append(all, b.Value.Name)
				}
				texts[b.Axis.Name] = canonical(all)
			}
			if cell.Example.Name == name {
				got[fmt.Sprintf("%q", texts)] = true
			}
		}
		if diff := cmp.Diff(want, got); diff != "" {
			t.Fatalf("the job %s (-GitHub +plan):\n%s\n%s\n%s", name, diff, source, result.Matrix)
		}
	}
}

func TestPlanIsGitHubsCells(t *testing.T) {
	scalars := rapid.SampledFrom([]any{
		"a", "A", "b", "", nil, true, false, "true", 0, 1, 17, "17", 3.1, "3.10", "latest", "2.*", "2.5", "a?", "ab", ">=1.2", "<x", "!=a", "=a",
		"-DX=1 -DY='a, b'", "${HOME}", "x: y", "# no", "é\nü",
	})
	objects := rapid.Custom(func(t *rapid.T) any {
		leaf := rapid.SampledFrom([]any{"x1", "y1", 9, row{"deep": "z1"}, []any{"p1", "q1"}})
		object := rapid.MapOfN(rapid.SampledFrom([]string{"cc", "branch", "latest"}), leaf, 1, 2).Draw(t, "object")
		if rapid.Bool().Draw(t, "named") {
			object["name"] = rapid.SampledFrom([]string{"gcc", "clang"}).Draw(t, "name")
		}
		return object
	})
	rapid.Check(t, func(t *rapid.T) {
		jobs := row{}
		for _, job := range rapid.SliceOfN(rapid.SampledFrom([]string{"one", "two-b"}), 1, 2).Draw(t, "jobs") {
			keys := []string{"os", "java-version", "example", "cfg", "extra"}
			fresh := func(key string) any {
				if key == "cfg" || (key == "extra" && rapid.Bool().Draw(t, "compound")) {
					return objects.Draw(t, "value")
				}
				return scalars.Draw(t, "value")
			}
			m := row{}
			axes := rapid.SliceOfNDistinct(rapid.SampledFrom(keys), 0, 3, rapid.ID).Draw(t, "axes")
			for _, key := range axes {
				var values []any
				for range rapid.IntRange(1, 3).Draw(t, "size") {
					values = append(values, fresh(key))
				}
				m[key] = values
			}
			entries := func(from []string) (list []any) {
				for range rapid.IntRange(0, min(len(from), 1)*3).Draw(t, "entries") {
					entry := row{}
					for _, key := range rapid.SliceOfN(rapid.SampledFrom(from), 1, 3).Draw(t, "keys") {
						if values, _ := m[key].([]any); values != nil && rapid.IntRange(0, 3).Draw(t, "listed") > 0 {
							entry[key] = rapid.SampledFrom(values).Draw(t, "value")
						} else {
							entry[key] = fresh(key)
						}
					}
					list = append(list, entry)
				}
				return list
			}
			m["exclude"], m["include"] = entries(axes), entries(keys)
			if len(githubCells(m)) == 0 {
				m["include"] = []any{row{"os": "a"}}
			}
			jobs[job] = row{"strategy": row{"matrix": m}, "steps": []any{row{"run": "make"}}}
		}
		source, _ := json.Marshal(row{"jobs": jobs})
		result, err := Import("ci.yml", source, Options{})
		if err != nil {
			t.Fatalf("%v\n%s", err, source)
		}
		checkCells(t, string(source), result)
	})
}

var computedMatrix = regexp.MustCompile(`matrix:.*(\n {7,}.*|\n)*\$\{\{`)

// FAULTLINE_WORKFLOWS names a folder of real workflows, which are not ours to commit.
func TestRealWorkflows(t *testing.T) {
	if os.Getenv("FAULTLINE_WORKFLOWS") == "" {
		t.Skip("FAULTLINE_WORKFLOWS is not set")
	}
	paths, _ := filepath.Glob(filepath.Join(os.Getenv("FAULTLINE_WORKFLOWS"), "*.y*ml"))
	for _, path := range paths {
		t.Run(filepath.Base(path), func(t *testing.T) {
			source, _ := os.ReadFile(path)
			result, err := Import(path, source, Options{})
			if err != nil && (strings.Contains(err.Error(), "comes from") || strings.HasPrefix(err.Error(), "no job of")) {
				t.Skip(err)
			} else if err != nil {
				t.Fatal(err)
			}
			if !computedMatrix.Match(source) { // the oracle evaluates no expression
				checkCells(t, string(source), result)
			}
			file, _ := matrix.Parse("matrix.yaml", []byte(result.Matrix))
			plan, _ := file.Plan(matrix.Selection{Cover: 1})
			for _, cell := range plan.Cells {
				if out, code := bash(t, cell, "-n"); code != 0 {
					t.Fatalf("%s: %s", cell, out)
				}
			}
		})
	}
}

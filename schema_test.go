package faultline

import (
	"bytes"
	"encoding/json"
	"go/ast"
	"go/parser"
	"go/token"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/santhosh-tekuri/jsonschema/v6"
	"gopkg.in/yaml.v3"

	"faultline/internal/matrix"
)

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func validator(t *testing.T) func(text string) error {
	t.Helper()
	compiler := jsonschema.NewCompiler()
	if err := compiler.AddResource("matrix.schema.json", must(jsonschema.UnmarshalJSON(bytes.NewReader(Schema)))); err != nil {
		t.Fatal(err)
	}
	schema := must(compiler.Compile("matrix.schema.json"))
	return func(text string) error {
		var document any
		if err := yaml.Unmarshal([]byte(text), &document); err != nil {
			return err
		}
		return schema.Validate(must(jsonschema.UnmarshalJSON(bytes.NewReader(must(json.Marshal(document))))))
	}
}

// loaderMappings returns the keys of each mapping that the loader reads, from its `fields{…}` literals.
func loaderMappings() []string {
	var mappings [][]string
	var sources []string
	for _, path := range must(filepath.Glob("internal/matrix/*.go")) {
		if strings.HasSuffix(path, "_test.go") {
			continue
		}
		ast.Inspect(must(parser.ParseFile(token.NewFileSet(), path, nil, 0)), func(n ast.Node) bool {
			named := func(e ast.Expr, name string) bool { id, ok := e.(*ast.Ident); return ok && id.Name == name }
			text := func(e ast.Expr) string { return must(strconv.Unquote(e.(*ast.BasicLit).Value)) }
			if spec, ok := n.(*ast.ValueSpec); ok && named(spec.Type, "SourceKind") && text(spec.Values[0]) != "list" {
				sources = append(sources, text(spec.Values[0]))
			} else if literal, ok := n.(*ast.CompositeLit); ok && named(literal.Type, "fields") {
				var keys []string
				for _, element := range literal.Elts {
					keys = append(keys, text(element.(*ast.KeyValueExpr).Key))
				}
				mappings = append(mappings, keys)
			}
			return true
		})
	}
	var sets []string
	for _, keys := range mappings {
		if slices.Contains(keys, "prereleases") {
			keys = append(keys, sources...) // which a loop adds
		}
		if slices.Sort(keys); !slices.Contains(keys, "never") { // compat.yaml's own format
			sets = append(sets, strings.Join(keys, " "))
		}
	}
	return sets
}

func schemaMappings(t *testing.T, node any) (sets []string) {
	switch node := node.(type) {
	case []any:
		for _, item := range node {
			sets = append(sets, schemaMappings(t, item)...)
		}
	case map[string]any:
		if properties, _ := node["properties"].(map[string]any); node["additionalProperties"] == false {
			sets = append(sets, strings.Join(slices.Sorted(maps.Keys(properties)), " "))
			for key, property := range properties {
				if property.(map[string]any)["description"] == nil {
					t.Errorf("the key %s has no description for an editor to show", key)
				}
			}
		}
		sets = append(sets, schemaMappings(t, slices.Collect(maps.Values(node)))...)
	}
	return sets
}

func TestSchemaHasTheLoadersKeys(t *testing.T) {
	loader, schema := loaderMappings(), schemaMappings(t, must(jsonschema.UnmarshalJSON(bytes.NewReader(Schema))))
	slices.Sort(loader)
	slices.Sort(schema)
	if diff := cmp.Diff(slices.Compact(loader), slices.Compact(schema)); diff != "" {
		t.Errorf("the keys differ (-loader +schema):\n%s", diff)
	}
}

const example = "version: 1\nexamples: {a: {test: x}}\n"

func TestSchemaHasTheLoadersChoices(t *testing.T) {
	var schema struct {
		Definitions map[string]struct{ Enum []string }
	}
	if err := json.Unmarshal(Schema, &schema); err != nil {
		t.Fatal(err)
	}
	for definition, file := range map[string]string{
		"kind":       example + "triage: [{match: x, kind: qqqqqqqq}]",
		"depth":      example + "profiles: {p: {bisect: qqqqqqqq}}",
		"compatName": example + "compat: [qqqqqqqq]",
		"cache":      "version: 1\nexamples: {a: {test: x, caches: [qqqqqqqq]}}",
	} {
		_, err := matrix.Parse("m.yaml", []byte(file))
		if want := "choose from " + strings.Join(schema.Definitions[definition].Enum, ", "); err == nil || !strings.HasSuffix(err.Error(), want) {
			t.Errorf("%s: the schema says %q, and the loader %q", definition, want, err)
		}
	}
}

func TestSchemaAndLoaderAgree(t *testing.T) {
	validate := validator(t)
	in := func(keys string) string { return "version: 1\naxes: {n: [1, 2]}\nexamples: {a: {" + keys + "}}" }
	for file, valid := range map[string]bool{
		example + "axes: {jdk: 17, os: [{name: d, image: x}], on: [off, true, '']}":                                          true,
		example + "axes: {c: {values: [latest, {latest: 2.*}, {branch: main}], releases: {conda: c}, git: u}}":               true,
		example + "axes: {c: {values: a, releases: [a, {name: b, date: 2025-01-31}]}, d: [1]}\ntogether: [[c, d]]":           true,
		example + "axes: {c: [{name: a, k: 1}]}\nexclude: {c: {k: [2, '>3']}}\ninclude: [{example: [a], z: 1}]":              true,
		example + "axes: {n: {values: latest, releases: {pypi: NumPy, url: wheels}}}\nprofiles: {p: {refresh: true}}":        true,
		example + "x-shared: &s [1]\nprofiles: {p: , q: {cover: all, strict: yes, retries: 2}}":                              true,
		in("test: [x, y], gpu: '${n}', timeout: 1h 30m, memory: 8g, setup: [x, {run: y, axes: n}], env: {A: 1}, caches: []"): true,
		in("build: x, allow-failure: {when: {n: 1}, until: 2030-01-01}, values: {n: 3}"):                                     true,
		in("test: x, hold: [{name: 'pypi:a', at: 1.10, reason: y}, {name: 'conda:b', at: 1=h_0}]"):                           true,
		in("test: x, hold: [{name: 'git:a', at: release/1.2}, {name: 'git:b', at: 1234567}, {name: 'git:c', at: 12e4567}]"):  true,
		example + "upstreams: {'maven:g:a': {git: {url: u, tag: 'v${version}'}, install: x}, 'pypi:b': {git: u}}":            true,

		"examples: {a: {test: x}}":                                false,
		example + "axes: {n: {values: 1, releases: {pypi: [a]}}}": false,
		"version: 1":                                       false,
		example + "axis: {}":                               false,
		example + "axes: {a b: [1]}":                       false,
		example + "axes: {n: []}":                          false,
		example + "axes: {n: [{image: x}]}":                false,
		example + "axes: {n: {values: [1], releases: {}}}": false,
		example + "profiles: {p: {cover: 0}}":              false,
		example + "upstreams: {numpy: {git: u}}":           false,
		example + "upstreams: {'pypi:a': {}}":              false,
		in("test: x, hold: {name: 'pypi:a'}"):              false,
		in("test: x, hold: {name: 'maven:a', at: 1}"):      false,
		in("test: x, hold: {name: 'pypi:a', at: '<2'}"):    false,
		in("test: x, hold: {name: 'pypi:a', at: a/b}"):     false,
		in("test: x, hold: {name: 'git:a', at: v1..v2}"):   false,
		in("test: x, hold: {name: 'git:a', at: HEAD~1}"):   false,
		in("dir: x"):                           false,
		in("test: x, timeout: 20"):             false,
		in("test: x, memory: lots"):            false,
		in("test: x, gpu: -1"):                 false,
		in("test: x, image: a, dockerfile: b"): false,
		in("test: x, args: {A: b}"):            false,
		in("test: x, env: {A-B: c}"):           false,
	} {
		if _, err := matrix.Parse("m.yaml", []byte(file)); (err == nil) != valid {
			t.Errorf("the loader gives %v for\n%s", err, file)
		}
		if err := validate(file); (err == nil) != valid {
			t.Errorf("the schema gives %v for\n%s", err, file)
		}
	}
}

var (
	yamlBlock = regexp.MustCompile("(?ms)^```ya?ml\n(.*?)^```")
	topKey    = regexp.MustCompile(`(?m)^(version|channels|axes|exclude|include|compat|together|examples|profiles|triage|upstreams):`)
)

// A whole file in the docs must load too. A part of one is checked against the schema alone.
func TestOwnFileAndDocsAreValid(t *testing.T) {
	validate := validator(t)
	if err := validate(string(must(os.ReadFile("matrix.yaml")))); err != nil {
		t.Error(err)
	}
	whole := 0
	for _, path := range append(must(filepath.Glob("docs/*.md")), must(filepath.Glob("*.md"))...) {
		for _, m := range yamlBlock.FindAllStringSubmatch(string(must(os.ReadFile(path))), -1) {
			text, keys := m[1], topKey.FindAllString(m[1], -1)
			if keys == nil {
				continue // a workflow, or a few keys of an example
			}
			if slices.Contains(keys, "version:") && slices.Contains(keys, "examples:") {
				whole++
				if _, err := matrix.Parse(path, []byte(text)); err != nil {
					t.Error(err)
				}
			}
			for line := range strings.Lines(example) {
				if key, _, _ := strings.Cut(line, " "); !slices.Contains(keys, key) {
					text += line
				}
			}
			if err := validate(text); err != nil {
				t.Errorf("%s: %v in\n%s", path, err, m[1])
			}
		}
	}
	if whole == 0 {
		t.Error("no matrix file was found in the docs")
	}
}

package matrix

import (
	"path/filepath"
	"regexp"
	"slices"

	"gopkg.in/yaml.v3"

	"faultline/internal/record"
)

var nameSyntax = regexp.MustCompile(`^[A-Za-z0-9_][A-Za-z0-9_-]*$`)

// Parse checks data as the matrix file at path.
func Parse(path string, data []byte) (*File, error) {
	root, err := Document(path, data)
	if err != nil {
		return nil, err
	}
	dir, err := filepath.Abs(filepath.Dir(path))
	if err != nil {
		return nil, err
	}
	p := &parser{Problems: Problems{Path: path}, file: &File{Path: path, Dir: dir}, data: data}
	p.root(root)
	if err := p.orNil(); err != nil {
		return nil, err
	}
	return p.file, nil
}

func (p *parser) root(n *yaml.Node) {
	f := p.file
	seen := p.mapping(n, fields{
		"version": func(n *yaml.Node) {
			if p.text(n) != "1" {
				p.errorf(n, "this Faultline reads version 1, not %q; correct it, or upgrade Faultline", n.Value)
			}
		},
		"channels": func(n *yaml.Node) { f.Channels = p.texts(n) },
		"axes":     p.axes,
		"triage":   p.triage,
		"include":  later, "examples": later, "exclude": later, "compat": later, "together": later, "profiles": later,
		"upstreams": later,
	})
	if n.Kind != yaml.MappingNode {
		return
	}
	if seen["version"] == nil {
		p.errorf(n, `the file does not say its format; add "version: 1"`)
	}

	// Rules and templates may name any key that an `include` adds, so those are read first.
	f.rules.include = p.includes(seen["include"], f.Axes, false)
	var examples []entry
	if seen["examples"] != nil {
		examples = p.entries(seen["examples"])
	}
	if len(examples) == 0 {
		p.errorf(n, `the file has no examples; add one, such as "examples: {unit: {test: make test}}"`)
	}
	var finish []func()
	for _, e := range examples {
		finish = append(finish, p.example(e))
	}
	for _, read := range finish {
		read()
	}
	p.checkIncludes()
	f.rules.exclude = append(p.excludes(seen["exclude"], f.Axes), p.compat(seen["compat"])...)
	p.together(seen["together"])
	p.upstreams(seen["upstreams"])
	if seen["profiles"] != nil {
		for _, e := range p.entries(seen["profiles"]) {
			p.profile(e)
		}
	}
	p.checkVariables()
}

func (p *parser) triage(n *yaml.Node) {
	for _, item := range p.items(n) {
		var rule TriageRule
		seen := p.mapping(item, fields{
			"match": func(n *yaml.Node) {
				var err error
				if rule.Match, err = regexp.Compile(p.text(n)); err != nil {
					p.errorf(n, "%v", err)
				} else if rule.Match.MatchString("") {
					p.errorf(n, "%q matches every line", n.Value)
				}
			},
			"kind": func(n *yaml.Node) { rule.Kind = oneOf(p, n, "kind", record.Kinds...) },
			"hint": p.textTo(&rule.Hint),
		})
		if seen["match"] == nil || seen["kind"] == nil {
			p.errorf(item, "a triage rule needs `match`, a regular expression, and `kind`")
		}
		p.file.Triage = append(p.file.Triage, rule)
	}
}

func (p *parser) together(n *yaml.Node) {
	groups := p.items(n)
	if len(groups) > 0 && groups[0].Kind == yaml.ScalarNode {
		groups = []*yaml.Node{n}
	}
	var grouped []string
	for _, group := range groups {
		names := p.axisList(group, axisNames(p.file.Axes))
		if len(p.items(group)) < 2 {
			p.errorf(group, "`together` takes groups of two or more axes, as in [[plugin, headers]]")
		}
		for _, name := range names {
			if slices.Contains(grouped, name) {
				p.errorf(group, "the axis %q is in two groups; join them", name)
			}
		}
		grouped = append(grouped, names...)
		p.file.Together = append(p.file.Together, names)
	}
}

// axisList reads a list of distinct names from known.
func (p *parser) axisList(n *yaml.Node, known []string) []string {
	var names []string
	for _, item := range p.items(n) {
		switch name := p.text(item); {
		case !slices.Contains(known, name):
			p.addUnknown(positionOf(item), "axis", name, known)
		case slices.Contains(names, name):
			p.errorf(item, "the axis %q is listed twice", name)
		default:
			names = append(names, name)
		}
	}
	return names
}

func (p *parser) profile(e entry) {
	profile := &Profile{Name: e.key}
	p.mapping(e.value, fields{
		"rows": func(n *yaml.Node) {
			for _, item := range p.items(n) {
				profile.Rows = append(profile.Rows, p.rule(item, p.file.Keys()))
			}
			if profile.Rows == nil {
				p.errorf(n, "no rows select no cell; add a row, or leave `rows` out")
			}
		},
		"cover": func(n *yaml.Node) {
			var err error
			if profile.Cover, err = ParseCover(p.text(n)); err != nil {
				p.errorf(n, "%v", err)
			}
		},
		"max-cells": p.countTo(&profile.MaxCells),
		"extremes":  p.boolTo(&profile.Extremes),
		"any-os":    p.boolTo(&profile.AnyOS),
		"strict":    p.boolTo(&profile.Strict),
		"refresh":   p.boolTo(&profile.Refresh),
		"retries":   p.countTo(&profile.Retries),
		"bisect":    func(n *yaml.Node) { profile.Bisect = oneOf(p, n, "depth of bisect", ToReleases, ToCommits) },
	})
	p.file.Profiles = append(p.file.Profiles, profile)
}

// checkVariables finds two names that a script would get as one variable.
func (p *parser) checkVariables() {
	owners := map[string]string{}
	claim := func(pos Position, name string) {
		variable := Variable(name)
		if other, taken := owners[variable]; taken && other != name {
			p.add(pos, "%s and %s would both be $%s; rename one", other, name, variable)
		}
		owners[variable] = name
	}
	for _, key := range p.file.added {
		claim(Position{1, 1}, key)
	}
	for _, a := range p.file.Axes {
		for _, v := range a.listed {
			claim(v.pos, a.Name)
			for _, attr := range sortedKeys(v.Attrs) {
				claim(v.pos, a.Name+"."+attr)
			}
		}
	}
}

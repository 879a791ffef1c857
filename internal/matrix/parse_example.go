package matrix

import (
	"regexp"
	"slices"
	"strings"

	"gopkg.in/yaml.v3"

	"faultline/internal/record"
)

var (
	exampleSyntax  = regexp.MustCompile(`^[\pL\pN_][\pL\pN_.+-]*$`)
	variableSyntax = regexp.MustCompile(`^[A-Za-z_][A-Za-z0-9_]*$`)
	loginSyntax    = regexp.MustCompile(`^@?[A-Za-z0-9][A-Za-z0-9_-]*$`)
)

// example reads an example's axes and `include` entries, and returns what reads the rest.
func (p *parser) example(from entry) (finish func()) {
	e := &Example{Name: from.key, Definition: digest(from.value), file: p.file, pos: from.pos}
	p.file.Examples = append(p.file.Examples, e)
	if !exampleSyntax.MatchString(e.Name) || len(e.Name) > 100 {
		p.add(from.pos, "%q cannot name an example; use up to 100 letters, digits and - _ . +", e.Name)
	}
	early := map[string]*yaml.Node{}
	for _, field := range p.entries(from.value) {
		early[field.key] = field.value
	}
	names := axisNames(p.file.Axes)
	if early["axes"] != nil {
		names = p.axisList(early["axes"], names)
	}
	for _, name := range names {
		e.Axes = append(e.Axes, p.file.Axis(name))
	}
	if early["values"] != nil {
		p.ownValues(e, early["values"])
	}
	e.rules.include = p.includes(early["include"], e.Axes, true)
	return func() { p.exampleFields(e, from) }
}

func (p *parser) ownValues(e *Example, n *yaml.Node) {
	for _, own := range p.entries(n) {
		i := slices.Index(axisNames(e.Axes), own.key)
		if i < 0 {
			p.addUnknown(own.pos, "axis of "+e.Name, own.key, axisNames(e.Axes))
			continue
		}
		shared := e.Axes[i]
		axis := *shared
		axis.listed = slices.Clone(shared.listed)
		axis.Values = p.values(own.value, &axis, own.pos)
		for _, v := range axis.Values {
			// A bare name takes the attributes that it has at the top of the file.
			if j := slices.IndexFunc(shared.Values, func(s *Value) bool { return s.Requested == v.Requested }); j >= 0 && v.Attrs == nil {
				v.Attrs = shared.Values[j].Attrs
			} else if v.Attrs == nil && v.Float == Fixed {
				v.Attrs = shared.Release(v.Name).Attrs
			}
		}
		shared.listed = append(shared.listed, axis.Values...)
		e.Axes[i] = &axis
	}
}

func (p *parser) exampleFields(e *Example, from entry) {
	in := scope{example: e, keys: append(axisNames(e.Axes), p.file.added...)}
	for _, inc := range e.rules.include {
		for _, b := range inc.values {
			in.keys = append(in.keys, b.Axis.Name)
		}
	}
	s := &e.spec
	seen := p.mapping(from.value, fields{
		"axes": later, "values": later, "include": later,
		"exclude":       func(n *yaml.Node) { e.rules.exclude = p.excludes(n, e.Axes) },
		"dir":           p.templateTo(&s.dir, in),
		"files":         p.templatesTo(&s.files, in),
		"image":         p.templateTo(&s.image, in),
		"dockerfile":    p.templateTo(&s.dockerfile, in),
		"args":          p.variablesTo(&s.args, in),
		"platform":      p.templateTo(&s.platform, in),
		"shell":         p.templateTo(&s.shell, in),
		"env":           p.variablesTo(&s.env, in),
		"secrets":       func(n *yaml.Node) { s.secrets = p.secrets(n) },
		"caches":        func(n *yaml.Node) { s.caches = p.caches(n) },
		"conda":         p.templatesTo(&s.conda, in),
		"hold":          func(n *yaml.Node) { p.holds(e, n) },
		"owners":        func(n *yaml.Node) { e.Owners = p.owners(n) },
		"setup":         func(n *yaml.Node) { s.setup = p.setup(n, in) },
		"build":         p.scriptTo(&s.build),
		"test":          p.scriptTo(&s.test),
		"record":        func(n *yaml.Node) { s.record = p.records(n) },
		"gpu":           p.quantityTo(&s.gpu, in, parseCount),
		"gpu-share":     p.quantityTo(&s.gpuShare, in, parseCount),
		"cuda":          p.templateTo(&s.cuda, in),
		"runs-on":       p.templatesTo(&s.runsOn, in),
		"timeout":       p.quantityTo(&s.timeout, in, parseDuration),
		"memory":        p.quantityTo(&s.memory, in, parseSize),
		"shm":           p.quantityTo(&s.shm, in, parseSize),
		"reports":       p.globsTo(&s.reports, in),
		"artifacts":     p.globsTo(&s.artifacts, in),
		"inspect":       p.globsTo(&s.inspect, in),
		"allow-failure": func(n *yaml.Node) { e.allow = p.allowances(n, in.keys) },
	})
	switch {
	case seen["build"] == nil && seen["test"] == nil:
		p.add(from.pos, "the example %s has nothing to run; give it `build`, `test` or both", e.Name)
	case seen["image"] != nil && seen["dockerfile"] != nil:
		p.errorf(seen["dockerfile"], "an example has `image` or `dockerfile`, not both")
	}
	if seen["args"] != nil && seen["dockerfile"] == nil {
		p.errorf(seen["args"], "`args` are a Dockerfile's arguments; add `dockerfile`, or use `env`")
	}
	p.checkPipes(e)
}

// scriptTo reads a script, or a list of its lines. Nothing expands in a script, so ${axis} in one is a
// mistake that the shell would quietly turn into nothing.
func (p *parser) scriptTo(to *string) func(*yaml.Node) {
	return func(n *yaml.Node) {
		*to = strings.Join(p.texts(n), "\n")
		p.scripts = append(p.scripts, n)
		if strings.TrimSpace(*to) == "" && n.Kind != yaml.MappingNode {
			p.errorf(n, "the script is empty")
		}
		for _, m := range referenceSyntax.FindAllStringSubmatch(*to, -1) {
			key, _, _ := strings.Cut(m[1], ".")
			if p.file.Axis(key) != nil && !setsVariable(*to, key) {
				p.file.notes = append(p.file.notes, Problem{positionOf(n), "nothing expands in a script, so " + m[0] + " is the shell's; the value is in $" + Variable(m[1])})
			}
		}
	}
}

func setsVariable(script, name string) bool {
	return strings.Contains(script, name+"=") || strings.Contains(script, "for "+name+" ")
}

func (p *parser) variablesTo(to *[]variable, in scope) func(*yaml.Node) {
	return func(n *yaml.Node) {
		for _, e := range p.entries(n) {
			if !variableSyntax.MatchString(e.key) {
				p.add(e.pos, "%q cannot name a variable; use letters, digits and _", e.key)
			}
			*to = append(*to, variable{e.key, p.template(e.value, in)})
		}
	}
}

func (p *parser) secrets(n *yaml.Node) []string {
	var names []string
	for _, item := range p.items(n) {
		// What stands here may be the secret itself, so the message does not repeat it.
		if item.Kind != yaml.ScalarNode || !variableSyntax.MatchString(item.Value) {
			p.errorf(item, "`secrets` lists the names of environment variables, never their values")
		}
		names = append(names, item.Value)
	}
	return names
}

func (p *parser) owners(n *yaml.Node) (logins []string) {
	for _, item := range p.items(n) {
		if item.Kind != yaml.ScalarNode || !loginSyntax.MatchString(item.Value) {
			p.errorf(item, "`owners` lists GitHub users, such as octocat; an issue cannot be assigned to a team or an address")
		}
		logins = append(logins, strings.TrimPrefix(item.Value, "@"))
	}
	return logins
}

func (p *parser) caches(n *yaml.Node) []Cache {
	list := []Cache{}
	for _, item := range p.items(n) {
		list = append(list, oneOf(p, item, "cache", allCaches...))
	}
	return list
}

func (p *parser) records(n *yaml.Node) []Pair {
	var list []Pair
	for _, e := range p.entries(n) {
		list = append(list, Pair{e.key, p.text(e.value)})
	}
	return list
}

func (p *parser) globsTo(to *[]template, in scope) func(*yaml.Node) {
	return func(n *yaml.Node) {
		p.templatesTo(to, in)(n)
		for _, t := range *to {
			if err := checkGlob(referenceSyntax.ReplaceAllString(t.text, "x")); err != nil && t.text != "" {
				p.add(t.pos, "%v", err)
			}
		}
	}
}

func (p *parser) quantityTo(to *template, in scope, parse func(string) (int64, error)) func(*yaml.Node) {
	return func(n *yaml.Node) {
		*to = p.template(n, in)
		if to.text != "" && !strings.Contains(to.text, "${") {
			if _, err := parse(to.text); err != nil {
				p.errorf(n, "%v", err)
			}
		}
	}
}

func (p *parser) setup(n *yaml.Node, outer scope) []setupTemplate {
	var steps []setupTemplate
	for _, item := range p.items(n) {
		var step setupTemplate
		if item.Kind == yaml.ScalarNode {
			p.scriptTo(&step.run)(item)
			steps = append(steps, step)
			continue
		}
		for _, e := range p.entries(item) {
			if e.key == "axes" {
				step.axes = p.axisList(e.value, outer.keys)
			}
		}
		in := scope{example: outer.example, keys: step.axes, setup: true}
		seen := p.mapping(item, fields{
			"axes":  later,
			"conda": p.templatesTo(&step.conda, in),
			"files": p.globsTo(&step.files, in),
			"run":   p.scriptTo(&step.run),
		})
		step.narrow = seen["files"] != nil
		if seen["run"] == nil {
			p.errorf(item, "a setup step needs a script in `run`")
		}
		steps = append(steps, step)
	}
	return steps
}

func (p *parser) allowances(n *yaml.Node, keys []string) []Allowance {
	var list []Allowance
	for _, item := range p.items(n) {
		a := Allowance{When: Rule{pos: positionOf(item)}}
		p.mapping(item, fields{
			"when": func(n *yaml.Node) { a.When = p.rule(n, append(p.file.Keys(), keys...)) },
			"kind": func(n *yaml.Node) {
				a.Kind = oneOf(p, n, "kind", record.Kinds...)
				if a.Kind.Infra() {
					p.errorf(n, "%s is the infrastructure's failure, which leaves a cell with no verdict to allow", a.Kind)
				}
			},
			"signature": p.textTo(&a.Signature),
			"test":      p.textTo(&a.Test),
			"until":     p.dateTo(&a.Until),
			"reason":    p.textTo(&a.Reason),
		})
		a.test = NewTestGlob(a.Test)
		list = append(list, a)
	}
	return list
}

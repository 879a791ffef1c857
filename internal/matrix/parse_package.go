package matrix

import (
	"fmt"

	"gopkg.in/yaml.v3"

	"faultline/internal/record"
)

func (p *parser) upstreams(n *yaml.Node) {
	if n == nil {
		return
	}
	p.file.upstreams = map[string]*Upstream{}
	named := map[string]Position{}
	for _, e := range p.entries(n) {
		name := p.packageName(e.key, e.pos, named)
		upstream := &Upstream{}
		before := len(p.List)
		seen := p.mapping(e.value, fields{
			"git":     func(n *yaml.Node) { upstream.Git = p.git(n) },
			"install": p.scriptTo(&upstream.Install),
		})
		if len(seen) == 0 && len(p.List) == before {
			p.add(e.pos, "the upstream %s says nothing; give it `git`, `install` or both", e.key)
		}
		p.file.upstreams[name] = upstream
	}
}

// packageName returns a name in its one spelling, or "" if it is no package's. named has the earlier names of its list.
func (p *parser) packageName(text string, at Position, named map[string]Position) string {
	name, err := record.ParsePackageName(text)
	if err != nil {
		p.add(at, "%v", err)
		return ""
	}
	if first, twice := named[name]; twice {
		p.add(at, "the package %s is given twice; the first is on line %d", name, first.Line)
		return name
	}
	named[name] = at
	return name
}

// oneVersion says what a package can be held at.
func oneVersion(name string) string {
	if record.IsRepository(name) {
		return "one commit, tag or branch"
	}
	return "one exact version"
}

func checkExactVersion(name, version string) error {
	// To an axis the word means the newest release, but a package manager would look for a version of that name.
	if version == "latest" {
		return fmt.Errorf("%s takes %s, not `latest`", name, oneVersion(name))
	}
	return record.CheckPackageVersion(name, version)
}

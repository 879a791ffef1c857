package matrix

import (
	"slices"
	"strings"
	"time"

	"gopkg.in/yaml.v3"

	"faultline/internal/record"
	"faultline/internal/version"
)

// maxAxes keeps the work on a cell small. Real matrices have a tenth of it.
const maxAxes = 1000

func (p *parser) axes(n *yaml.Node) {
	for _, e := range p.entries(n) {
		if len(p.file.Axes) == maxAxes {
			p.add(e.pos, "the file is over the limit of 1,000 axes")
			return
		}
		p.checkKey(e)
		axis := &Axis{Name: e.key}
		values := e.value
		if e.value.Kind == yaml.MappingNode {
			seen := p.mapping(e.value, fields{
				"git":    func(n *yaml.Node) { axis.Git = p.git(n) },
				"values": later, "releases": later,
			})
			if seen["releases"] != nil {
				axis.Releases = p.source(seen["releases"], axis.Git)
			} else if axis.Git != nil && axis.Git.Tag != "" {
				axis.Releases = &Source{Kind: SourceGit, Name: axis.Git.URL, Tag: axis.Git.Tag}
			}
			values = seen["values"]
		}
		axis.Values = p.values(values, axis, e.pos)
		p.file.Axes = append(p.file.Axes, axis)
	}
}

func (p *parser) checkKey(e entry) {
	if !nameSyntax.MatchString(e.key) {
		p.add(e.pos, "%q cannot be part of a variable's name; use letters, digits, - and _", e.key)
	}
}

func (p *parser) values(n *yaml.Node, axis *Axis, at Position) []*Value {
	var values []*Value
	seen := map[string]bool{}
	for _, item := range p.items(n) {
		v := p.value(item, axis)
		if seen[v.Requested] && item.Kind != yaml.SequenceNode {
			p.errorf(item, "the axis %s has the value %q twice", axis.Name, v.Requested)
		}
		seen[v.Requested] = true
		values = append(values, v)
	}
	if len(values) == 0 {
		p.add(at, "the axis %s has no values; list them, as in [11, 17] or {values: [11, 17]}", axis.Name)
	}
	axis.listed = append(axis.listed, values...)
	return values
}

func (p *parser) value(n *yaml.Node, axis *Axis) *Value {
	v := &Value{pos: positionOf(n)}
	if n.Kind != yaml.MappingNode {
		v.Name = p.text(n)
		v.Requested = v.Name
		v.Float = axis.floatOf(v.Name)
		p.checkLatest(n, v, axis)
		return v
	}
	entries := p.entries(n)
	// Beside `name`, words such as `branch` are ordinary attributes.
	named := slices.ContainsFunc(entries, func(e entry) bool { return e.key == "name" })
	for _, e := range entries {
		text := p.text(e.value)
		switch {
		case e.key == "name":
			v.Name = text
			v.Float = axis.floatOf(text)
		case e.key == "branch" && !named && v.Float == Fixed:
			v.Name = text
			v.Float = Branch
		case e.key == "commit" && !named && v.Float == Fixed:
			v.Name = text
			v.Float = Revision
		case e.key == "latest" && !named && v.Float == Fixed:
			within := p.pattern(e.value)
			v.Name = "latest:" + text
			v.Float = Latest
			v.Within = &within
		default:
			p.checkKey(e)
			if v.Attrs == nil {
				v.Attrs = map[string]string{}
			}
			v.Attrs[e.key] = text
		}
	}
	v.Requested = v.Name
	switch {
	case !named && v.Float == Fixed:
		p.errorf(n, "a value with attributes needs a `name` (or `branch`, `commit` or `latest`)")
	case v.IsCommit() && axis.Git == nil:
		p.errorf(n, "a branch or a commit needs a repository; give the axis %s `git: {url: …}`", axis.Name)
	}
	p.checkLatest(n, v, axis)
	return v
}

// checkLatest refuses a `latest` that nothing can resolve, since a script would get the bare word.
func (p *parser) checkLatest(n *yaml.Node, v *Value, axis *Axis) {
	bare := n.Kind == yaml.ScalarNode && v.Name == "latest"
	if (bare || v.Float == Latest) && axis.Releases == nil && !slices.Contains(p.file.added, axis.Name) {
		p.errorf(n, "`latest` needs a list of releases; give the axis %s `releases`, or write {name: latest} for the plain word", axis.Name)
	}
}

func (p *parser) git(n *yaml.Node) *Git {
	git := &Git{}
	if n.Kind == yaml.ScalarNode {
		git.URL = p.text(n)
		return git
	}
	p.mapping(n, fields{
		"url":   p.textTo(&git.URL),
		"tag":   p.tagTo(&git.Tag),
		"paths": func(n *yaml.Node) { git.Paths = p.texts(n) },
	})
	if git.URL == "" {
		p.errorf(n, "`git` needs a `url`")
	}
	return git
}

func (p *parser) tagTo(to *TagFormat) func(*yaml.Node) {
	return func(n *yaml.Node) {
		*to = TagFormat(p.text(n))
		if strings.Count(n.Value, tagPlaceholder) != 1 {
			p.errorf(n, `a tag holds ${version} once, as in "v${version}"`)
		}
	}
}

var sourceKinds = []SourceKind{SourceConda, SourceMaven, SourcePyPI, SourceGit, SourceGitHub, SourceImage, SourceCommand}

func (p *parser) source(n *yaml.Node, git *Git) *Source {
	s := &Source{}
	if n.Kind == yaml.SequenceNode {
		p.releaseList(n, s)
		return s
	}
	readers := fields{
		"list":        func(n *yaml.Node) { p.releaseList(n, s) },
		"tag":         p.tagTo(&s.Tag),
		"url":         p.textTo(&s.URL),
		"prereleases": p.boolTo(&s.Prereleases),
		"timeout": func(n *yaml.Node) {
			timeout, err := parseDuration(n.Value)
			s.Timeout = time.Duration(timeout)
			if err != nil {
				p.errorf(n, "%v", err)
			}
		},
	}
	for _, kind := range sourceKinds {
		readers[string(kind)] = func(n *yaml.Node) {
			if s.Kind != "" {
				p.errorf(n, "`releases` takes one source, and already has %s", s.Kind)
			}
			s.Kind = kind
			s.Name = p.text(n)
		}
	}
	before := len(p.List)
	p.mapping(n, readers)
	if s.Kind == SourceGit && git != nil && slices.Contains([]string{"tags", "true"}, s.Name) {
		s.Name = git.URL
	}
	if s.Tag == "" && git != nil && (s.Kind == SourceGit || s.Kind == SourceGitHub) {
		s.Tag = git.Tag
	}
	switch {
	case len(p.List) > before:
	case s.Kind == "":
		p.errorf(n, "`releases` is a list, or names one source: conda, maven, pypi, git, github, image or command")
	case s.Kind == SourceMaven && !hasTwoParts(s.Name, ":"):
		p.errorf(n, "write Maven coordinates as group:artifact, not %q", s.Name)
	case s.Kind == SourceGitHub && !hasTwoParts(s.Name, "/"):
		p.errorf(n, "write a GitHub repository as owner/name, not %q", s.Name)
	case s.Kind == SourcePyPI && !isPythonName(s.Name):
		p.errorf(n, "write a Python package's name alone, as in numpy, not %q", s.Name)
	case strings.HasPrefix(s.Name, "-"):
		p.errorf(n, "%q is an option, not a name", s.Name)
	}
	return s
}

func isPythonName(text string) bool {
	_, err := record.ParsePackageName(record.PyPI.Name(text))
	return err == nil
}

func hasTwoParts(text, separator string) bool {
	parts := strings.Split(text, separator)
	return len(parts) == 2 && !slices.Contains(parts, "")
}

func (p *parser) releaseList(n *yaml.Node, s *Source) {
	s.Kind = SourceList
	s.Dates = map[string]time.Time{}
	seen := map[string]bool{}
	for _, item := range p.items(n) {
		var name string
		if item.Kind == yaml.MappingNode {
			var date time.Time
			if p.mapping(item, fields{"name": p.textTo(&name), "date": p.dateTo(&date)})["name"] == nil {
				p.errorf(item, "a release with a date needs a `name`")
			}
			s.Dates[name] = date
		} else {
			name = p.text(item)
		}
		if seen[name] {
			p.errorf(item, "the release %q is listed twice", name)
		}
		seen[name] = true
		s.List = append(s.List, name)
	}
	if len(s.List) == 0 {
		p.errorf(n, "the list of releases is empty")
	}
	if !s.isNames() {
		version.Sort(s.List)
	}
}

func (p *parser) dateTo(to *time.Time) func(*yaml.Node) {
	return func(n *yaml.Node) {
		var ok bool
		if *to, ok = ParseDate(n.Value); !ok {
			p.wrongKind(n, "a date such as 2025-03-31")
		}
	}
}

// ParseDate reads a day, or a day and a time as in RFC 3339.
func ParseDate(text string) (time.Time, bool) {
	for _, layout := range []string{time.DateOnly, time.RFC3339} {
		if date, err := time.Parse(layout, text); err == nil {
			return date, true
		}
	}
	return time.Time{}, false
}

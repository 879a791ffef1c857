package matrix

import (
	"slices"
	"strings"
	"time"

	"gopkg.in/yaml.v3"

	"faultline/internal/record"
)

// Hold is an entry of an example's `hold`.
type Hold struct {
	Name string // a package, or an axis
	// Value is the floating value of that axis which is held, as the file has it.
	Value string
	At    string
	// The rest is for reports and for `fix`, and changes nothing that runs.
	Signature string
	Reason    string
	Since     time.Time
}

// holds reads an example's `hold`.
func (p *parser) holds(e *Example, n *yaml.Node) {
	named := map[string]Position{}
	for _, item := range p.items(n) {
		var h Hold
		before := len(p.List)
		seen := p.mapping(item, fields{
			"name":      p.textTo(&h.Name),
			"value":     p.textTo(&h.Value),
			"at":        p.textTo(&h.At),
			"signature": p.textTo(&h.Signature),
			"reason":    p.textTo(&h.Reason),
			"since":     p.dateTo(&h.Since),
		})
		switch {
		case len(p.List) > before:
		case seen["name"] == nil || seen["at"] == nil:
			p.errorf(item, "a hold needs `name` and `at`, as in {name: \"pypi:numpy\", at: 1.26.4}")
		case e.Axis(h.Name) != nil:
			p.holdAxis(e, h, seen)
		default:
			p.holdPackage(e, h, seen, named)
		}
	}
}

func (p *parser) holdPackage(e *Example, h Hold, nodes map[string]*yaml.Node, named map[string]Position) {
	h.Name = p.packageName(h.Name, positionOf(nodes["name"]), named)
	if h.Name == "" {
		return
	}
	if h.Value != "" {
		p.errorf(nodes["value"], "`value` is for the hold of an axis, and %s is a package", h.Name)
	}
	if err := checkExactVersion(h.Name, h.At); err != nil {
		p.errorf(nodes["at"], "%v", err)
	}
	e.Holds = append(e.Holds, h)
	e.spec.holds = append(e.spec.holds, Pair{h.Name, h.At})
}

// holdAxis gives the example its own copy of an axis, in which one floating value is held. The value keeps its name,
// so that its cells keep their IDs and their history.
func (p *parser) holdAxis(e *Example, h Hold, nodes map[string]*yaml.Node) {
	axis := *e.Axis(h.Name)
	var floating []string
	for _, v := range axis.Values {
		if v.Float != Fixed && v.Float != Revision {
			floating = append(floating, v.Requested)
		}
	}
	if h.Value == "" && len(floating) == 1 {
		h.Value = floating[0]
	}
	i := slices.IndexFunc(axis.Values, func(v *Value) bool { return v.Requested == h.Value })
	switch {
	case len(floating) == 0:
		p.errorf(nodes["name"], "no value of %s floats in this example, so there is none to hold; use `values` or `exclude`", h.Name)
	case !slices.Contains(floating, h.Value):
		p.errorf(nodes["name"], "give `value` the floating value of %s that is held: %s", h.Name, strings.Join(floating, ", "))
	case axis.Values[i].HeldAt != "":
		p.errorf(nodes["name"], "%s=%s is held twice", h.Name, h.Value)
	case axis.floatOf(h.At) != Fixed:
		p.errorf(nodes["at"], "%s is held at one release or commit, and %s floats", h.Name, h.At)
	default:
		held := *axis.Values[i]
		held.HeldAt = h.At
		axis.Values = slices.Clone(axis.Values)
		axis.Values[i] = &held
		e.Axes[slices.Index(axisNames(e.Axes), h.Name)] = &axis
		e.Holds = append(e.Holds, h)
	}
}

// Unheld returns a held value as it would be without its hold, and yet to be resolved.
func (v *Value) Unheld() *Value {
	free := &Value{Name: v.Requested, Requested: v.Requested, Attrs: v.Attrs, Float: v.Float, Within: v.Within, pos: v.pos}
	if v.resolved {
		free.Attrs = v.declared
	}
	return free
}

// Reaches reports whether a hold of this name and value has a say in a recorded cell of its example.
func (h Hold) Reaches(c record.Cell) bool {
	return h.VersionIn(c) != ""
}

// Has reports whether a version is the one that is held, or a conda build of it.
func (h Hold) Has(version string) bool {
	return version == h.At || strings.HasPrefix(version, h.At+"=")
}

// VersionIn returns what a recorded cell had of the package or the value that is held, or "".
func (h Hold) VersionIn(c record.Cell) string {
	if h.Value != "" {
		if c.Requested[h.Name] == h.Value {
			return c.Values[h.Name]
		}
		return ""
	}
	if c.Env == nil {
		return ""
	}
	for _, p := range slices.Backward(c.Env.Resolved) {
		if p.Name == h.Name && p.Step != record.ImageStep {
			return p.Version
		}
	}
	return ""
}

// Record returns the hold as reports list it before anything is known of it.
func (h Hold) Record(example string) record.HeldVersion {
	return record.HeldVersion{
		Example:   example,
		Name:      h.Name,
		Value:     h.Value,
		At:        h.At,
		Signature: h.Signature,
		Reason:    h.Reason,
		Since:     h.Since,
		Status:    record.HoldUnchecked,
	}
}

// HoldGroups returns the example's holds in the groups that are watched and lifted together. Those with one signature
// avoid one failure, as the members of a family of packages do.
func (e *Example) HoldGroups() (groups [][]Hold) {
	for _, h := range e.Holds {
		i := slices.IndexFunc(groups, func(group []Hold) bool { return h.Signature != "" && group[0].Signature == h.Signature })
		if i < 0 {
			groups = append(groups, []Hold{h})
		} else {
			groups[i] = append(groups[i], h)
		}
	}
	return groups
}

package workflow

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"gopkg.in/yaml.v3"

	"faultline/internal/matrix"
)

// key is one key of a job's matrix, as matrix.yaml has it. A scalar is its own name. An object or a list gets
// a name, and its leaves become attributes.
type key struct {
	name  string
	names map[string]string // of its values, by identity
	attrs []attribute
}

type attribute struct {
	path []string
	name string // "name" if the leaf is the value's own name
}

// identity is equal for two values that a script cannot tell apart.
func identity(v *value) string {
	if !v.compound() {
		return "=" + v.str()
	}
	var parts []string
	for _, l := range v.leaves() {
		parts = append(parts, fmt.Sprintf("%q=%q", l.path, l.value.str()))
	}
	slices.Sort(parts)
	return strings.Join(parts, " ")
}

// nameKeys names every key and value of the job.
func (j *job) nameKeys() {
	var order []string
	values := map[string][]*value{}
	add := func(word string, v *value) {
		if j.keys[strings.ToLower(word)] == nil {
			k := &key{name: j.claim("", word)}
			j.keys[strings.ToLower(word)] = k
			order = append(order, word)
			if k.name != word {
				j.note(v, "the key %q is called %s here, so that it has a variable of its own", word, k.name)
			}
		}
		values[strings.ToLower(word)] = append(values[strings.ToLower(word)], v)
	}
	for _, axis := range j.axes {
		for _, item := range axis.value.fields {
			add(axis.key, item.value)
		}
	}
	for _, entry := range j.include {
		filter, extra := j.split(entry.value)
		if len(j.matches(filter)) == 0 {
			extra = entry.value.fields
		}
		for _, f := range extra {
			add(f.key, f.value)
		}
	}
	for _, word := range order {
		j.nameValues(j.key(word), values[strings.ToLower(word)])
	}
}

func (j *job) key(word string) *key { return j.keys[strings.ToLower(word)] }

func (j *job) nameValues(k *key, values []*value) {
	k.names = map[string]string{}
	taken := map[string]bool{}
	var compounds []*value
	for _, v := range values {
		if _, seen := k.names[identity(v)]; seen {
			continue
		}
		k.names[identity(v)] = v.str()
		if v.compound() {
			compounds = append(compounds, v)
		} else {
			taken[v.text] = true
		}
		for _, l := range v.leaves() {
			if l.value.printed() != l.value.str() {
				j.note(l.value, "%s stays as it is typed; GitHub gave the steps %s", l.value.text, l.value.printed())
			}
		}
	}
	ownNames := k.nameCompounds(compounds, taken)
	j.addAttributes(k, compounds, ownNames)
}

// nameCompounds names objects and lists, and reports whether each is called by its own `name`.
func (k *key) nameCompounds(compounds []*value, taken map[string]bool) (ownNames bool) {
	ownNames = true
	for _, v := range compounds {
		own := v.get("name").str()
		name := own
		if own == "" || slices.ContainsFunc(compounds, func(other *value) bool { return other != v && other.get("name").str() == own }) {
			name = describe(v)
		}
		name = distinct(name, func(name string) bool { return taken[name] })
		k.names[identity(v)] = name
		taken[name] = true
		ownNames = ownNames && name == own
	}
	return ownNames
}

func (j *job) addAttributes(k *key, compounds []*value, ownNames bool) {
	for _, v := range compounds {
		for _, l := range v.leaves() {
			if k.attribute(l.path) != nil {
				continue
			}
			name := strings.Join(l.path, "-")
			if name == "name" && !ownNames {
				name = "given-name"
			}
			if name != "name" {
				name = j.claim(k.name+".", name)
				name = distinct(name, func(name string) bool {
					return slices.ContainsFunc(k.attrs, func(a attribute) bool { return a.name == name })
				})
			}
			k.attrs = append(k.attrs, attribute{l.path, name})
		}
	}
}

func (k *key) attribute(path []string) *attribute {
	if i := slices.IndexFunc(k.attrs, func(a attribute) bool { return slices.EqualFunc(a.path, path, strings.EqualFold) }); i >= 0 {
		return &k.attrs[i]
	}
	return nil
}

var unfitInName = regexp.MustCompile(`[^\w.+]+`)

// describe makes a name of a value's leaves that is easy to type after --only.
func describe(v *value) string {
	const enough = 40
	name := ""
	for _, l := range v.leaves() {
		if part := strings.Trim(unfitInName.ReplaceAllString(l.value.str(), "-"), "-"); part != "" && len(name)+len(part) <= enough {
			name += "-" + part
		}
	}
	return cmp.Or(strings.TrimPrefix(name, "-"), "value")
}

func distinct(name string, taken func(string) bool) string {
	base := name
	for n := 2; taken(name); n++ {
		name = base + "-" + strconv.Itoa(n)
	}
	return name
}

var unfitInKey = regexp.MustCompile(`^-|[^\w-]+`)

// claim returns the nearest name to word whose variable nothing else in the file has.
func (im *importer) claim(prefix, word string) string {
	name := distinct(cmp.Or(unfitInKey.ReplaceAllString(word, "_"), "_"), func(name string) bool {
		owner, taken := im.variables[matrix.Variable(prefix+name)]
		return taken && owner != prefix+name
	})
	im.variables[matrix.Variable(prefix+name)] = prefix + name
	return name
}

func (k *key) nameOf(v *value) string { return k.names[identity(v)] }

// reference writes the name of a value that its axis lists.
func (k *key) reference(v *value) *yaml.Node {
	if v.compound() {
		return scalar(k.nameOf(v))
	}
	return spelled(v)
}

// declaration writes a value in full. An attribute that it lacks is empty, as in GitHub.
func (k *key) declaration(v *value) *yaml.Node {
	// Bare, these would ask for the newest release, or be a range in an `include` entry.
	special := v.str() == "latest" || strings.IndexAny(strings.TrimSpace(v.str()), "<>=!") == 0
	if !v.compound() && !special && len(k.attrs) == 0 {
		return spelled(v)
	}
	n := flow(mapping())
	put(n, "name", k.reference(v))
	for _, a := range k.attrs {
		if a.name != "name" {
			put(n, a.name, spelled(v.get(a.path...)))
		}
	}
	return n
}

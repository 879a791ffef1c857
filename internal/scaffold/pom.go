package scaffold

import (
	"cmp"
	"encoding/xml"
	"io"
	"io/fs"
	"path"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/text/encoding/htmlindex"

	"faultline/internal/version"
)

// element is XML of any shape, since a POM's properties and its plugins' settings have no fixed one.
type element struct {
	XMLName    xml.Name
	Text       string     `xml:",chardata"`
	Attributes []xml.Attr `xml:",any,attr"`
	Children   []element  `xml:",any"`
}

// all returns the elements at the end of a path of names.
func (e element) all(names ...string) []element {
	if len(names) == 0 {
		return []element{e}
	}
	var found []element
	for _, child := range e.Children {
		if child.XMLName.Local == names[0] {
			found = append(found, child.all(names[1:]...)...)
		}
	}
	return found
}

func (e element) text(names ...string) string {
	if found := e.all(names...); len(found) > 0 {
		return strings.TrimSpace(found[0].Text)
	}
	return ""
}

// allText returns the text and the attributes of the element and of all inside it, each on a line.
func (e element) allText() string {
	lines := []string{strings.TrimSpace(e.Text)}
	for _, attribute := range e.Attributes {
		lines = append(lines, attribute.Value)
	}
	for _, child := range e.Children {
		lines = append(lines, child.allText())
	}
	return strings.Join(lines, "\n")
}

// reactor is a POM with its modules. Its parts are those of them all, the top's first.
type reactor struct {
	poms       []element
	folders    []string // of each POM
	parents    []string // the artifacts of those in the folders above
	parts      element  // with their profiles that are active by default
	properties map[string]string
}

func parsePOM(text string) (pom element, err error) {
	decoder := xml.NewDecoder(strings.NewReader(text))
	decoder.Entity = xml.HTMLEntity
	decoder.CharsetReader = func(label string, in io.Reader) (io.Reader, error) {
		encoding, err := htmlindex.Get(label)
		if err != nil {
			return nil, err
		}
		return encoding.NewDecoder().Reader(in), nil
	}
	return pom, decoder.Decode(&pom)
}

func isActiveByDefault(profile element) bool {
	return profile.text("activation", "activeByDefault") == "true"
}

func (r *reactor) add(dir fs.FS, folder string, pom element, seen map[string]bool) {
	r.poms = append(r.poms, pom)
	r.folders = append(r.folders, folder)
	for _, module := range r.addParts(pom).all("modules", "module") {
		below := path.Join(folder, strings.TrimSuffix(module.text(), "pom.xml"))
		if child, err := parsePOM(readText(dir, path.Join(below, "pom.xml"))); err == nil && !seen[below] {
			seen[below] = true
			r.add(dir, below, child, seen)
		}
	}
}

// inherit adds what a parent says, but not its modules.
func (r *reactor) inherit(parent element) {
	r.parents = append(r.parents, parent.text("artifactId"))
	r.addParts(parent)
}

// addParts returns the POM with its default profiles merged in.
func (r *reactor) addParts(pom element) element {
	for _, profile := range pom.all("profiles", "profile") {
		if isActiveByDefault(profile) {
			pom.Children = slices.Concat(profile.Children, pom.Children)
		}
	}
	r.parts.Children = append(r.parts.Children, pom.Children...)
	for _, list := range pom.all("properties") {
		for _, property := range list.Children {
			if _, set := r.properties[property.XMLName.Local]; !set {
				r.properties[property.XMLName.Local] = property.text()
			}
		}
	}
	return pom
}

var propertySyntax = regexp.MustCompile(`\$\{([\w.-]+)\}`)

// resolve fills in properties, and returns "" if one is unknown.
func (r *reactor) resolve(text string) string {
	const maxDepth, maxLength = 10, 1000
	for depth := 0; depth < maxDepth && len(text) < maxLength; depth++ {
		text = propertySyntax.ReplaceAllStringFunc(text, func(m string) string { return cmp.Or(r.properties[m[2:len(m)-1]], m) })
	}
	if strings.Contains(text, "${") {
		return ""
	}
	return text
}

func (r *reactor) dependencies() []element {
	return slices.Concat(r.parts.all("dependencyManagement", "dependencies", "dependency"), r.parts.all("dependencies", "dependency"))
}

// dependency returns the version of the first dependency that matches, the property that alone sets it, if one
// does, and its artifact.
func (r *reactor) dependency(group, prefix string) (name, property, artifact string) {
	for _, d := range r.dependencies() {
		name = r.resolve(d.text("version"))
		if r.resolve(d.text("groupId")) == group && strings.HasPrefix(d.text("artifactId"), prefix) && version.Is(name) {
			return name, find(`^\$\{([\w.-]+)\}$`, d.text("version")), r.resolve(d.text("artifactId"))
		}
	}
	return "", "", ""
}

func (r *reactor) plugins(artifact string) []element {
	all := slices.Concat(r.parts.all("build", "plugins", "plugin"), r.parts.all("build", "pluginManagement", "plugins", "plugin"))
	return slices.DeleteFunc(all, func(e element) bool { return !strings.Contains(e.text("artifactId"), artifact) })
}

// inactiveProfiles returns the profiles that only -P or some condition switches on.
func (r *reactor) inactiveProfiles() []element {
	return slices.DeleteFunc(r.parts.all("profiles", "profile"), isActiveByDefault)
}

// activeBuildText returns all that the plugins of an ordinary build are told.
func (r *reactor) activeBuildText() string {
	return element{Children: r.parts.all("build", "plugins")}.allText()
}

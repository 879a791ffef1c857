package scaffold

import (
	"cmp"
	"io/fs"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"
)

// gradleBuild is the text of a build, in Groovy or Kotlin. It is read by the usual ways to write one, since only
// Gradle can evaluate it.
type gradleBuild struct {
	dir        fs.FS
	files      []string
	settings   string
	scripts    string // of the root and all its subprojects
	properties string
	catalog    versionCatalog
	ownLayout  bool // whether it names the folders of its sources
}

// versionCatalog is gradle/libs.versions.toml. Its entries are strings or tables.
type versionCatalog struct {
	Versions, Libraries map[string]any
}

func loadGradle(dir fs.FS) *gradleBuild {
	b := &gradleBuild{dir: dir, files: listFiles(dir), properties: readText(dir, "gradle.properties")}
	b.settings = withoutComments(readText(dir, "settings.gradle", "settings.gradle.kts"))
	scripts := slices.DeleteFunc(matching(`\.gradle(\.kts)?$`, b.files), func(file string) bool {
		isBuildFile := gradleName.MatchString(file)
		return isBuildFile && !b.includes(file)
	})
	b.scripts = withoutComments(readText(dir, scripts...))
	b.ownLayout = has(`(?i)srcDirs?\b`, b.scripts)
	_ = toml.Unmarshal([]byte(readText(dir, "gradle/libs.versions.toml")), &b.catalog) // Gradle will say what is wrong with it
	return b
}

// hasProject reports whether a folder is the root, or one that the settings name.
func (b *gradleBuild) hasProject(folder string) bool {
	if folder == "." {
		return true
	}
	if exists(b.dir, folder+"/settings.gradle") || exists(b.dir, folder+"/settings.gradle.kts") {
		return false
	}
	if has(`listFiles|eachDir|eachFile|\.walk|fileTree`, b.settings) { // the settings look for their projects
		return true
	}
	return has(`["':/-]`+regexp.QuoteMeta(path.Base(folder))+`["'/]`, b.settings)
}

// isBuildLogic reports whether a folder holds the build's own plugins, whose tests `gradle test` does not run.
func (b *gradleBuild) isBuildLogic(folder string) bool {
	builds := append(findAll(`includeBuild\W+?["']([^"']+)`, b.settings), "buildSrc")
	return slices.ContainsFunc(builds, func(build string) bool { return within(folder, path.Clean(build)) })
}

func (b *gradleBuild) includes(file string) bool {
	return strings.Contains(path.Base(file), ".gradle") && (b.hasProject(path.Dir(file)) || b.isBuildLogic(path.Dir(file)))
}

// runs reports whether a file is in a project's `test` source set. Others, such as testFixtures, have tasks of their own.
func (b *gradleBuild) runs(file string) bool {
	module, ok := moduleOfTest(file, b.ownLayout)
	inOtherSet := has(`(^|/)src/test[^/]`, file)
	return ok && !inOtherSet && b.hasProject(module)
}

// gradleArtifact is a dependency. Variable is the one that gives its version, if one does.
type gradleArtifact struct{ group, name, version, variable string }

// The ways to name a dependency. Each has the groups: group, name, version.
var gradleDependencies = []*regexp.Regexp{
	regexp.MustCompile(`["']([\w.-]+):([\w.${}-]+):([^"':@\s]+(?:, *[^"':@\s]+)?)[^"'\n]*["']`),
	regexp.MustCompile(`["']([\w.-]+):([\w.-]+)[^\n]*?:["'] *\+ *([\w.]+)`),
	regexp.MustCompile(`group *[:=] *["']([\w.-]+)["'], *name *[:=] *["']([^"']+)["'], *version *[:=] *["']?([^"'\s)]+)`),
}

func (b *gradleBuild) artifacts() (all []gradleArtifact) {
	for _, syntax := range gradleDependencies {
		for _, m := range syntax.FindAllStringSubmatch(b.scripts, -1) {
			a := gradleArtifact{group: m[1], name: m[2], version: m[3]}
			if variable := find(`^\$?\{?(?:\w+\.)*([A-Za-z]\w*)\}?$`, m[3]); variable != "" && !floatingMavenVersion.MatchString(m[3]) {
				a.variable = variable
				a.version = b.valueOf(variable)
			}
			a.name = gradleVariable.ReplaceAllStringFunc(a.name, func(reference string) string {
				return cmp.Or(b.valueOf(strings.Trim(reference, "${}")), reference)
			})
			all = append(all, a)
		}
	}
	for _, alias := range slices.Sorted(maps.Keys(b.catalog.Libraries)) {
		all = append(all, b.catalog.artifact(alias))
	}
	return all
}

var gradleVariable = regexp.MustCompile(`\$\{?\w+\}?`)

// definition returns the right-hand side with which a script gives a variable its value.
func (b *gradleBuild) definition(variable string) string {
	return find(`\b`+regexp.QuoteMeta(variable)+`\b(?: *: *String\??)? *= *([^=\n].*)`, b.scripts)
}

// valueOf returns a variable's value: that of the property behind it, or else the last string in its definition.
func (b *gradleBuild) valueOf(variable string) string {
	inProperties := find(`(?m)^`+regexp.QuoteMeta(b.propertyBehind(variable))+` *[=:] *(\S+)`, b.properties)
	return cmp.Or(inProperties, find(`["'](\d[^"']*|latest\.\w+)["'][^"']*$`, b.definition(variable)))
}

// propertyBehind returns the project property that sets a variable, or "". A script's own assignment wins over -P.
func (b *gradleBuild) propertyBehind(variable string) string {
	if variable == "" {
		return ""
	}
	definition := b.definition(variable)
	if definition == "" {
		return variable
	}
	return find(`\b(?:findProperty|gradleProperty|hasProperty|property)\( *["']([\w.-]+)["']`, definition)
}

func (c versionCatalog) artifact(alias string) gradleArtifact {
	coordinates, _ := c.Libraries[alias].(string)
	if table, ok := c.Libraries[alias].(map[string]any); ok {
		group, _ := table["group"].(string)
		name, _ := table["name"].(string)
		module, _ := table["module"].(string)
		coordinates = cmp.Or(module, group+":"+name) + ":" + c.version(table["version"])
	}
	parts := append(strings.Split(coordinates, ":"), "", "")
	return gradleArtifact{group: parts[0], name: parts[1], version: parts[2]}
}

// version reads "1.0", {ref = "name"} and {strictly = "1.0"}.
func (c versionCatalog) version(entry any) string {
	if table, ok := entry.(map[string]any); ok && table["ref"] != nil {
		name, _ := table["ref"].(string)
		entry = c.Versions[name]
	}
	if table, ok := entry.(map[string]any); ok {
		for _, key := range []string{"strictly", "require", "prefer"} {
			if text, ok := table[key].(string); ok {
				return text
			}
		}
	}
	text, _ := entry.(string)
	return text
}

// javaLevels returns the levels of Java that the projects are compiled for.
func (b *gradleBuild) javaLevels() (levels []int) {
	for _, level := range findAll(`(?:source|target)Compatibility *=? *(?:JavaVersion\.VERSION_|["'])?(\d[\d._]*)`, b.scripts) {
		levels = append(levels, major(strings.ReplaceAll(level, "_", ".")))
	}
	for _, level := range findAll(`\brelease(?: *= *|\.set\()(\d+)\b`, b.scripts) {
		levels = append(levels, major(level), 9) // which brought --release
	}
	return levels
}

// toolchains returns the JDKs that the build asks for by number, the newest first.
func (b *gradleBuild) toolchains() (jdks []int) {
	asked := findAll(`(?:JavaLanguageVersion\.of|jvmToolchain)\( *["']?([\w.]+)`, b.scripts)
	asked = append(asked, findAll(`(libs\.versions\.[\w.]+)\.map\W+JavaLanguageVersion`, b.scripts)...)
	for _, term := range asked {
		if alias := find(`^libs\.versions\.(.+?)(?:\.get\b.*)?$`, term); alias != "" {
			term = b.catalog.version(cmp.Or(b.catalog.Versions[alias], b.catalog.Versions[strings.ReplaceAll(alias, ".", "-")]))
		} else if !has(`^\d`, term) {
			variable, _, _ := strings.Cut(term, ".")
			term = cmp.Or(b.valueOf(variable), find(`^(\d+)\s*$`, b.definition(variable)))
		}
		if n := major(term); n > 0 && !slices.Contains(jdks, n) {
			jdks = append(jdks, n)
		}
	}
	slices.Sort(jdks)
	slices.Reverse(jdks)
	return jdks
}

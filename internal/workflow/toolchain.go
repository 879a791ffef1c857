package workflow

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"
)

// toolchain is what takes the place of a job's setup actions. A tool that every cell needs in a version that is
// known now is one of the example's `conda` packages. Any other is installed by the script, at its step.
type toolchain struct {
	conda      []string
	shared     []string // the names in conda
	installed  []string // the names that the script installs
	private    bool     // each cell needs interpreters of its own
	hasProfile bool
}

var (
	plainVersion = regexp.MustCompile(`^\d+(\.\d+)*$`)
	versionRange = regexp.MustCompile(`^([<>=!~]=?\d[\d.*]*,?)+$`)
	// needsOwnTools matches commands that install into an interpreter's folder, and variables that only gh_install sets.
	needsOwnTools = regexp.MustCompile(`uv pip .*--system|UV_SYSTEM_PYTHON|(?i:virtualenvs[._]create[ =]+false)|` +
		`npm .*( -g\b|--global)|corepack enable|JAVA_HOME_\d+_X64|pythonLocation|Python3?_ROOT_DIR`)
)

func (c *toolchain) has(name string) bool {
	return slices.Contains(c.shared, name) || slices.Contains(c.installed, name)
}

// isActive reports whether the example has this package, and no step has installed another version of it.
func (c *toolchain) isActive(name, constraint string) bool {
	return slices.Contains(c.conda, name+constraint) && !slices.Contains(c.installed, name)
}

// add gives the example a package, unless it has the tool already.
func (c *toolchain) add(name, constraint string) {
	if !c.has(name) {
		c.conda = append(c.conda, name+constraint)
		c.shared = append(c.shared, name)
	}
}

// addBuildTools adds the tools that GitHub's runners have, and that the script runs with the JDK from conda.
func (c *toolchain) addBuildTools(script string) {
	if c.has("sbt") || c.has("gradle") {
		c.add("openjdk", "=17") // the default of GitHub's Ubuntu; conda would choose the newest
	}
	for _, tool := range []struct{ command, conda string }{{"mvn", "maven"}, {"sbt", "sbt"}, {"gradle", "gradle"}} {
		if c.has("openjdk") && regexp.MustCompile(`(?m)^[^#\n]*(^|[\s;&('])`+tool.command+`\s`).MatchString(script) {
			c.add(tool.conda, "")
		}
	}
}

// condaVersion respells a version as conda has it. scripts/install.sh does the same at run time.
func condaVersion(name, version string) string {
	version = strings.TrimSuffix(strings.TrimPrefix(strings.TrimSpace(version), "v"), ".x")
	if name == "openjdk" && version == "1.8" {
		return "8"
	}
	return version
}

// install carries out a stand-in's `uses: install`. With `optional`, the tool is left out unless each cell's
// version is known, and is one that conda may have.
func (t *translator) install(b *block, st *step) {
	name := st.get("with", "package").str()
	version := t.wantedVersion(st, name)
	if version == nil {
		return
	}
	t.checkDistribution(st, version)
	constraint, isFixed := t.constraint(name, version)
	isPrivate := t.tools.private && slices.Contains([]string{"python", "nodejs", "openjdk"}, name)
	canShare := isFixed && !isPrivate && !t.tools.has(name)
	switch {
	case isFixed && constraint == "" && !isPrivate:
		t.tools.add(name, "")
		return
	case isFixed && t.tools.isActive(name, constraint):
		return
	case st.get("with", "optional").truthy() && (!isFixed || st.conditional || t.oddVersions(name, version) != nil):
		return
	case canShare && !st.conditional:
		t.tools.add(name, constraint)
	default:
		t.tools.add("micromamba", "")
		t.tools.installed = append(t.tools.installed, name)
		b.command = "gh_install " + name + " " + t.word(version)
	}
	for _, odd := range t.oddVersions(name, version) {
		t.noteStep(st, "conda may have no "+name+"="+odd+"; that cell then fails")
	}
}

// wantedVersion returns nil if there is none.
func (t *translator) wantedVersion(st *step, name string) *expr {
	version := st.scope.text(st.get("with", "version").str())
	if !t.never(version, assumeNothing) {
		return version
	}
	file, _ := st.scope.text(st.get("with", "file").str()).eval(facts{})
	found := t.versionIn(path.Clean(file.str()))
	if found == "" {
		t.lose(st.get("with", "action").str() + " with no version that can be read")
		return nil
	}
	t.noteStep(st, "the version of "+name+", "+found+", is copied from "+file.str())
	return literal(textValue(found))
}

// versionIn reads a file such as .java-version, or pyproject.toml's requires-python. It returns "" if it cannot.
func (t *translator) versionIn(file string) string {
	data, _ := t.repository.read(file)
	version := strings.TrimSpace(string(data))
	if path.Base(file) == "pyproject.toml" {
		var settings struct {
			Project struct {
				RequiresPython string `toml:"requires-python"`
			}
		}
		_ = toml.Unmarshal(data, &settings) // a broken file has no version
		version = strings.ReplaceAll(settings.Project.RequiresPython, " ", "")
	}
	if !plainVersion.MatchString(strings.TrimPrefix(version, "v")) && !versionRange.MatchString(version) {
		return ""
	}
	return version
}

// constraint returns what follows a package's name in `conda`, if that can say which version each cell needs.
func (t *translator) constraint(name string, version *expr) (constraint string, ok bool) {
	if v, known := version.eval(facts{}); known {
		switch fixed := condaVersion(name, v.str()); {
		case fixed == "latest":
			return "", true
		case versionRange.MatchString(fixed):
			return fixed, true
		default:
			return "=" + strings.ReplaceAll(fixed, "${", "$${"), !strings.Contains(fixed, "\n")
		}
	}
	template, ok := t.template(version)
	template = strings.TrimSuffix(template, ".x")
	values, _ := t.valuesOf(version, assumeNothing)
	for _, v := range values {
		asWritten := v.str()
		if parts := concatenated(version); parts[len(parts)-1].literal != nil {
			asWritten = strings.TrimSuffix(asWritten, ".x")
		}
		isSpecial := asWritten == "latest" || versionRange.MatchString(asWritten) || strings.Contains(asWritten, "\n")
		if isSpecial || condaVersion(name, asWritten) != asWritten {
			return "", false
		}
	}
	return "=" + template, ok
}

// oddVersions returns those that are not spelled as conda's are, such as pypy3.10.
func (t *translator) oddVersions(name string, version *expr) []string {
	var odd []string
	values, _ := t.valuesOf(version, assumeNothing)
	for _, v := range values {
		for line := range strings.Lines(v.str()) {
			spelled := condaVersion(name, line)
			if spelled != "latest" && !plainVersion.MatchString(spelled) && !versionRange.MatchString(spelled) {
				odd = append(odd, spelled)
			}
		}
	}
	return odd
}

// checkDistribution refuses cells that differ in the JDK's vendor and not in its version. conda has one build of
// each JDK, so such an axis would test nothing.
func (t *translator) checkDistribution(st *step, version *expr) {
	vendors, known := t.valuesOf(st.scope.text(st.get("with", "distribution").str()), assumeNothing)
	versions, versionsKnown := t.valuesOf(version, assumeNothing)
	vendorOf := map[string]string{}
	for i, vendor := range vendors {
		key := ""
		if versionsKnown {
			key = versions[i].str()
		}
		if other, found := vendorOf[key]; found && other != vendor.str() {
			known = false
		}
		vendorOf[key] = vendor.str()
	}
	if !known {
		t.lose(st.get("with", "action").str() + " with several distributions of one JDK")
	}
}

// trustDeclared puts the declared values of variables in their place, so that a setup action can become a package.
// The script checks that no earlier step has changed them.
func (t *translator) trustDeclared(b *block, e *expr) *expr {
	return e.replaceVariables(func(original *expr) *expr {
		v := original.variable
		if _, known := t.valuesOf(original, assumeUnchanged); !known || v.certain {
			return original
		}
		declared := t.trustDeclared(b, v.declared)
		message := "an earlier step has changed " + v.label + ", by which the tools of this example were chosen"
		check := "[ " + t.word(original) + " = " + t.word(declared) + " ] || { echo " + quote(message) + " >&2; exit 1; }"
		if !slices.Contains(b.checks, check) {
			b.checks = slices.Concat(b.checks, t.lookups, []string{check})
		}
		t.lookups = nil
		return declared
	})
}

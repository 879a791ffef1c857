package scaffold

import (
	"cmp"
	"fmt"
	"io/fs"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"faultline/internal/shell"
)

// poetrySettings is [tool.poetry]. A dependency is a constraint, a table, or a list of tables.
type poetrySettings struct {
	Name         string
	PackageMode  *bool `toml:"package-mode"`
	Dependencies map[string]any
	Development  map[string]any `toml:"dev-dependencies"`
	Extras       map[string][]string
	Group        map[string]struct{ Dependencies map[string]any }
}

// installPoetryProject has pip do the installing, since Faultline can neither see nor hold what Poetry installs.
func installPoetryProject(e *Example, dir fs.FS, p *pyproject) (pythonNeeds, string) {
	poetry := cmp.Or(p.Tool.Poetry, &poetrySettings{})
	e.Name = cmp.Or(e.Name, poetry.Name)
	extra, standardGroup, needs := p.testNeeds()
	needs.readLock(e, dir, "poetry.lock")
	if python, ok := poetry.Dependencies["python"].(string); ok {
		needs.python = standardConstraint(python)
	}
	groups := map[string][]string{}
	for name, group := range poetry.Group {
		groups[name] = poetryRequirements(group.Dependencies)
	}
	if poetry.Development != nil {
		groups["dev"] = append(groups["dev"], poetryRequirements(poetry.Development)...)
	}
	chosen := poetryGroupsForTests(groups)
	var ofGroups []string
	for _, name := range chosen {
		ofGroups = append(ofGroups, groups[name]...)
	}
	main := poetryRequirements(poetry.Dependencies)
	needs.requirements = slices.Concat(needs.requirements, main, ofGroups)
	for _, name := range slices.Sorted(maps.Keys(poetry.Dependencies)) {
		if table, ok := poetry.Dependencies[name].(map[string]any); ok && table["path"] != nil {
			e.needs(fmt.Sprint(table["path"]))
		}
	}
	if p.Project.Extras == nil {
		p.Project.Extras = poetry.Extras
	}

	var arguments []string
	isPackage := p.BuildSystem.Backend != "" && (poetry.PackageMode == nil || *poetry.PackageMode)
	if isPackage {
		arguments = p.itself(extra)
	}
	if needs.locked != nil {
		needs.newTools = true
		if standardGroup != "" {
			chosen = appendNew(chosen, standardGroup)
		}
		return needs, installPoetryLock(e, needs, chosen, extra, arguments)
	}
	if !isPackage {
		arguments = slices.Concat(p.Project.Dependencies, p.Project.Extras[extra], main)
	}
	if standardGroup != "" {
		arguments = append(arguments, "--group", standardGroup)
	}
	if len(ofGroups) > 0 || !isPackage {
		e.note("pip cannot read Poetry's own lists of packages, so `build` has a copy; keep it in step with pyproject.toml")
	}
	return needs, pipInstall(needs, append(arguments, ofGroups...))
}

// installPoetryLock has Poetry write its lock file as requirements. Itself is how pip installs the package, if it is one.
func installPoetryLock(e *Example, needs pythonNeeds, groups []string, extra string, itself []string) string {
	e.Conda = append(e.Conda, "poetry", "poetry-plugin-export")
	export := []string{"poetry", "export", "--without-hashes", "--only", strings.Join(append([]string{"main"}, groups...), ",")}
	if extra != "" {
		export = append(export, "--extras", extra)
	}
	const file = `"$FAULTLINE_PRIVATE/requirements.txt"`
	script := createVenv + "\n# pip installs, since Faultline can neither see nor hold what Poetry does.\n" +
		shell.Join(export...) + " --output " + file + "\npython -m pip install -r " + file
	if !needs.has("pytest") {
		script += " pytest"
	}
	if itself != nil {
		script += "\npython -m pip install --no-deps " + shell.Join(itself...)
	}
	return script
}

// poetryGroupsForTests returns the group for tests, and that for developers, which `poetry install` would add.
func poetryGroupsForTests(groups map[string][]string) []string {
	names := slices.Sorted(maps.Keys(groups))
	chosen := matching(`^dev$`, names)
	if name := forTests(names, func(name string) []string { return groups[name] }); name != "" {
		return appendNew(chosen, name)
	}
	return chosen
}

// poetryRequirements writes Poetry's dependencies as pip takes them. Those of extras are left out.
func poetryRequirements(dependencies map[string]any) (requirements []string) {
	for _, name := range slices.Sorted(maps.Keys(dependencies)) {
		alternatives, isList := dependencies[name].([]any)
		if !isList {
			alternatives = []any{dependencies[name]}
		}
		for _, dependency := range alternatives {
			table, isTable := dependency.(map[string]any)
			if !isTable {
				table = map[string]any{"version": dependency}
			}
			if name != "python" && table["optional"] != true {
				requirements = append(requirements, poetryRequirement(name, table))
			}
		}
	}
	return requirements
}

func poetryRequirement(name string, table map[string]any) string {
	text := func(key string) string {
		value, _ := table[key].(string)
		return value
	}
	if text("path") != "" {
		return "./" + text("path")
	}
	if extras := words(table["extras"]); extras != nil {
		name += "[" + strings.Join(extras, ",") + "]"
	}
	requirement := name + standardConstraint(text("version"))
	if text("git") != "" {
		requirement = strings.TrimSuffix(name+" @ git+"+text("git")+"@"+cmp.Or(text("rev"), text("tag"), text("branch")), "@")
	} else if text("url") != "" {
		requirement = name + " @ " + text("url")
	}
	var markers []string
	for _, m := range poetryClause.FindAllStringSubmatch(standardConstraint(text("python")), -1) {
		markers = append(markers, fmt.Sprintf("python_full_version %s %q", m[1], m[2]))
	}
	if text("markers") != "" {
		markers = append(markers, "("+text("markers")+")")
	}
	if text("platform") != "" {
		markers = append(markers, fmt.Sprintf("sys_platform == %q", text("platform")))
	}
	if markers == nil {
		return requirement
	}
	return requirement + " ; " + strings.Join(markers, " and ")
}

var poetryClause = regexp.MustCompile(`([\^~<>=!]*)\s*(\d[\w.*+!-]*)`)

// standardConstraint turns ^1.2 into >=1.2,<2, and ~1.2 into >=1.2,<1.3. pip has no "or", so the last alternative is taken.
func standardConstraint(constraint string) string {
	var clauses []string
	for _, m := range poetryClause.FindAllStringSubmatch(constraint[strings.LastIndex(constraint, "|")+1:], -1) {
		numbers := strings.Split(find(`^(\d+(?:\.\d+)*)`, m[2]), ".")
		switch m[1] {
		case "^":
			fixed := slices.IndexFunc(numbers, func(n string) bool { return n != "0" })
			if fixed < 0 {
				fixed = len(numbers) - 1
			}
			clauses = append(clauses, ">="+m[2], "<"+nextSeries(numbers[:fixed+1]))
		case "~":
			clauses = append(clauses, ">="+m[2], "<"+nextSeries(numbers[:min(2, len(numbers))]))
		case "", "=":
			clauses = append(clauses, "=="+m[2])
		default:
			clauses = append(clauses, m[1]+m[2])
		}
	}
	return strings.Join(clauses, ",")
}

func nextSeries(numbers []string) string {
	last, _ := strconv.Atoi(numbers[len(numbers)-1])
	return strings.Join(append(slices.Clone(numbers[:len(numbers)-1]), strconv.Itoa(last+1)), ".")
}

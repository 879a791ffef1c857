package resolved

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"faultline/internal/record"
)

// Limits are what a project's own text says to pip, uv and conda that could keep a package from its newest version.
// These tools cannot be told to prefer a version, so this is how to know what a checkout has changed.
//
// The text is not parsed as any one format. A limit too many only makes a package float that could have been held.
type Limits struct {
	clauses map[string][]string // by the name as PyPI spells it
	options []string
}

const (
	namePattern    = `([A-Za-z0-9][\w.-]*)(?:\[[^\]\n]*\])?`
	versionPattern = `[ \t]*\d[\w.*+!|=]*`
	operator       = `[<>=!~^]{1,3}`
)

var (
	// requirement matches numpy<2, "numpy >=1.20, <2", numpy = "^1.20", numpy=1.26=py311_0 and numpy 1.26.*.
	requirement = regexp.MustCompile(namePattern + `(?:[ \t]*=[ \t]*["']|[ \t]*\(|[ \t]+|\b)` +
		`((?:` + operator + `)?` + versionPattern + `(?:[ \t]*,[ \t]*` + operator + versionPattern + `)*)`)
	indexOption = regexp.MustCompile(`--pre\b|--prerelease[ =]\S+|(?:--(?:extra-)?index(?:-url)?|--find-links|--channel|` +
		`(?:PIP|UV|CONDA)_(?:\w*INDEX\w*|FIND_LINKS|PRE\w*|CHANNELS))[ =]\S+|channels:(?:\s+- .*)+|channels:.*`)
	listsRequirements = regexp.MustCompile(`(?i)^[^.]*$|\.(txt|in|toml|cfg|ini|ya?ml|sh|bash|mk)$|^(setup|noxfile)\.py$`)
)

// MayListRequirements reports whether a file is of a kind that names packages to install.
func MayListRequirements(file string) bool { return listsRequirements.MatchString(path.Base(file)) }

// ReadLimits returns the limits in some texts.
func ReadLimits(texts ...string) Limits {
	l := Limits{clauses: map[string][]string{}}
	for _, text := range texts {
		l.options = append(l.options, indexOption.FindAllString(text, -1)...)
		for _, m := range requirement.FindAllStringSubmatch(text, -1) {
			name := record.PyPI.Name(m[1])
			for clause := range strings.SplitSeq(strings.Join(strings.Fields(m[2]), ""), ",") {
				if !strings.HasPrefix(clause, ">") {
					l.clauses[name] = append(l.clauses[name], clause)
				}
			}
		}
	}
	return l
}

// IsLimitedByText reports whether a package's Asked comes from Limits.
func IsLimitedByText(p record.Package) bool {
	ecosystem, _ := record.SplitName(p.Name)
	return p.Step != record.ImageStep && (ecosystem == record.PyPI || ecosystem == record.Conda)
}

// Asked returns what a package's Asked is under all of the limits.
func Asked(p record.Package, limits ...Limits) string {
	if !IsLimitedByText(p) {
		return p.Asked
	}
	_, own := record.SplitName(p.Name)
	var clauses []string
	for _, l := range limits {
		clauses = append(clauses, l.clauses[record.PyPI.Name(own)]...)
	}
	slices.Sort(clauses)
	return strings.Join(slices.Compact(clauses), ",")
}

// IndexOptions returns the options that say where to look, with no credentials.
func IndexOptions(limits ...Limits) (options []string) {
	for _, l := range limits {
		for _, option := range l.options {
			options = append(options, credentials.ReplaceAllString(option, "$1$2"))
		}
	}
	slices.Sort(options)
	return slices.Compact(options)
}

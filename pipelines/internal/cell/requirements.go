package cell

import (
	"context"
	"maps"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"faultline/internal/matrix"
	"faultline/internal/record"
	"faultline/pipelines/internal/releases"
	"faultline/pipelines/internal/resolved"
	"faultline/pipelines/internal/sandbox"
)

// maxRequirements bounds the size of a file that is read as a list of requirements.
const maxRequirements = 256 << 10

// requirements returns the text of the example's files that may say what to install. The matrix file is left out,
// since only part of it is about any one cell.
func (s *source) requirements(matrixFile string) (texts []string) {
	for _, name := range s.all.Paths {
		if !resolved.MayListRequirements(name) || filepath.Base(name) == filepath.Base(matrixFile) {
			continue
		}
		file := filepath.Join(s.all.Root, name)
		if info, err := os.Lstat(file); err != nil || !info.Mode().IsRegular() || info.Size() > maxRequirements {
			continue
		}
		if data, err := os.ReadFile(file); err == nil {
			// pip reads what PowerShell's `pip freeze >` writes.
			text, _, _ := transform.Bytes(unicode.BOMOverride(transform.Nop), data)
			texts = append(texts, string(text))
		}
	}
	return texts
}

func stepsOf(spec *matrix.Spec) []matrix.Step {
	return append(slices.Clip(spec.Setup), spec.Build, spec.Test)
}

// scriptsOf returns a cell's scripts with its variables filled in, then its `conda:` entries and those variables.
func scriptsOf(spec *matrix.Spec, other func(name string) string) (texts []string) {
	for _, step := range stepsOf(spec) {
		variables := map[string]string{}
		for _, v := range step.Env {
			variables[v.Name] = v.Text
		}
		texts = append(texts, os.Expand(step.Script, func(name string) string {
			if text, known := variables[name]; known {
				return text
			}
			return other(name)
		}))
		texts = append(texts, step.Conda...)
		for _, name := range slices.Sorted(maps.Keys(variables)) {
			texts = append(texts, name+"="+variables[name])
		}
	}
	return texts
}

// versionLimits returns those of the example's files, and those of the cell's own definition.
func (t *Trial) versionLimits() []resolved.Limits {
	if t.ownLimits == nil {
		inFiles, _ := t.source.limits.Do("", func() (resolved.Limits, error) {
			return resolved.ReadLimits(t.source.requirements(t.machine.File.Path)...), nil
		})
		asWritten := func(name string) string { return "$" + name }
		t.ownLimits = []resolved.Limits{inFiles, resolved.ReadLimits(scriptsOf(t.spec, asWritten)...)}
	}
	return t.ownLimits
}

// asked returns how the checkout limits a package.
func (t *Trial) asked(p record.Package) string {
	if !resolved.IsLimitedByText(p) {
		return p.Asked
	}
	return resolved.Asked(p, t.versionLimits()...)
}

// indexes returns Env.Indexes.
func (t *Trial) indexes() string {
	return sandbox.Hash(resolved.IndexOptions(t.versionLimits()...), resolved.Locations(t.machine.File.Channels, ""))
}

var webAddress = regexp.MustCompile(`https?://[^\s"'<>,]+`)

// Query returns how to ask a package's registries about it. A record has no credentials, so they are taken from wherever
// the cell may have had them.
func (m *Machine) Query(ctx context.Context, c matrix.Cell, p record.Package) (releases.PackageQuery, error) {
	_, own := record.SplitName(p.Name)
	q := releases.PackageQuery{Name: own, Env: m.Env}
	spec, err := c.Spec()
	if err != nil {
		return q, err
	}
	source, err := m.source(ctx, spec, "")
	if err != nil {
		return q, err
	}
	texts := slices.Concat(scriptsOf(spec, m.Env.Get), m.File.Channels, m.Env.All())
	for _, text := range source.requirements(m.File.Path) {
		texts = append(texts, os.Expand(text, m.Env.Get))
	}
	known := webAddress.FindAllString(strings.Join(texts, "\n"), -1)
	for _, from := range p.From {
		if !strings.Contains(from, ":") {
			inTree, isInTree := strings.CutPrefix(from+"/", sandbox.WorkDir+"/")
			if isInTree {
				from = filepath.Join(source.all.Root, inTree)
			}
			from = (&url.URL{Scheme: "file", Path: from}).String()
		}
		q.From = append(q.From, withCredentials(from, known))
	}
	return q, nil
}

// withCredentials returns a registry's URL as one of the known URLs spells its start.
func withCredentials(registry string, known []string) string {
	for _, full := range known {
		full = strings.TrimSuffix(full, "/")
		bare := resolved.Locations([]string{full}, "")[0]
		if rest, isBelow := strings.CutPrefix(registry+"/", bare+"/"); isBelow && bare != full {
			return strings.TrimSuffix(full+"/"+rest, "/")
		}
	}
	return registry
}

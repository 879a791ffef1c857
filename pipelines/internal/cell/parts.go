package cell

import (
	"cmp"
	"context"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"faultline/internal/inspect"
	"faultline/internal/matrix"
	"faultline/internal/pins"
	"faultline/internal/record"
	"faultline/internal/skew"
	"faultline/internal/triage"
	"faultline/internal/version"
	"faultline/pipelines/internal/engine"
	"faultline/pipelines/internal/engine/host"
	"faultline/pipelines/internal/sandbox"
	"faultline/pipelines/internal/tree"
)

// maxParts is how many files are asked for their origin, if the example names none.
const maxParts = 2000

var (
	// Skew is a likely cause of the first kinds of failure, and no cause of the second.
	likelySkew = []record.Kind{record.JVMCrash, record.JNILink, record.BinaryIncompat, record.MissingClass, record.CUDARuntime}
	neverSkew  = []record.Kind{record.DependencyResolution, record.JDKMismatch, record.OutOfMemory, record.NoTests}

	partGlobs = []string{"**/*.jar", "**/*.war", "**/*version-info.properties", "**/git.properties"}
	// crashedWith matches the lines of an hs_err file that have the class path, and a library that was loaded.
	crashedWith = regexp.MustCompile(`(?m)^java_class_path \(initial\): (.+)$|^[0-9a-f]+-[0-9a-f]+ r-xp [^/\n]+(/.+\.so[.\d]*)$`)
)

// findParts notes where the jars and libraries of a failed step say they are from, while its files are still there.
// Declared has the origins of the files that the example's inspect key names.
func (c *collector) findParts(ctx context.Context, o sandbox.Outcome, fetch engine.Fetch, declared []record.Origin) {
	t := c.trial
	t.parts = nil
	if t.isProbe || len(declared) == 0 && !c.maySkew(o) {
		return
	}
	t.parts = &skew.Program{Origins: declared, Own: map[string]bool{}}
	if len(declared) == 0 {
		t.parts.Origins = c.searchOrigins(ctx, fetch)
	}
	for _, origin := range t.parts.Origins {
		file, _, _ := strings.Cut(origin.Path, "!/")
		t.parts.Own[origin.Path] = t.source.has(file)
	}
}

// maySkew reports whether a failure is worth the search. One that could have any cause is, if the cell has built
// on a repository that it fetched.
func (c *collector) maySkew(o sandbox.Outcome) bool {
	t := c.trial
	found, err := triage.ExplainAll(t.log.step(), triage.Evidence{ExitCode: o.Code, TimedOut: o.TimedOut, Tests: c.report})
	if err != nil {
		return false
	}
	first := found.Failures[0]
	died := c.crashed || first.Kind == record.Unknown && found.Proven
	switch {
	case died, slices.ContainsFunc(found.Failures, func(f record.Failure) bool { return slices.Contains(likelySkew, f.Kind) }):
		return true
	case first.Infra, slices.Contains(neverSkew, first.Kind):
		return false
	}
	return slices.ContainsFunc(t.seen.Packages(), func(p record.Package) bool { return record.IsRepository(p.Name) }) ||
		slices.ContainsFunc(t.cell.Values, func(b matrix.Binding) bool { return b.Value.IsCommit() })
}

// searchOrigins looks in the cell's tree, which has its Maven repository, and on the host outside it too.
func (c *collector) searchOrigins(ctx context.Context, fetch engine.Fetch) []record.Origin {
	t := c.trial
	top, err := fetch(partGlobs...)
	if err != nil {
		return nil
	}
	root, err := os.OpenRoot(top)
	if err != nil {
		return nil // a script may remove its tree
	}
	defer root.Close()
	names := tree.Glob(root, partGlobs...)
	slices.Reverse(names) // the project's folder comes before the private one
	var files []string
	for _, name := range names {
		files = append(files, filepath.Join(top, name))
	}
	if !t.box.Engine.Traits().Images {
		files = slices.Concat(c.loadedFiles(), files, t.cachedJars())
	}
	if len(files) > maxParts {
		t.machine.Note("%s: only %d of its jars were asked where they are from; name those that matter with `inspect`", t.cell.Example.Name, maxParts)
		files = files[:maxParts]
	}
	origins := inspect.Origins(ctx, files, top)
	for i := range origins {
		origins[i].Path = strings.TrimPrefix(origins[i].Path, path.Join(sandbox.WorkDir, t.source.dir)+"/")
	}
	return origins
}

// loadedFiles returns the jars and libraries that a JVM had when it crashed.
func (c *collector) loadedFiles() (files []string) {
	for _, crash := range c.crashes {
		text, _ := os.ReadFile(crash)
		for _, m := range crashedWith.FindAllStringSubmatch(string(text), -1) {
			for _, file := range filepath.SplitList(cmp.Or(m[1], m[2])) {
				if info, err := os.Stat(file); err == nil && filepath.IsAbs(file) && info.Mode().IsRegular() {
					files = append(files, file)
				}
			}
		}
	}
	return files
}

// cachedJars returns the jars of the packages that the cell resolved, where Maven, Gradle and sbt keep them on the host.
func (t *Trial) cachedJars() (files []string) {
	m := t.machine
	home := m.Env.Get("HOME")
	gradle := filepath.Join(cmp.Or(m.Env.Get("GRADLE_USER_HOME"), filepath.Join(home, ".gradle")), "caches/modules-2/files-2.1")
	coursier := []string{m.State.Path("cache", host.Name, "coursier"), filepath.Join(home, ".cache/coursier/v1")}
	add := func(folder, glob string) {
		names, _ := doublestar.Glob(os.DirFS(folder), glob, doublestar.WithFilesOnly())
		for _, name := range names {
			files = append(files, filepath.Join(folder, name))
		}
	}
	for _, p := range t.seen.Packages() {
		ecosystem, name := record.SplitName(p.Name)
		if ecosystem != record.Maven {
			continue
		}
		group, artifact, _ := strings.Cut(name, ":")
		// A SNAPSHOT's folder has no timestamp, and may hold other builds of it.
		folder := version.WithoutBuild(p.Version)
		jars := artifact + "-" + p.Version + "*.jar"
		add(filepath.Join(gradle, group, artifact, folder), "*/"+jars)
		for _, repository := range localRepositories(p, home, coursier) {
			add(filepath.Join(repository, strings.ReplaceAll(group, ".", "/"), artifact, folder), jars)
		}
	}
	return files
}

// localRepositories returns the folders in Maven's layout that may have a package.
func localRepositories(p record.Package, home string, coursier []string) []string {
	folders := []string{filepath.Join(home, ".m2/repository")}
	for _, url := range append([]string{"https://repo1.maven.org/maven2"}, p.From...) {
		at := pins.ParseAddress(url)
		if at.IsLocal() {
			folders = append(folders, at.Path)
			continue
		}
		for _, cache := range coursier {
			folders = append(folders, filepath.Join(cache, at.Scheme, strings.ReplaceAll(at.Host, ":", "%3A"), at.Path))
		}
	}
	return folders
}

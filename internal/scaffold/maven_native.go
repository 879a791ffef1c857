package scaffold

import (
	"io/fs"
	"maps"
	"slices"
	"strings"
)

// nativeTool matches a line of a POM's text that runs a compiler or a build tool for native code.
const nativeTool = `(?m)^(\S*/)?(cmake|make|ninja|nvcc|gcc|g\+\+)$|cmake-maven-plugin|nar-maven-plugin|^cmake-compile$`

// nativeProfile returns the first profile that builds native code, and that an ordinary build leaves off.
func (b *mavenBuild) nativeProfile() (profile element, found bool) {
	for _, profile := range b.inactiveProfiles() {
		forAnotherSystem := has(`(?i)win(dows)?\b|mac|osx`, profile.text("id"))
		if !forAnotherSystem && b.callsNativeTool(profile.allText()) {
			return profile, true
		}
	}
	return element{}, false
}

func (b *mavenBuild) callsNativeTool(text string) bool {
	if has(nativeTool, text) {
		return true
	}
	return has(`(?m)^\s*(cmake|nvcc) `, strings.Join(b.scriptsIn(text), "\n"))
}

func (b *mavenBuild) buildsNativeCode() bool {
	_, hasProfile := b.nativeProfile()
	return hasProfile || b.callsNativeTool(b.activeBuildText())
}

// addNativeCode gives compilers to the example that builds the native code. Where that takes a profile, it is a
// second example, which is returned: such a build often needs more than its files say, and the first run should pass.
// It is called before e has its scripts.
func (b *mavenBuild) addNativeCode(e *Example) (native *Example) {
	if b.callsNativeTool(b.activeBuildText()) {
		addNativeToolchain(e, b.dir)
		return nil
	}
	profile, found := b.nativeProfile()
	if !found {
		listUnbuiltNativeCode(e, b.dir)
		return nil
	}
	native = &Example{
		From: e.From, Dir: e.Dir, Files: e.Files, GPU: e.GPU, root: e.root, runs: e.runs, optional: true,
		Axes: slices.Clone(e.Axes), Compat: slices.Clone(e.Compat), Conda: slices.Clone(e.Conda), Env: slices.Clone(e.Env),
	}
	addNativeToolchain(native, b.dir)
	b.addScripts(native, profile.text("id"))
	b.checkScripts(native, profile.allText())
	for _, name := range slices.Sorted(maps.Keys(b.properties)) {
		if has(`(?i)branch$`, name) && strings.Contains(profile.allText(), "${"+name+"}") {
			native.floating = append(native.floating, "the branch in the property "+name+": "+b.resolve(b.properties[name]))
		}
	}
	e.doesNotTest("the native code of the Maven profile %s. The example whose name ends in -native builds it, "+
		"but only in the `pr` and `nightly` profiles", profile.text("id"))
	return native
}

// listUnbuiltNativeCode is for a JVM build in which no call of a native compiler was found.
func listUnbuiltNativeCode(e *Example, dir fs.FS) {
	if sources := matching(`(^|/)src/main/.*\.(c|cc|cpp|cxx|cu)$`, listFiles(dir)); len(sources) > 0 {
		e.doesNotTest("the native code in %s, which init saw no step compile", strings.Join(fewFolders(sources), ", "))
	}
}

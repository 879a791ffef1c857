package scaffold

import (
	"io/fs"
	"path"
	"regexp"
	"strings"

	"faultline/internal/pins"
	"faultline/internal/record"
)

// floatingMavenVersion matches a SNAPSHOT, a range, and each tool's words for the newest.
var floatingMavenVersion = regexp.MustCompile(`-SNAPSHOT$|^[\[(\]].*,|\+$|^(LATEST|RELEASE|latest\.\w+)$`)

// checkArtifact lists a Maven artifact if its version floats.
func (e *Example) checkArtifact(group, artifact, version string) {
	if floatingMavenVersion.MatchString(version) {
		e.floating = appendNew(e.floating, "maven:"+group+":"+artifact+" "+version)
	}
}

// fixedRevision matches a commit's hash, and a name that is likely to be a tag: one that ends in a version.
var fixedRevision = regexp.MustCompile(`^[0-9a-f]{7,64}$|^refs/tags/|^v?\d+$|\d[._]\d+([-._]?[a-zA-Z]{1,5}\d*)?$`)

// releaseBranch matches the branches that are named after a version, such as RAPIDS's branch-25.06.
var releaseBranch = regexp.MustCompile(`^(branch[-/]|release/|refs/heads/)|\.x$`)

// checkRevision lists a repository unless the revision is fixed. An empty one is the default branch.
func (e *Example) checkRevision(url, revision string) {
	if revision == "" {
		e.floatsOn(url, "its default branch")
	} else if releaseBranch.MatchString(revision) || !fixedRevision.MatchString(revision) {
		e.floatsOn(url, "branch "+revision)
	}
}

// floatsOn names the repository by its last part alone, since its URL may hold a token.
func (e *Example) floatsOn(url, branch string) {
	url, _, _ = strings.Cut(url, "?")
	name := strings.TrimSuffix(path.Base(url), ".git")
	e.floating = appendNew(e.floating, record.Git.Name(name)+" "+branch)
}

// rawFileURL matches the address of one file of a repository, as CMake's file(DOWNLOAD) takes it.
var rawFileURL = regexp.MustCompile(`raw\.githubusercontent\.com/[^/\s]+/([^/\s]+)/(?:refs/(?:heads|tags)/)?([^/\s]+)/`)

// checkCMakeDownloads lists the branches that the CMake files of a folder fetch.
func (e *Example) checkCMakeDownloads(dir fs.FS) {
	tree := pins.Tree{Files: map[string]string{}}
	for _, file := range pins.Choose(listFiles(dir)) {
		tree.Files[file] = readText(dir, file)
	}
	for _, pin := range pins.Read(tree) {
		if pin.Revision != "" {
			e.checkRevision(pin.Name, pin.Revision)
		}
	}
	cmake := cmakeText(dir)
	for _, m := range rawFileURL.FindAllStringSubmatch(cmake, -1) {
		revision := m[2]
		if variable := find(`^\$\{(.*)\}$`, revision); variable != "" {
			revision = find(`(?i:set)\s*\(\s*`+regexp.QuoteMeta(variable)+`\s+"?([^\s")]+)`, cmake)
		}
		if revision != "" && !strings.Contains(revision, "$") {
			e.checkRevision(m[1], revision)
		}
	}
}

// checkClones lists the branches that a script or a Dockerfile clones.
func (e *Example) checkClones(script string) {
	script = strings.ReplaceAll(script, "\\\n", " ")
	movesOn := has(`\bgit\b.*\b(checkout|switch|reset)\b`, script)
	for _, arguments := range findAll(`(?m)^[^#\n]*\bgit +clone\b([^;&|\n]*)`, script) {
		url := find(`((?:\w+://|git@)[^\s"']+)`, arguments)
		branch := find(`(?:\s-b|--branch)[ =]+["']?([^\s"']+)`, arguments)
		isKnown := url != "" && !strings.Contains(path.Base(url)+branch, "$")
		if isKnown && (branch != "" || !movesOn) {
			e.checkRevision(url, branch)
		}
	}
}

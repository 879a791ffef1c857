package scaffold

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"
)

// ErrNoBuildFile means that a folder has no project, at its top or below.
var ErrNoBuildFile = errors.New("no " + BuildFiles)

// Discover finds the projects of a folder. If one at the top has tests, it is the only example. Otherwise the folder
// is taken for a repository of examples, and each project below gets one. Name is that of the folder.
func Discover(root fs.FS, name string) (*Project, error) {
	s := newSurvey(root, ".", name)
	top, unused, err := s.choose(".")
	if err != nil {
		return nil, err
	}
	if top != nil && isWorthRunning(top) {
		s.add(top)
	}
	s.takeMore = top == nil || top.Test == ""
	s.visitFolders()
	switch {
	case top == nil && len(s.examples) == 0:
		return nil, s.nothingFound()
	case top == nil:
	case len(s.examples) == 0:
		s.add(top) // that it installs or builds is all there is to test
	case !isWorthRunning(top):
		s.passOver(top.From, whyNotWorthRunning(top))
	}
	if slices.Contains(s.examples, top) {
		s.noteUnused(top, unused)
	}
	return s.project(), nil
}

// survey is a search for projects, from the top down.
type survey struct {
	root       fs.FS
	top        string // the folder that is searched
	name       string // of the root
	files      []string
	buildFiles map[string][]string // by folder
	takeMore   bool                // whether a project that is found becomes an example

	examples   []*Example
	passedOver []pair // build files, and why
}

// fixtureFolder matches the paths of what tests use, where a build file or a test is only data.
var fixtureFolder = regexp.MustCompile(`(^|/)(src/(test|main)/resources|src/it/[^/]+/src|testdata|test[-_]data|fixtures)/`)

// besideTheProduct matches the paths where a build file with no tests is not worth a word.
var besideTheProduct = regexp.MustCompile(`(^|/)(tests?|docs?)/`)

func newSurvey(root fs.FS, top, name string) *survey {
	s := &survey{root: root, top: top, name: name, buildFiles: map[string][]string{}}
	dir, _ := fs.Sub(root, top) // the path is one that was read already
	for _, relative := range listFiles(dir) {
		if fixtureFolder.MatchString(relative) {
			continue
		}
		file := path.Join(top, relative)
		s.files = append(s.files, file)
		if readerOf(file) >= 0 {
			folder := projectFolder(file)
			s.buildFiles[folder] = append(s.buildFiles[folder], file)
		}
	}
	return s
}

func (s *survey) add(e *Example) {
	s.examples = append(s.examples, e)
	if e.native != nil {
		e.native.Name = e.Name + "-native"
		s.examples = append(s.examples, e.native)
	}
}

func (s *survey) passOver(file, why string) { s.passedOver = append(s.passedOver, pair{file, why}) }

// visitFolders looks at each folder below the top that has a build file. A folder sorts before those inside it.
func (s *survey) visitFolders() {
	for _, folder := range slices.Sorted(maps.Keys(s.buildFiles)) {
		if folder == s.top || !within(folder, s.top) {
			continue
		}
		e, unused, err := s.choose(folder)
		switch {
		case err != nil:
			s.passOver(folder, err.Error())
		case e == nil:
		case e.Test == "" && besideTheProduct.MatchString(strings.TrimPrefix(e.From, s.top+"/")):
		case !isWorthRunning(e):
			s.passOver(e.From, whyNotWorthRunning(e))
		case !s.takeMore:
			s.passOver(e.From, "it is a project of its own; `init --from` writes an example for it")
			s.leaveOutPartsOf(e)
		default:
			s.add(e)
			s.noteUnused(e, unused)
		}
	}
}

// leaveOutPartsOf keeps the modules of a project that was passed over from being listed one by one.
func (s *survey) leaveOutPartsOf(e *Example) {
	for folder, files := range s.buildFiles {
		s.buildFiles[folder] = slices.DeleteFunc(files, e.includesFile)
	}
}

// choose reads the build files of a folder that are no part of an example yet, and returns the best and the others.
func (s *survey) choose(folder string) (best *Example, unused []string, err error) {
	files := slices.DeleteFunc(slices.Clone(s.buildFiles[folder]), func(file string) bool {
		return slices.ContainsFunc(s.examples, func(e *Example) bool { return e.includesFile(file) })
	})
	slices.SortStableFunc(files, func(a, b string) int { return cmp.Or(readerOf(a)-readerOf(b), oddness(a)-oddness(b)) })
	name := s.name
	if folder != "." {
		name = path.Base(folder)
	}
	for _, file := range files {
		e, err := readExample(s.root, file, name)
		if errors.Is(err, errNoProject) {
			continue
		}
		if err != nil && best == nil {
			return nil, nil, err
		}
		unused = append(unused, file)
		if err == nil && (best == nil || rank(e) < rank(best)) {
			best = e
		}
	}
	return best, slices.DeleteFunc(unused, func(file string) bool { return file == best.From || best.includesFile(file) }), nil
}

// oddness is lowest for the usual file of its kind: requirements.txt, then requirements-dev.txt, then docs_requirements.txt.
func oddness(file string) int {
	n := len(findAll(`([-_./])`, file))
	if !has(`(^|[-_./])(base|common|default|main|tests?|dev|requirements|environment)\.\w+$`, file) {
		n += 2
	}
	return n
}

// rank orders the build files of one folder. The lowest is used.
func rank(e *Example) int {
	tested := e.Test != ""
	switch {
	case tested && e.role == buildsProject:
		return 0
	case tested && e.role == listsPackages:
		return 1
	case e.role == buildsProject:
		return 2
	case tested:
		return 3
	}
	return 4
}

func (s *survey) noteUnused(e *Example, files []string) {
	if len(files) > 0 {
		e.note("%s went unused; --from chooses the build file", strings.Join(files, " and "))
	}
}

func isWorthRunning(e *Example) bool { return e.Test != "" || e.role == buildsProject }

func whyNotWorthRunning(e *Example) string {
	if e.role == buildsImage {
		return "its image runs no tests"
	}
	return "it only lists packages, and has no tests beside it"
}

func (s *survey) nothingFound() error {
	if len(s.passedOver) == 0 {
		return ErrNoBuildFile
	}
	text := "found nothing to test; --from takes one of these all the same:"
	for _, p := range s.passedOver {
		text += fmt.Sprintf("\n  %s: %s", p.Name, p.Text)
	}
	return errors.New(text)
}

// project gathers what the examples say. With several, each line starts with its example's name.
func (s *survey) project() *Project {
	p := &Project{Examples: s.examples}
	makeNamesUnique(p.Examples)
	separateAxes(p.Examples)
	for _, e := range p.Examples {
		e.addUsualGaps()
		prefix := ""
		if len(p.Examples) > 1 {
			prefix = e.Name + ": "
		}
		p.Notes = append(p.Notes, prefixed(prefix, e.notes)...)
		p.Untested = append(p.Untested, prefixed(prefix, e.untested)...)
		p.Floating = append(p.Floating, prefixed(prefix, e.floating)...)
	}
	for _, folder := range emptySubmodules(s.root) {
		p.Notes = append(p.Notes, "the submodule "+folder+" is not checked out, so cells lack it; run `git submodule update --init --recursive`")
	}
	p.Untested = append(p.Untested, testsThatNoneRuns(s.files, p.Examples)...)
	for _, passed := range s.passedOver {
		p.Untested = append(p.Untested, passed.Name+" was passed over: "+passed.Text)
	}
	return p
}

func prefixed(prefix string, lines []string) (all []string) {
	for _, line := range lines {
		all = append(all, prefix+line)
	}
	return all
}

// makeNamesUnique names examples after their folders where their build files agree, and numbers them if those do too.
func makeNamesUnique(examples []*Example) {
	count := map[string]int{}
	for _, e := range examples {
		count[strings.ToLower(e.Name)]++
	}
	taken := map[string]bool{}
	for _, e := range examples {
		base := e.Name
		if count[strings.ToLower(base)] > 1 && e.Dir != "." {
			folder := unfitInName.ReplaceAllString(e.Dir, "-")
			base = cmp.Or(strings.Trim(folder[max(0, len(folder)-56):], "-.+"), base)
		}
		e.Name = base
		for n := 2; taken[strings.ToLower(e.Name)]; n++ {
			e.Name = fmt.Sprintf("%s-%d", base, n)
		}
		taken[strings.ToLower(e.Name)] = true
	}
}

// includesFile and runsFile take a path from the matrix file's folder.
func (e *Example) includesFile(file string) bool { return e.ask(e.includes, file) }
func (e *Example) runsFile(file string) bool     { return e.Test != "" && e.ask(e.runs, file) }

func (e *Example) ask(question func(string) bool, file string) bool {
	if question == nil || !within(file, e.Dir) {
		return false
	}
	return question(strings.TrimPrefix(file, e.Dir+"/"))
}

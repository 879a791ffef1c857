// Package scaffold writes a first matrix file and workflow from a project's build file.
//
// The first run must pass with no edit, so the default profile is the one cell that the project already builds
// with. Its neighbours (the next JDK, the newest patch of Spark) are in the `pr` and `nightly` profiles.
package scaffold

import (
	"cmp"
	_ "embed"
	"fmt"
	"io/fs"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"text/template"

	"faultline/internal/matrix"
)

// Project is what a build file says, in the terms of a matrix file.
type Project struct {
	From  string   // the build file
	Notes []string // what its owner should know

	Name                string
	Axes                []axis
	Compat              []string
	Dir                 string
	Dockerfile          string
	Shell               string
	Conda               []string
	Args, Env           []pair
	GPU                 bool
	Build, Test, Report string
}

type axis struct {
	Name     string
	Values   []string
	Own      string // the value that the project builds with
	Latest   string // a glob: the nightly also runs the newest release that matches
	Releases string // Maven coordinates
}

type pair struct{ Name, Text string }

type reader struct {
	file *regexp.Regexp
	read func(p *Project, dir fs.FS, text string) error
}

// readers are in order of preference. Beside a build file, a Dockerfile usually packages the product, and has no tests.
var readers = []reader{
	{regexp.MustCompile(`^pom\.xml$`), readMaven},
	{regexp.MustCompile(`^build\.sbt$`), readSbt},
	{regexp.MustCompile(`^CMakeLists\.txt$`), readCMake},
	{regexp.MustCompile(`(?i)^(Docker|Container)file(\.\w+)?$|\.dockerfile$`), readDockerfile},
}

// Find returns the build files at the top of a folder, the likeliest first.
func Find(root fs.FS) []string {
	entries, _ := fs.ReadDir(root, ".")
	var found []string
	for _, r := range readers {
		for _, e := range entries {
			if !e.IsDir() && r.file.MatchString(e.Name()) && !strings.HasSuffix(e.Name(), ".dockerignore") {
				found = append(found, e.Name())
			}
		}
	}
	return found
}

var unfitInName = regexp.MustCompile(`[^A-Za-z0-9_.+-]+`)

// Read studies the build file at from, in the folder of the matrix file. The example gets the name unless the
// build file has one.
func Read(root fs.FS, from, name string) (*Project, error) {
	i := slices.IndexFunc(readers, func(r reader) bool { return r.file.MatchString(path.Base(from)) })
	if i < 0 {
		return nil, fmt.Errorf("%s is not a pom.xml, build.sbt, CMakeLists.txt or Dockerfile", from)
	}
	text, err := fs.ReadFile(root, from)
	if err != nil {
		return nil, err
	}
	dir, err := fs.Sub(root, path.Dir(from))
	if err != nil {
		return nil, err
	}
	p := &Project{From: from, Dir: path.Dir(from)}
	if err := readers[i].read(p, dir, strings.TrimPrefix(string(text), "\uFEFF")); err != nil {
		return nil, fmt.Errorf("cannot read %s: %w", from, err)
	}
	if p.Name == "" || strings.Contains(p.Name, "$") {
		p.Name = name
	}
	p.Name = cmp.Or(strings.Trim(unfitInName.ReplaceAllString(p.Name, "-"), "-.+"), "app")
	p.Name = p.Name[:min(len(p.Name), 60)]
	if p.Test == "" {
		p.note("no tests were found, so a cell passes when it builds; add a `test`")
	}
	return p, nil
}

func (p *Project) note(format string, args ...any) {
	p.Notes = append(p.Notes, fmt.Sprintf(format, args...))
}

//go:embed matrix.yaml.tmpl
var matrixTemplate string

// Matrix returns the matrix file.
func (p *Project) Matrix() string { return render(matrixTemplate, p) }

var plain = regexp.MustCompile(`^\w[\w.=+/-]*$`)

func scalar(s string) string {
	if plain.MatchString(s) && !strings.EqualFold(s, "null") {
		return s
	}
	return strconv.Quote(s)
}

var functions = template.FuncMap{
	"scalar": scalar, "variable": matrix.Variable,
	"list": func(items []string) string {
		written := make([]string, len(items))
		for i, item := range items {
			written[i] = scalar(item)
		}
		return strings.Join(written, ", ")
	},
	"literal": func(s string) string { return strings.ReplaceAll(s, "${", "$${") },
	"folded": func(s string) string {
		if !strings.Contains(s, " ") {
			return scalar(s)
		}
		return ">-\n        " + strings.ReplaceAll(s, " ", "\n        ")
	},
	"script": func(s string) string { return "|\n      " + strings.ReplaceAll(s, "\n", "\n      ") },
}

func render(text string, data any) string {
	var out strings.Builder
	// Braces are GitHub's and YAML's.
	if err := template.Must(template.New("").Delims("<<", ">>").Funcs(functions).Parse(text)).Execute(&out, data); err != nil {
		panic(err) // the templates are embedded, and tested
	}
	return out.String()
}

// walk calls visit with each file of the project that is not hidden, built or vendored.
func walk(dir fs.FS, visit func(name string)) {
	skipped := []string{"target", "build", "node_modules", "third_party", "third-party", "thirdparty", "vendor", "external", "extern"}
	_ = fs.WalkDir(dir, ".", func(name string, e fs.DirEntry, _ error) error {
		switch {
		case e == nil || name == ".":
		case !e.IsDir():
			visit(name)
		case strings.HasPrefix(e.Name(), "."), slices.Contains(skipped, e.Name()) && !strings.Contains(name, "src/"):
			return fs.SkipDir
		}
		return nil
	})
}

func readText(dir fs.FS, name string) string {
	data, _ := fs.ReadFile(dir, name) // what cannot be read says nothing
	return string(data)
}

// find returns the first group of the expression's first match, or "".
func find(expression, text string) string {
	if m := regexp.MustCompile(expression).FindStringSubmatch(text); m != nil {
		return m[1]
	}
	return ""
}

func has(expression, text string) bool { return regexp.MustCompile(expression).MatchString(text) }

package pins

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strings"
)

// call is one command of a CMake file.
type call struct {
	command string // in lower case
	args    []string
}

var (
	// cmakeToken matches a comment, a quoted argument, a parenthesis or a word.
	cmakeToken = regexp.MustCompile(`(?s)#\[=*\[.*?\]=*\]|#[^\n]*|"(?:[^"\\]|\\.)*"|[()]|[^\s()"#]+`)
	reference  = regexp.MustCompile(`\$\{([^${}]+)\}`)
	// cpmShorthand matches gh:fmtlib/fmt#7.1.3 and https://host/fmt.git@7.1.3.
	cpmShorthand = regexp.MustCompile(`^((?:gh|gl|bb):[^@#]+|.+\.git)(?:@([^#]+))?(?:#(.+))?$`)
	cpmForges    = strings.NewReplacer("gh:", "https://github.com/", "gl:", "https://gitlab.com/", "bb:", "https://bitbucket.org/")
)

func parseCMake(text string) []call {
	var calls []call
	var current call
	depth := 0
	for _, token := range cmakeToken.FindAllString(text, -1) {
		switch {
		case token[0] == '#':
		case token == "(":
			depth++
		case token == ")":
			depth = max(depth-1, 0)
			if depth == 0 {
				calls = append(calls, current)
			}
		case depth == 0:
			current = call{command: strings.ToLower(token)}
		default:
			current.args = append(current.args, strings.Trim(token, `"`))
		}
	}
	return calls
}

// variables has the values that each variable is given.
type variables map[string][]string

func (v variables) add(calls []call) {
	for _, c := range calls {
		if c.command != "set" || len(c.args) < 2 {
			continue
		}
		name := c.args[0]
		value := c.args[1]
		onlyPassesOn := value == "${"+name+"}" // to the cache or to the parent's scope
		if !onlyPassesOn && !slices.Contains(v[name], value) {
			v[name] = append(v[name], value)
		}
	}
}

// expand replaces the variables that have one value. The file's own come before the project's.
func expand(text string, inFile, inProject variables) string {
	const maxDepth, maxLength = 4, 2000
	for range maxDepth {
		if len(text) > maxLength {
			return ""
		}
		text = reference.ReplaceAllStringFunc(text, func(whole string) string {
			name := whole[2 : len(whole)-1]
			values := inFile[name]
			if values == nil {
				values = inProject[name]
			}
			if len(values) != 1 || len(values[0]) > maxLength {
				return whole
			}
			return values[0]
		})
	}
	return text
}

// inCMake reads the calls of FetchContent, ExternalProject and CPM, and of whatever passes their keywords on.
func inCMake(files map[string]string) []Pin {
	calls := map[string][]call{}
	inProject := variables{}
	for file, text := range files {
		calls[file] = parseCMake(text)
		inProject.add(calls[file])
	}
	var found []Pin
	for _, file := range slices.Sorted(maps.Keys(calls)) {
		inFile := variables{}
		inFile.add(calls[file])
		for _, c := range calls[file] {
			for i, arg := range c.args {
				c.args[i] = expand(arg, inFile, inProject)
			}
			if pin, ok := c.pin(); ok {
				pin.File = file
				pin.format = cmakeFile
				found = append(found, pin)
			}
		}
	}
	return found
}

// after returns the argument that follows a keyword, or "".
func (c call) after(keyword string) string {
	if i := slices.Index(c.args, keyword); i >= 0 && i+1 < len(c.args) {
		return c.args[i+1]
	}
	return ""
}

func (c call) pin() (pin Pin, ok bool) {
	if len(c.args) == 0 {
		return Pin{}, false
	}
	if c.command == "set" {
		// RAPIDS.cmake takes its own commit from the variable rapids-cmake-sha.
		name, isPin := strings.CutSuffix(c.args[0], "-sha")
		hash := c.after(c.args[0])
		return Pin{Name: name, Revision: hash}, isPin && fullHash.MatchString(hash)
	}
	isCPM := strings.HasPrefix(c.command, "cpm")
	url := c.repository()
	tag := c.after("GIT_TAG")
	version := c.after("VERSION")
	pin.Name = cmp.Or(c.after("NAME"), c.args[0])
	if m := cpmShorthand.FindStringSubmatch(cmp.Or(c.after("URI"), c.args[0])); isCPM && m != nil {
		url = cpmForges.Replace(m[1])
		version = m[2]
		tag = m[3]
	}
	if url == "" {
		pin.Address, pin.Revision = inArchiveURL(c.after("URL"))
		return pin, pin.Address.Known()
	}
	if tag == "" && isCPM && version != "" {
		tag = "v" + version
	}
	pin.Address = ParseAddress(url)
	pin.Revision = tag
	// The URL may come from a variable that the user sets. A hash is then still a pin of that name.
	return pin, pin.Address.Known() || fullHash.MatchString(tag)
}

func (c call) repository() string {
	for keyword, forge := range map[string]string{"GITHUB_REPOSITORY": "gh:", "GITLAB_REPOSITORY": "gl:", "BITBUCKET_REPOSITORY": "bb:"} {
		if name := c.after(keyword); name != "" {
			return cpmForges.Replace(forge) + name
		}
	}
	return c.after("GIT_REPOSITORY")
}

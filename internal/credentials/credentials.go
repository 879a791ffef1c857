// Package credentials reads what a CI job hands over in four variables. A called GitHub workflow gets only the secrets
// that it declares, so a project's own secrets have to travel inside those.
//
// No error quotes a value.
package credentials

import (
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"

	"faultline/internal/environ"
	"faultline/internal/redact"
)

// The variables.
const (
	Secrets        = "FAULTLINE_SECRETS"         // variables, written as in $GITHUB_ENV
	RegistryLogins = "FAULTLINE_REGISTRY_LOGINS" // a registry, a user and a password on each line
	MavenSettings  = "FAULTLINE_MAVEN_SETTINGS"  // the text of a settings.xml
	GitToken       = "FAULTLINE_GIT_TOKEN"       // for the repositories on $GITHUB_SERVER_URL
)

// IsVariable reports whether a name is one of the four, which no script may inherit.
func IsVariable(name string) bool {
	return slices.Contains([]string{Secrets, RegistryLogins, MavenSettings, GitToken}, name)
}

// Given is what the variables hold.
type Given struct {
	variables []variable
	logins    []login
	maven     mavenSettings
	gitToken  string
	// forAll says that something is given which every example's steps or files may have used.
	forAll bool
}

type variable struct{ name, value string }

type mavenSettings struct {
	XMLName     xml.Name `xml:"settings"`
	Passwords   []string `xml:"servers>server>password"`
	Passphrases []string `xml:"servers>server>passphrase"`
	Headers     []string `xml:"servers>server>configuration>httpHeaders>property>value"`
	Proxies     []string `xml:"proxies>proxy>password"`

	text string
}

// Read parses the variables. With an error, it still returns all that it could read.
func Read(env environ.Env) (Given, error) {
	g := Given{gitToken: strings.TrimSpace(env.Get(GitToken))}
	var errs [3]error
	g.variables, errs[0] = parseVariables(env.Get(Secrets))
	g.logins, errs[1] = parseLogins(env.Get(RegistryLogins))
	g.maven, errs[2] = parseMavenSettings(string(Settings(env)))
	g.forAll = g.gitToken != "" || len(g.logins) > 0 || g.maven.text != ""
	return g, errors.Join(errs[:]...)
}

var assignment = regexp.MustCompile(`^\s*([A-Za-z_]\w*)(=|<<)(.*)$`)

func parseVariables(text string) (variables []variable, err error) {
	lines := strings.Split(strings.ReplaceAll(text, "\r\n", "\n"), "\n")
	for i := 0; i < len(lines); i++ {
		if strings.TrimSpace(lines[i]) == "" {
			continue
		}
		m := assignment.FindStringSubmatch(lines[i])
		if m == nil {
			return variables, fmt.Errorf("%s: line %d is not NAME=value; a value of several lines goes between NAME<<END and END", Secrets, i+1)
		}
		name := m[1]
		value := m[3]
		if m[2] == "<<" {
			length := slices.Index(lines[i+1:], m[3])
			if length < 0 || m[3] == "" {
				return variables, fmt.Errorf("%s: the value that begins on line %d lacks its closing line", Secrets, i+1)
			}
			value = strings.Join(lines[i+1:i+1+length], "\n")
			i += length + 1
		}
		// GitHub writes a secret that does not exist as nothing.
		if value != "" {
			variables = append(variables, variable{name, value})
		}
	}
	return variables, nil
}

// Settings returns the settings.xml that was given, or nil.
func Settings(env environ.Env) []byte {
	if text := strings.TrimSpace(env.Get(MavenSettings)); text != "" {
		return []byte(text)
	}
	return nil
}

func parseMavenSettings(text string) (mavenSettings, error) {
	if text == "" {
		return mavenSettings{}, nil
	}
	settings := mavenSettings{text: text}
	decoder := xml.NewDecoder(strings.NewReader(text))
	// A variable is text already, whatever encoding its first line names.
	decoder.CharsetReader = func(_ string, input io.Reader) (io.Reader, error) { return input, nil }
	if decoder.Decode(&settings) != nil {
		line, _ := decoder.InputPos()
		return settings, fmt.Errorf("%s is not the text of a settings.xml: see its line %d", MavenSettings, line)
	}
	return settings, nil
}

// Values returns what is to be masked.
func (g Given) Values() []string {
	values := []string{g.gitToken}
	for _, v := range g.variables {
		values = append(values, v.value)
		values = append(values, redact.InURLs(v.value)...)
	}
	for _, l := range g.logins {
		values = append(values, l.password)
	}
	for _, value := range slices.Concat(g.maven.Passwords, g.maven.Passphrases, g.maven.Headers, g.maven.Proxies) {
		if !strings.HasPrefix(value, "${") { // which only names a secret
			values = append(values, strings.TrimSpace(value))
		}
	}
	return append(values, redact.InURLs(g.maven.text)...)
}

// ReachAll reports whether anything is given besides the declared secrets, which only their own examples get.
func (g Given) ReachAll(declared []string) bool {
	isUndeclared := func(v variable) bool { return !slices.Contains(declared, v.name) }
	return g.forAll || slices.ContainsFunc(g.variables, isUndeclared)
}

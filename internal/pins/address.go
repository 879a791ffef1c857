package pins

import (
	"net/url"
	"path"
	"regexp"
	"strings"

	"faultline/internal/record"
)

// Address is where a git repository is. It holds no credentials, and names no remote helper.
// The zero Address is that of an unknown repository.
type Address struct {
	Scheme string // https, http, git, ssh or file
	Host   string // in lower case, with its port
	Path   string // clean, and with a leading slash

	text string
}

var (
	// The user's part ends at the last @, since a password may have any character.
	withScheme = regexp.MustCompile(`^(https?|git|ssh)://(?:(.*)@)?(\w[\w.-]*(?::\d+)?|\[[0-9a-fA-F:]+\](?::\d+)?)[:/]+([^?#\s]+)`)
	likeSCP    = regexp.MustCompile(`^(?:(.*)@)?(\w[\w.-]+):(/?[\w~][^?#\s:@]*)$`)
	sshUser    = regexp.MustCompile(`^\w[\w.-]{0,19}$`) // a longer one may be a token
	mavenSCM   = regexp.MustCompile(`^(scm:git:|scm:|git\+)`)
	control    = regexp.MustCompile(`\pC`)
)

// ParseAddress reads a URL, Maven's scm:git:URL or an absolute path. It returns the zero Address for anything else.
func ParseAddress(text string) Address {
	text = mavenSCM.ReplaceAllString(strings.Replace(strings.TrimSpace(text), "scm:git://", "git://", 1), "")
	if strings.Contains(text, "${") || control.MatchString(text) {
		return Address{}
	}
	if strings.HasPrefix(text, "/") {
		return Address{Scheme: "file", Path: path.Clean(text), text: path.Clean(text)}
	}
	if strings.HasPrefix(text, "file:") {
		return parseFileURL(text)
	}
	if m := withScheme.FindStringSubmatch(text); m != nil {
		a := Address{Scheme: m[1], Host: strings.ToLower(m[3]), Path: repositoryPath(m[4])}
		a.text = a.Scheme + "://" + a.user(m[2]) + a.Host + a.Path
		return a
	}
	if m := likeSCP.FindStringSubmatch(text); m != nil {
		a := Address{Scheme: "ssh", Host: strings.ToLower(m[2]), Path: repositoryPath(m[3])}
		a.text = a.user(m[1]) + a.Host + ":" + m[3]
		return a
	}
	return Address{}
}

func parseFileURL(text string) Address {
	parsed, err := url.Parse(text)
	if err != nil || !path.IsAbs(parsed.Path) || control.MatchString(parsed.Path) {
		return Address{}
	}
	clean := url.URL{Scheme: "file", Path: path.Clean(parsed.Path)}
	return Address{Scheme: "file", Path: clean.Path, text: clean.String()}
}

// repositoryPath drops the module's name that Maven adds to the address which a module inherits.
func repositoryPath(text string) string {
	if repository, _, found := strings.Cut(text, ".git/"); found {
		text = repository + ".git"
	}
	return path.Clean("/" + text)
}

// user returns what may stay of the text before a URL's @.
func (a Address) user(text string) string {
	if a.Scheme == "ssh" && sshUser.MatchString(text) {
		return text + "@"
	}
	return ""
}

// String returns the address as git takes it.
func (a Address) String() string { return a.text }

// Known reports whether the address names a repository.
func (a Address) Known() bool { return a.text != "" }

// IsLocal reports whether the repository is a folder of this machine.
func (a Address) IsLocal() bool { return a.Scheme == "file" }

// Hostname returns Host without its port.
func (a Address) Hostname() string { return (&url.URL{Host: a.Host}).Hostname() }

// Name returns the last part of the address, as in a package's name.
func (a Address) Name() string {
	_, name := record.SplitName(record.RepositoryName(a.Path))
	return name
}

// Key is equal for the spellings of one address.
func (a Address) Key() string {
	repository := record.TrimRepository(a.Path)
	switch a.Scheme {
	case "file":
		return repository
	case "ssh": // its port is not that of the same server's HTTPS
		return a.Hostname() + strings.ToLower(repository)
	}
	return strings.TrimPrefix(a.Host, "www.") + strings.ToLower(repository)
}

// Sibling returns the address of the repository of another name in the same folder.
func (a Address) Sibling(name string) Address {
	before, after, found := cutLast(a.text, a.Name())
	if !found {
		return Address{}
	}
	return ParseAddress(before + name + after)
}

func cutLast(text, part string) (before, after string, found bool) {
	i := strings.LastIndex(record.TrimRepository(text), part)
	if i < 0 || part == "" {
		return "", "", false
	}
	return text[:i], text[i+len(part):], true
}

// archiveURL matches what GitHub, GitLab, Gitea and Bitbucket serve of one revision.
var archiveURL = regexp.MustCompile(`^(.+?)(?:` +
	`/-/archive/([^/]+)/[^/]+|` +
	`/(?:archive|get)/(?:refs/tags/)?(.+?)\.(?:tar\.gz|tar\.bz2|tar\.xz|tgz|tar|zip)|` +
	`/(?:tar\.gz|zip|tarball|zipball)/(?:refs/tags/)?(.+)|` +
	`/releases/download/([^/]+)/[^/]+)$`)

// inArchiveURL returns the repository and the revision that an archive is of.
func inArchiveURL(text string) (address Address, revision string) {
	text, _, _ = strings.Cut(text, "?")
	m := archiveURL.FindStringSubmatch(text)
	if m == nil {
		return Address{}, ""
	}
	repository := strings.NewReplacer("://codeload.github.com/", "://github.com/", "://api.github.com/repos/", "://github.com/").Replace(m[1])
	return ParseAddress(repository), strings.Join(m[2:], "")
}

package releases

import (
	"html"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"faultline/internal/credentials"
	"faultline/internal/environ"
)

const mavenCentral = "https://repo.maven.apache.org/maven2"

// mavenSettings is the user's settings.xml.
type mavenSettings struct {
	Servers []struct {
		ID       string `xml:"id"`
		Username string `xml:"username"`
		Password string `xml:"password"`
	} `xml:"servers>server"`
	Mirrors  []mavenLocation `xml:"mirrors>mirror"`
	Profiles []struct {
		ID           string          `xml:"id"`
		IsActive     bool            `xml:"activation>activeByDefault"`
		Repositories []mavenLocation `xml:"repositories>repository"`
		ForPlugins   []mavenLocation `xml:"pluginRepositories>pluginRepository"`
	} `xml:"profiles>profile"`
	ActiveProfiles []string `xml:"activeProfiles>activeProfile"`
}

// mavenLocation is a repository or a mirror.
type mavenLocation struct {
	ID       string `xml:"id"`
	URL      string `xml:"url"`
	MirrorOf string `xml:"mirrorOf"`
}

var environmentProperty = regexp.MustCompile(`\$\{env\.(\w+)}`)

// readMavenSettings returns no settings if there are none that can be read.
func readMavenSettings(env environ.Env) (settings mavenSettings) {
	text := credentials.Settings(env)
	if text == nil {
		text, _ = os.ReadFile(filepath.Join(env.Get("HOME"), ".m2", "settings.xml"))
	}
	text = environmentProperty.ReplaceAllFunc(text, func(property []byte) []byte {
		return []byte(html.EscapeString(env.Get(string(environmentProperty.FindSubmatch(property)[1]))))
	})
	if parseXML(text, &settings) != nil {
		return mavenSettings{}
	}
	return settings
}

// repositories returns those that a project with none of its own would use.
func (s mavenSettings) repositories() (urls []string) {
	var all []mavenLocation
	for _, profile := range s.Profiles {
		if profile.IsActive || slices.Contains(s.ActiveProfiles, profile.ID) {
			all = slices.Concat(all, profile.Repositories, profile.ForPlugins)
		}
	}
	if !slices.ContainsFunc(all, func(r mavenLocation) bool { return r.ID == "central" }) {
		all = append(all, mavenLocation{ID: "central", URL: mavenCentral})
	}
	for _, repository := range all {
		if url := strings.TrimSpace(s.mirrored(repository).URL); !slices.Contains(urls, url) {
			urls = append(urls, url)
		}
	}
	return urls
}

// mirrored returns a repository's mirror, or else itself. A mirror of exactly its ID goes before one of several.
func (s mavenSettings) mirrored(repository mavenLocation) mavenLocation {
	for _, mirror := range s.Mirrors {
		if mirror.MirrorOf == repository.ID {
			return mirror
		}
	}
	isExternal := !strings.HasPrefix(repository.URL, "file:")
	for _, mirror := range s.Mirrors {
		patterns := strings.Split(strings.ReplaceAll(mirror.MirrorOf, " ", ""), ",")
		has := func(pattern string) bool { return slices.Contains(patterns, pattern) }
		matches := has(repository.ID) || has("*") || isExternal && has("external:*")
		if matches && !has("!"+repository.ID) {
			return mirror
		}
	}
	return repository
}

// authorize adds the credentials that the settings have for a repository, unless its URL has some.
func (s mavenSettings) authorize(request *http.Request, repository string) {
	if request.URL.User != nil {
		return
	}
	known := slices.Clone(s.Mirrors)
	for _, profile := range s.Profiles {
		known = slices.Concat(known, profile.Repositories, profile.ForPlugins)
	}
	for _, location := range known {
		if strings.TrimRight(strings.TrimSpace(location.URL), "/") != strings.TrimRight(repository, "/") {
			continue
		}
		for _, server := range s.Servers {
			if server.ID == location.ID && server.Username != "" {
				request.SetBasicAuth(strings.TrimSpace(server.Username), strings.TrimSpace(server.Password))
				return
			}
		}
	}
}

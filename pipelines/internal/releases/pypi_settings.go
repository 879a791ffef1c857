package releases

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"
	"gopkg.in/ini.v1"

	"faultline/internal/environ"
)

const defaultPythonIndex = "https://pypi.org/simple"

// pythonSettings are the places in which pip or uv looks for packages.
type pythonSettings struct {
	index   string
	extra   []string
	links   []string
	noIndex bool
}

// pythonLocations returns the indexes and the find-links that the user has set for pip or for uv.
func pythonLocations(env environ.Env) []string {
	pip := pipSettings(env)
	uv := uvSettings(env)
	links := slices.Concat(pip.links, uv.links)
	if pip.noIndex || uv.noIndex {
		return links
	}
	return slices.Concat([]string{cmp.Or(pip.index, uv.index, defaultPythonIndex)}, pip.extra, uv.extra, links)
}

func pipSettings(env environ.Env) pythonSettings {
	values := map[string]string{}
	files := pipFiles(env)
	// What any file says of the command wins over what any says globally.
	for _, section := range []string{"global", "install"} {
		for _, file := range files {
			for _, key := range file.Section(section).Keys() {
				values[strings.ReplaceAll(key.Name(), "_", "-")] = key.Value()
			}
		}
	}
	value := func(name string) string {
		variable := "PIP_" + strings.ToUpper(strings.ReplaceAll(name, "-", "_"))
		return strings.TrimSpace(cmp.Or(env.Get(variable), values[name]))
	}
	return pythonSettings{
		index:   value("index-url"),
		extra:   strings.Fields(value("extra-index-url")),
		links:   strings.Fields(value("find-links")),
		noIndex: slices.Contains([]string{"1", "true", "yes", "on"}, strings.ToLower(value("no-index"))),
	}
}

// pipFiles returns pip's configuration files, of which a later one wins.
func pipFiles(env environ.Env) (files []*ini.File) {
	named := env.Get("PIP_CONFIG_FILE")
	if named == os.DevNull {
		return nil
	}
	paths := []string{"/etc/xdg/pip/pip.conf", "/etc/pip.conf"}
	if _, err := os.Stat(named); err != nil {
		paths = append(paths, filepath.Join(env.Get("HOME"), ".pip/pip.conf"), filepath.Join(configHome(env), "pip/pip.conf"))
	}
	if venv := env.Get("VIRTUAL_ENV"); venv != "" {
		paths = append(paths, filepath.Join(venv, "pip.conf"))
	}
	options := ini.LoadOptions{AllowPythonMultilineValues: true, IgnoreInlineComment: true, InsensitiveKeys: true}
	for _, path := range append(paths, named) {
		if file, err := ini.LoadSources(options, path); err == nil {
			files = append(files, file)
		}
	}
	return files
}

func configHome(env environ.Env) string {
	return cmp.Or(env.Get("XDG_CONFIG_HOME"), filepath.Join(env.Get("HOME"), ".config"))
}

// uvOptions may be at the top of uv.toml, or in its table pip.
type uvOptions struct {
	IndexURL  string   `toml:"index-url"`
	Extra     []string `toml:"extra-index-url"`
	FindLinks []string `toml:"find-links"`
	NoIndex   bool     `toml:"no-index"`
}

func uvSettings(env environ.Env) pythonSettings {
	var file struct {
		uvOptions
		Pip   uvOptions
		Index []struct {
			URL               string
			Default, Explicit bool
		}
	}
	for _, path := range []string{env.Get("UV_CONFIG_FILE"), filepath.Join(configHome(env), "uv/uv.toml"), "/etc/uv/uv.toml"} {
		if text, err := os.ReadFile(path); err == nil && toml.Unmarshal(text, &file) == nil {
			break
		}
	}
	isComma := func(r rune) bool { return r == ',' }
	settings := pythonSettings{
		index:   cmp.Or(file.Pip.IndexURL, file.IndexURL),
		extra:   slices.Concat(strings.Fields(env.Get("UV_EXTRA_INDEX_URL")), file.Pip.Extra, file.Extra),
		links:   slices.Concat(strings.FieldsFunc(env.Get("UV_FIND_LINKS"), isComma), file.Pip.FindLinks, file.FindLinks),
		noIndex: file.Pip.NoIndex || file.NoIndex,
	}
	for _, index := range file.Index {
		if index.Default {
			settings.index = index.URL
		} else if !index.Explicit {
			settings.extra = append(settings.extra, index.URL)
		}
	}
	for index := range strings.FieldsSeq(env.Get("UV_INDEX")) {
		settings.extra = append(settings.extra, withoutIndexName(index))
	}
	settings.index = cmp.Or(withoutIndexName(env.Get("UV_DEFAULT_INDEX")), env.Get("UV_INDEX_URL"), settings.index)
	return settings
}

// withoutIndexName returns the URL of uv's NAME=URL, in which the name is optional.
func withoutIndexName(index string) string {
	if name, url, found := strings.Cut(index, "="); found && !strings.Contains(name, "/") {
		return url
	}
	return index
}

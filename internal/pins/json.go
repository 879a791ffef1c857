package pins

import (
	"cmp"
	"encoding/json"
	"maps"
	"slices"
	"strings"
)

// The keys that projects use, the most telling first.
var (
	urlKeys      = []string{"git_url", "git_repository", "git", "repository", "repo", "url"}
	revisionKeys = []string{"commit", "git_commit", "rev", "revision", "sha", "git_tag", "tag", "ref"}
)

// inJSON finds the objects, at any depth, that name a repository and a revision, as rapids-cmake's versions.json has them.
func inJSON(file, text string) []Pin {
	var document any
	if json.Unmarshal([]byte(text), &document) != nil {
		return nil
	}
	var found []Pin
	var visit func(name string, value any)
	visit = func(name string, value any) {
		switch value := value.(type) {
		case []any:
			for _, item := range value {
				visit("", item)
			}
		case map[string]any:
			if pin, ok := inObject(name, value); ok {
				pin.File = file
				pin.format = jsonFile
				found = append(found, pin)
				return
			}
			for _, key := range slices.Sorted(maps.Keys(value)) {
				visit(key, value[key])
			}
		}
	}
	visit("", document)
	return found
}

func inObject(name string, object map[string]any) (pin Pin, ok bool) {
	fields := map[string]string{}
	for key, value := range object {
		if text, isText := value.(string); isText {
			fields[strings.ToLower(key)] = text
		}
	}
	first := func(keys []string) string {
		for _, key := range keys {
			if fields[key] != "" {
				return strings.ReplaceAll(fields[key], "${version}", cmp.Or(fields["version"], "${version}"))
			}
		}
		return ""
	}
	pin.Name = cmp.Or(fields["name"], name)
	url := first(urlKeys)
	pin.Address, pin.Revision = inArchiveURL(url)
	if pin.Address.Known() {
		return pin, true
	}
	pin.Address = ParseAddress(url)
	pin.Revision = first(revisionKeys)
	// An override may give only the revision, and leave the URL to the file that it overrides.
	isOverride := fields["git_tag"] != "" || fullHash.MatchString(fields["commit"])
	return pin, pin.Revision != "" && (pin.Address.Known() || isOverride)
}

package redact

import (
	"regexp"
	"strings"
)

// urlSecret matches the password before a URL's host, or the token in the path of a conda channel.
var urlSecret = regexp.MustCompile(`(://[^/\s:@]*:)([^/\s]+)(@)|(https?://[^/\s]+/t/)([\w-]{16,})(/)`)

// URLs masks the passwords and tokens in a text's URLs, whether or not anyone has declared them secret.
func URLs(text string) string {
	if !strings.Contains(text, "://") {
		return text
	}
	return urlSecret.ReplaceAllString(text, "$1$4***$3$6")
}

// InURLs returns what URLs would mask.
func InURLs(text string) (secrets []string) {
	for _, m := range urlSecret.FindAllStringSubmatch(text, -1) {
		secrets = append(secrets, m[2]+m[5])
	}
	return secrets
}

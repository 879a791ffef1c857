package state

import (
	"crypto/sha256"
	"fmt"
	"net/url"
	"regexp"
	"strings"
)

// maxName is the longest file name, in bytes, that common file systems take.
const maxName = 255

// unportable matches what GitHub's upload refuses or Windows cannot unpack, a byte that is not UTF-8, and a % that
// would read as an escape.
var unportable = regexp.MustCompile(`[":<>|*?\\\x00-\x1f\x{FFFD}]|%[[:xdigit:]]{2}`)

// PortableName returns the path under which a script's file is stored. One name that a CI system refuses would lose
// the whole upload, so such characters are escaped as in a URL: "a:b.log" becomes "a%3Ab.log".
func PortableName(path string) string {
	names := strings.Split(unportable.ReplaceAllStringFunc(path, url.QueryEscape), "/")
	for i, name := range names {
		if len(name) > maxName {
			sum := sha256.Sum256([]byte(name))
			end := strings.ToValidUTF8(name[len(name)-200:], "") // which has the extension
			names[i] = fmt.Sprintf("%x-%s", sum[:8], end)
		}
	}
	return strings.Join(names, "/")
}

package record

import "strings"

// ImageHash returns a digest without its repository, which each engine spells in its own way.
func ImageHash(digest string) string { return digest[strings.LastIndex(digest, "@")+1:] }

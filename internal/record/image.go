package record

import (
	"cmp"
	"maps"
	"slices"
	"strings"
)

// DockerfilePrefix begins Env.Image if a Dockerfile makes the image. A hash of the file, its context and its arguments follows.
const DockerfilePrefix = "dockerfile:"

// BuiltImage is what the build of a Dockerfile read and gave. A plan and a build that failed have only From.
type BuiltImage struct {
	// From has the digest of each image that it read, by the Dockerfile's name for it. With these, any machine can build it again.
	From map[string]string `json:"from,omitempty"`
	// Contents is a hash of its files and settings. It shows whether two builds downloaded the same things.
	Contents string `json:"contents,omitempty"`
	// ID finds it on the machine that built it.
	ID string `json:"id,omitempty"`
}

// Build returns Built, or a zero value. Earlier releases stored only the ID, as the Digest.
func (e *Env) Build() BuiltImage {
	switch {
	case e.Built != nil:
		return *e.Built
	case e.IsBuilt():
		return BuiltImage{ID: e.Digest}
	}
	return BuiltImage{}
}

// IsBuilt reports whether the image is a Dockerfile's.
func (e *Env) IsBuilt() bool { return strings.HasPrefix(e.Image, DockerfilePrefix) }

// HasImage reports whether a digest or an ID is that of the image, or of one that its Dockerfile read.
func (e *Env) HasImage(digest string) bool {
	build := e.Build()
	own := append(slices.Collect(maps.Values(build.From)), e.Digest, build.ID)
	return slices.ContainsFunc(own, func(d string) bool { return d != "" && SameDigest(d, digest) })
}

// ImageHash returns a digest without its repository, which each engine spells in its own way.
func ImageHash(digest string) string { return digest[strings.LastIndex(digest, "@")+1:] }

// SameDigest reports whether two digests name one image.
func SameDigest(a, b string) bool { return ImageHash(a) == ImageHash(b) }

// IsImageID reports whether a digest names an image only on the machine that has it.
func IsImageID(digest string) bool { return strings.HasPrefix(digest, "sha256:") }

// SameImage reports whether nothing shows that two runs had different images.
func SameImage(a, b *Env) bool { return len(ImageChanges(a, b)) == 0 }

// ImageChanges lists how the images of two runs differ. Two builds with the same contents do not, whatever their IDs.
func ImageChanges(a, b *Env) (changes []Change) {
	from, to := imageNames(a, b)
	if SameDigest(from, to) && a.Build().Contents != "" && b.Build().Contents != "" {
		return nil
	}
	if from != "" && to != "" && !SameDigest(from, to) {
		changes = append(changes, Change{Name: "image", Kind: ImageChange, From: from, To: to})
	}
	for _, ref := range MovedParents(a, b) {
		changes = append(changes, Change{Name: "base image " + ref, Kind: ImageChange, From: a.Built.From[ref], To: b.Built.From[ref]})
	}
	return changes
}

// imageNames returns the most exact names that both runs have for their images.
func imageNames(a, b *Env) (ofA, ofB string) {
	for _, pair := range [][2]string{{a.Build().Contents, b.Build().Contents}, {a.Build().ID, b.Build().ID}} {
		if pair[0] != "" && pair[1] != "" {
			return pair[0], pair[1]
		}
	}
	if a.Digest != "" && b.Digest != "" {
		return a.Digest, b.Digest
	}
	return a.Image, b.Image
}

// MovedParents returns the images that two builds of a Dockerfile read by one name, and got at different digests.
func MovedParents(a, b *Env) (refs []string) {
	later := b.Build().From
	for ref, digest := range a.Build().From {
		if !SameDigest(digest, cmp.Or(later[ref], digest)) {
			refs = append(refs, ref)
		}
	}
	slices.Sort(refs)
	return refs
}

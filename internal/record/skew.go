package record

import "fmt"

// Origin is what a jar, a library or a clone says of a commit that went into it.
type Origin struct {
	Path string `json:"path"`
	// File says so: an entry of the jar, a file beside the library, or CloneFile.
	File       string `json:"file"`
	Name       string `json:"name,omitempty"`       // what the file calls the source
	Repository string `json:"repository,omitempty"` // a URL without credentials, or a path
	Revision   string `json:"revision"`             // a hash, whole or abbreviated. A pin may have a tag
	Version    string `json:"version,omitempty"`
	Pinned     bool   `json:"pinned,omitempty"` // File is a list of pinned dependencies
}

// CloneFile is the File of a git clone's Origin.
const CloneFile = ".git"

// CommitSkewKind is the kind of a Finding that has a CommitSkew.
const CommitSkewKind = "commit-skew"

// CommitSkew is two parts of one program that were built on different commits of one dependency.
type CommitSkew struct {
	Dependency string      `json:"dependency"`
	Repository string      `json:"repository,omitempty"`
	Parts      [2]SkewPart `json:"parts"`
	// Between counts the commits that only one of the parts has. It is 0 unless Repository's history was read.
	Between int    `json:"commits_between,omitempty"`
	Culprit string `json:"culprit,omitempty"` // the one of them that a bisect has blamed
}

// SkewPart is one side of a CommitSkew.
type SkewPart struct {
	Name   string `json:"name"`
	Commit string `json:"commit"`
	// Via has the files that lead to the commit, from the part's own down. One in a repository is NAME@COMMIT:PATH.
	Via []string `json:"via,omitempty"`
}

// Finding puts the skew into words.
func (s CommitSkew) Finding(paths []string) Finding {
	first := s.Parts[0]
	second := s.Parts[1]
	message := fmt.Sprintf("%s was built on %s %.8s, %s on %.8s", first.Name, s.Dependency, first.Commit, second.Name, second.Commit)
	switch {
	case s.Culprit != "":
		message += fmt.Sprintf("; %.9s lies between", s.Culprit)
	case s.Between == 1:
		message += "; 1 commit lies between"
	case s.Between > 1:
		message += fmt.Sprintf("; %d commits lie between", s.Between)
	}
	return Finding{Kind: CommitSkewKind, Message: message, Paths: append([]string{}, paths...), Skew: &s}
}

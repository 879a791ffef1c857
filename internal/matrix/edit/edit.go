// Package edit adds entries to an example's `hold` or `exclude` in a matrix file, and takes holds out again. It keeps
// every other byte, so it works on the text and uses the parser only to find places in it:
//
//	job:                              job: {test: make}
//	  hold:                  added    job: {hold: [ENTRY], test: make}
//	    - ENTRY              added
//	  test: make
//
// Text is easy to get wrong, so each edit is checked, and is refused unless these hold:
//
//  1. The new text says what the old one did, but for that entry.
//  2. Nothing else changes with it through an anchor.
//  3. Taking out an entry that was added gives back the old bytes.
package edit

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"gopkg.in/yaml.v3"

	"faultline/internal/matrix"
)

// The lists that can be edited.
const (
	Hold    = "hold"
	Exclude = "exclude"
)

var errLayout = errors.New("the file's layout there is one that cannot be edited safely")

// Add returns the file with an entry, which is a mapping on one line, at the start of one of an example's lists.
func Add(data []byte, example, key, entry string) ([]byte, error) {
	before, err := find(data, example, key)
	if err != nil {
		return nil, err
	}
	added, err := before.insert(entry)
	if err != nil {
		return nil, err
	}
	restored, err := Remove(added, example, key, 0)
	if err != nil || !bytes.Equal(restored, data) {
		return nil, errLayout
	}
	return added, nil
}

// Remove returns the file without the entry at an index of one of an example's lists.
func Remove(data []byte, example, key string, index int) ([]byte, error) {
	before, err := find(data, example, key)
	if err != nil {
		return nil, err
	}
	if before.list == nil || index >= len(before.list.Content) {
		return nil, fmt.Errorf("its `%s` comes from an anchor, which other examples may share", key)
	}
	removed := before.cut(index)
	after, err := find(removed, example, key)
	if err != nil {
		return nil, errLayout
	}
	before.list.Content = slices.Delete(before.list.Content, index, index+1)
	if after.list == nil && len(before.list.Content) == 0 {
		before.example.Content = slices.DeleteFunc(before.example.Content, func(n *yaml.Node) bool { return n == before.name || n == before.list })
	}
	if !saySame(before.root, after.root) {
		return nil, errLayout
	}
	return removed, nil
}

// place is one of an example's lists in a file.
type place struct {
	text    text
	key     string
	root    *yaml.Node
	title   *yaml.Node // the example's name
	example *yaml.Node
	// name is the key's own node. It and list are nil if the example has no such key.
	name, list *yaml.Node
}

func find(data []byte, example, key string) (*place, error) {
	if json.Valid(data) {
		return nil, errors.New("the file is JSON, and would no longer be")
	}
	root, err := matrix.Document("the edited file", data)
	if err != nil {
		return nil, err
	}
	p := &place{text: newText(data), key: key, root: root}
	_, examples := lookUp(root, "examples")
	p.title, p.example = lookUp(examples, example)
	p.name, p.list = lookUp(p.example, key)
	isShared := func(n *yaml.Node) bool { return n != nil && (n.Kind == yaml.AliasNode || hasAlias(root, n)) }
	switch {
	case p.example == nil, slices.ContainsFunc([]*yaml.Node{examples, p.example, p.list}, isShared):
		return nil, fmt.Errorf("the example or its `%s` is shared through an anchor", key)
	case p.list == nil && inherits(p.example, key):
		return nil, fmt.Errorf("its `%s` comes from an anchor, which other examples may share", key)
	case p.list != nil && p.list.Kind != yaml.SequenceNode:
		return nil, fmt.Errorf("its `%s` is not written as a list", key)
	}
	return p, nil
}

// lookUp returns a key that a mapping itself has, with its value, or nils.
func lookUp(mapping *yaml.Node, key string) (name, value *yaml.Node) {
	if mapping == nil || mapping.Kind != yaml.MappingNode {
		return nil, nil
	}
	for pair := range slices.Chunk(mapping.Content, 2) {
		if pair[0].Kind == yaml.ScalarNode && pair[0].Value == key {
			return pair[0], pair[1]
		}
	}
	return nil, nil
}

// inherits reports whether a merge key gives a mapping a key, which one of its own would hide.
func inherits(mapping *yaml.Node, key string) bool {
	var merged map[string]yaml.Node
	if err := mapping.Decode(&merged); err != nil {
		return true // it cannot be ruled out
	}
	_, has := merged[key]
	return has
}

// hasAlias reports whether an alias below a node stands for the target.
func hasAlias(n, target *yaml.Node) bool {
	if target.Anchor == "" {
		return false
	}
	return n.Alias == target || slices.ContainsFunc(n.Content, func(child *yaml.Node) bool { return hasAlias(child, target) })
}

// saySame reports whether two nodes differ at most in their layout and comments.
func saySame(a, b *yaml.Node) bool {
	if a.Kind != b.Kind || a.Tag != b.Tag {
		return false
	}
	return a.Value == b.Value && a.Anchor == b.Anchor && slices.EqualFunc(a.Content, b.Content, saySame)
}

package record

import (
	"encoding/json"
	"strings"
)

// The first release stored changes and culprits without a kind. They get one here, from their names, as they
// are read. Nothing else may tell a kind from a name.

// UnmarshalJSON reads a change with or without a kind.
func (c *Change) UnmarshalJSON(data []byte) error {
	type plain Change
	err := json.Unmarshal(data, (*plain)(c))
	c.Kind = c.Kind.or(kindOfChange(c.Name))
	return err
}

// UnmarshalJSON reads a culprit with or without a kind.
func (c *Culprit) UnmarshalJSON(data []byte) error {
	type plain Culprit
	err := json.Unmarshal(data, (*plain)(c))
	c.Kind = c.Kind.or(kindOfCulprit(c))
	return err
}

// or returns the kind that was read, or the guess if there was none.
func (k ChangeKind) or(guess ChangeKind) ChangeKind {
	switch k {
	case "":
		return guess
	case axisKind:
		return AxisChange
	}
	return k
}

func kindOfChange(name string) ChangeKind {
	for _, fact := range facts(&Env{Image: "a"}, &Env{Image: "b"}) {
		if fact.Name == name {
			return fact.Kind
		}
	}
	// An axis has no space in its name, so this is "package NAME" or "record NAME".
	if kind, _, found := strings.Cut(name, " "); found {
		return ChangeKind(kind)
	}
	return AxisChange
}

// kindOfCulprit looks at the value too, since an axis may have any of these names.
func kindOfCulprit(c *Culprit) ChangeKind {
	switch name := strings.Trim(c.Axis, "()"); {
	case name == "image" && strings.Contains(c.LastGood, "sha256:"):
		return ImageChange
	case name == "packages" && c.LastGood == "old":
		return PackageChange
	case name == "project" && len(c.LastGood) >= 40:
		return ProjectChange
	}
	return AxisChange
}

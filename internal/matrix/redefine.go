package matrix

// File returns the matrix file that defines the cell.
func (c Cell) File() *File { return c.Example.file }

// Redefine returns a cell of another revision of the file as this revision defines it. The cell keeps the values of its
// axes. Their attributes, and the keys that `include` adds to them, are this revision's.
func (f *File) Redefine(c Cell) (Cell, error) {
	recorded := c.Record()
	if c.standalone || c.Included() {
		return f.CellOf(recorded)
	}
	for _, b := range c.addedKeys() {
		delete(recorded.Values, b.Axis.Name)
	}
	redefined, err := f.CellOf(recorded)
	if err != nil || redefined.standalone {
		return redefined, err
	}
	merging, _ := redefined.Example.product().splitInclusions()
	return merge(redefined, merging), nil
}

// addedKeys returns what the entries of `include` add to the values of the cell's axes.
func (c Cell) addedKeys() []Binding {
	axes := len(c.Example.Axes)
	original := Cell{Example: c.Example, Values: c.Values[:axes:axes]}
	merging, _ := c.Example.product().splitInclusions()
	return merge(original, merging).Values[axes:]
}

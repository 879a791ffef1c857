package matrix

// Allowances returns the allow-failure rules whose `when` matches the cell, expired or not.
func (c Cell) Allowances() []Allowance {
	var list []Allowance
	for _, a := range c.Example.allow {
		if a.When.Matches(c) {
			list = append(list, a)
		}
	}
	return list
}

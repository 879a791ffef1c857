package conda

import (
	"slices"
	"strings"

	"faultline/internal/record"
	"faultline/pipelines/internal/resolved/manager"
)

const defaultChannel = "https://conda.anaconda.org/conda-forge"

// Prefix is one environment, installed or only solved.
type Prefix struct {
	Specs    []string // what the project asked for
	Packages []Package
}

// Package is one build in a prefix.
type Package struct {
	Name       string
	Version    string
	Build      string
	Channel    string // a URL
	Depends    []string
	Constrains []string // limits on packages that it does not pull in
}

// Found returns the prefix's packages.
func (p Prefix) Found() (all []manager.Found) {
	direct := map[string]bool{}
	for _, spec := range p.Specs {
		direct[needOf(spec).Name] = true
	}
	channels := p.channels()
	for _, pkg := range p.Packages {
		name := record.Conda.Name(pkg.Name)
		all = append(all, manager.Found{
			Name:    name,
			Version: pkg.Version + "=" + pkg.Build,
			From:    withFirst(pkg.Channel, channels),
			Direct:  direct[name],
			Needs:   pkg.needs(),
		})
	}
	return all
}

// channels returns those that gave the prefix anything, since each of them was asked for every package.
func (p Prefix) channels() []string {
	var channels []string
	for _, pkg := range p.Packages {
		if pkg.Channel != "" {
			channels = append(channels, pkg.Channel)
		}
	}
	channels = distinct(channels)
	if slices.Equal(channels, []string{defaultChannel}) {
		return nil
	}
	return channels
}

func withFirst(own string, channels []string) []string {
	i := slices.Index(channels, own)
	if i < 0 {
		return channels
	}
	return slices.Concat([]string{own}, channels[:i], channels[i+1:])
}

func (p Package) needs() (needs []manager.Need) {
	for _, spec := range p.Depends {
		// A name such as __glibc stands for the machine.
		if !strings.HasPrefix(spec, "__") {
			needs = append(needs, needOf(spec))
		}
	}
	for _, spec := range p.Constrains {
		if need := needOf(spec); need.Bound == manager.Exact {
			needs = append(needs, manager.Need{Name: need.Name, Bound: manager.Manages})
		}
	}
	return needs
}

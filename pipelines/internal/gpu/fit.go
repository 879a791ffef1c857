package gpu

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"faultline/internal/version"
)

// Whether a device can run a test is decided as follows. What is not known of a device counts in its favour, since a
// test that cannot start says so itself.
//
//	the image's NVIDIA_REQUIRE_CUDA    must be met, as the container runtime would check it
//	the driver of the cell's CUDA      is needed, unless the image has that CUDA: it then brings libraries for older drivers
//	the cards of the cell's CUDA       are needed
//	MIG instances                      go one to a test before driver 570

// majors holds the oldest driver and card of each major version of CUDA, newest first. A later version
// needs at least as much.
var majors = []struct{ cuda, driver, capability string }{
	{"13", "580", "7.5"},
	{"12", "525", "5.0"},
	{"11", "450", "3.5"},
}

// branches holds the version of CUDA that each branch of the driver came with, newest first.
var branches = []struct{ driver, cuda string }{
	{"590", "13.1"}, {"580", "13.0"},
	{"575", "12.9"}, {"570", "12.8"}, {"565", "12.7"}, {"560", "12.6"}, {"555", "12.5"},
	{"550", "12.4"}, {"545", "12.3"}, {"535", "12.2"}, {"530", "12.1"}, {"525", "12.0"},
	{"520", "11.8"}, {"515", "11.7"}, {"510", "11.6"}, {"495", "11.5"}, {"470", "11.4"},
	{"465", "11.3"}, {"460", "11.2"}, {"455", "11.1"}, {"450", "11.0"},
	{"440", "10.2"}, {"418", "10.1"}, {"410", "10.0"},
}

// firstMultiMIG is the first driver under which a process sees more than one MIG instance.
const firstMultiMIG = "570"

// isBelow is false of what is not a version.
func isBelow(have, want string) bool { return version.Is(have) && version.Compare(have, want) < 0 }

// cudaOf returns the newest CUDA that a driver has, or "" if the driver is older or newer than the table.
func cudaOf(driver string) string {
	if !version.Is(driver) || isBelow(branches[0].driver, version.Series(driver, 1)) {
		return ""
	}
	for _, b := range branches {
		if !isBelow(driver, b.driver) {
			return b.cuda
		}
	}
	return ""
}

// Requirement returns the NVIDIA_REQUIRE_CUDA among an image's variables, unless they switch the check off.
func Requirement(env []string) (requirement string) {
	for _, entry := range env {
		name, value, _ := strings.Cut(entry, "=")
		switch {
		case name == "NVIDIA_REQUIRE_CUDA":
			requirement = value
		case name == "NVIDIA_DISABLE_REQUIRE" && (value == "1" || strings.EqualFold(value, "true")):
			return ""
		}
	}
	return requirement
}

var (
	constraint = regexp.MustCompile(`^(cuda|driver|arch|brand)(>=|<=|!=|=|>|<)(.+)$`)
	imageCUDA  = regexp.MustCompile(`\bcuda>=([\d.]+)`)
)

// meets evaluates a requirement, in which a space means "or" and a comma "and":
//
//	cuda>=13.0 brand=tesla,driver>=535,driver<536 brand=tesla,driver>=550,driver<551
func (d Device) meets(requirement string) bool {
	fails := func(text string) bool { return !d.satisfies(text) }
	return slices.ContainsFunc(strings.Fields(requirement), func(choice string) bool {
		return !slices.ContainsFunc(strings.Split(choice, ","), fails)
	})
}

func (d Device) satisfies(text string) bool {
	m := constraint.FindStringSubmatch(text)
	if m == nil {
		return true
	}
	key := m[1]
	operator := m[2]
	want := m[3]
	have := map[string]string{"cuda": d.CUDA, "driver": d.Driver, "arch": d.Capability, "brand": d.Brand}[key]
	if have == "" {
		return true
	}
	order := version.Compare(have, want)
	if key == "brand" {
		order = strings.Compare(have, strings.ToLower(want))
	}
	switch {
	case operator == "!=":
		return order != 0
	case order < 0:
		return strings.Contains(operator, "<")
	case order > 0:
		return strings.Contains(operator, ">")
	}
	return strings.Contains(operator, "=")
}

// lacks says why the device cannot run the test, or "".
func (d Device) lacks(n Need) string {
	if n.Count > 1 && strings.HasPrefix(d.UUID, "MIG-") && isBelow(d.Driver, firstMultiMIG) {
		return fmt.Sprintf("the test needs %d GPUs, and under driver %s a process sees only one MIG instance; driver %s shows more", n.Count, d.Driver, firstMultiMIG)
	}
	if first := strings.Fields(n.Requirement); len(first) > 0 && !d.meets(n.Requirement) {
		return fmt.Sprintf("the image's NVIDIA_REQUIRE_CUDA (%s) does not accept the %s with driver %s", first[0], d.Name, d.Driver)
	}
	inImage := ""
	if m := imageCUDA.FindStringSubmatch(n.Requirement); m != nil {
		inImage = m[1]
	}
	cuda := n.CUDA
	if !version.Is(cuda) {
		cuda = inImage
	}
	for _, major := range majors {
		if !version.Is(cuda) || isBelow(version.Series(cuda, 1), major.cuda) {
			continue
		}
		imageDecides := n.ImagePending || version.Is(inImage) && !isBelow(inImage, major.cuda)
		if !imageDecides && isBelow(d.Driver, major.driver) {
			return fmt.Sprintf("CUDA %s needs driver %s or newer, and this machine has %s", cuda, major.driver, d.Driver)
		}
		if isBelow(d.Capability, major.capability) {
			return fmt.Sprintf("CUDA %s needs compute capability %s or higher, and the %s has %s", cuda, major.capability, d.Name, d.Capability)
		}
		break
	}
	return ""
}

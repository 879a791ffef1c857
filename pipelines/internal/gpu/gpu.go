// Package gpu finds a runner's devices and leases them to tests.
package gpu

import (
	"context"
	"encoding/csv"
	"errors"
	"fmt"
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"time"

	"faultline/internal/environ"
	"faultline/internal/version"
)

// Device is a GPU, or one MIG instance of it.
type Device struct {
	UUID       string `json:"uuid"`
	Index      string `json:"index"` // "0", or "0:1" for a MIG instance, as CDI names them
	Name       string `json:"name,omitempty"`
	Capability string `json:"compute_capability,omitempty"`
	Driver     string `json:"driver,omitempty"`
}

// UUIDs returns the devices' UUIDs.
func UUIDs(devices []Device) []string {
	list := make([]string, len(devices))
	for i, d := range devices {
		list[i] = d.UUID
	}
	return list
}

const queryTimeout = 20 * time.Second

// Discover asks nvidia-smi for the devices that CUDA_VISIBLE_DEVICES leaves. With none, the error says why.
func Discover(ctx context.Context, env environ.Env) ([]Device, error) {
	table, err := smi(ctx, "--query-gpu=index,uuid,name,driver_version,compute_cap", "--format=csv,noheader")
	if errors.Is(err, exec.ErrNotFound) {
		return nil, errors.New("nvidia-smi is not installed")
	} else if err != nil {
		// Drivers before 510 do not know compute_cap.
		if table, err = smi(ctx, "--query-gpu=index,uuid,name,driver_version", "--format=csv,noheader"); err != nil {
			return nil, err
		}
	}
	list, _ := smi(ctx, "-L") // only MIG instances come from it
	devices := parse(table, list)
	if len(devices) == 0 {
		return nil, errors.New("nvidia-smi lists no device")
	}
	if visible, set := env.Lookup("CUDA_VISIBLE_DEVICES"); set {
		if devices = keepVisible(devices, visible); len(devices) == 0 {
			return nil, fmt.Errorf("CUDA_VISIBLE_DEVICES=%q leaves no device", visible)
		}
	}
	return devices, nil
}

func smi(ctx context.Context, args ...string) (string, error) {
	ctx, cancel := context.WithTimeout(ctx, queryTimeout)
	defer cancel()
	cmd := exec.CommandContext(ctx, "nvidia-smi", args...)
	cmd.WaitDelay = time.Second
	out, err := cmd.CombinedOutput()
	if err != nil {
		first, _, _ := strings.Cut(strings.TrimSpace(string(out)), "\n")
		return "", fmt.Errorf("nvidia-smi failed (%w): %s", err, first)
	}
	return string(out), nil
}

var (
	cardLine = regexp.MustCompile(`^GPU (\d+):`)
	migLine  = regexp.MustCompile(`^\s+MIG (\S+)\s+Device\s+(\d+): \(UUID: ([^)]+)\)`)
)

// parse reads the table of cards, and puts in each card's place its MIG instances, if it has any.
func parse(table, list string) []Device {
	instances, card := map[string][][]string{}, ""
	for line := range strings.Lines(list) {
		if m := cardLine.FindStringSubmatch(line); m != nil {
			card = m[1]
		} else if m := migLine.FindStringSubmatch(line); m != nil {
			instances[card] = append(instances[card], m)
		}
	}
	r := csv.NewReader(strings.NewReader(table))
	r.TrimLeadingSpace, r.FieldsPerRecord, r.LazyQuotes = true, -1, true
	rows, _ := r.ReadAll()
	var devices []Device
	for _, row := range rows {
		if len(row) < 4 || !version.Is(row[0]) || strings.HasPrefix(row[1], "[") {
			continue // a warning, or a card that has fallen off the bus
		}
		d := Device{Index: row[0], UUID: row[1], Name: row[2], Driver: row[3]}
		if len(row) > 4 && version.Is(row[4]) {
			d.Capability = row[4]
		}
		if len(instances[d.Index]) == 0 {
			devices = append(devices, d)
		}
		for _, m := range instances[d.Index] {
			devices = append(devices, Device{m[3], d.Index + ":" + m[2], d.Name + " MIG " + m[1], d.Capability, d.Driver})
		}
	}
	return devices
}

// keepVisible follows CUDA: entries are indices or the starts of UUIDs, and the first bad one ends the list.
func keepVisible(devices []Device, visible string) []Device {
	var kept []Device
	for entry := range strings.SplitSeq(visible, ",") {
		entry, found := strings.TrimSpace(entry), false
		for _, d := range devices {
			card, _, _ := strings.Cut(d.Index, ":")
			if entry == card || (len(entry) > len("GPU-") && strings.HasPrefix(d.UUID, entry)) {
				if found = true; !slices.Contains(kept, d) {
					kept = append(kept, d)
				}
			}
		}
		if !found {
			break
		}
	}
	return kept
}

var declaration = regexp.MustCompile(`^([\w-]+)(?::(\d[\d.]*)?(?::(\d[\d.]*))?)?$`)

// Declared reads the devices of an engine on another machine: "UUID[:CAPABILITY[:DRIVER]],…", or "none".
func Declared(text string) ([]Device, error) {
	if text == "none" {
		return nil, nil
	}
	var devices []Device
	for entry := range strings.SplitSeq(text, ",") {
		m := declaration.FindStringSubmatch(strings.TrimSpace(entry))
		if m == nil || m[1] == "all" || slices.Contains(UUIDs(devices), m[1]) {
			return nil, fmt.Errorf("cannot read the device %q; list each once as UUID[:CAPABILITY[:DRIVER]], such as GPU-8d3f:9.0:570.86", entry)
		}
		devices = append(devices, Device{UUID: m[1], Index: m[1], Name: m[1], Capability: m[2], Driver: m[3]})
	}
	return devices, nil
}

// needs holds the oldest driver and card of each major version of CUDA, newest first. A later version
// needs at least as much.
var needs = []struct{ cuda, driver, capability string }{
	{"13", "580", "7.5"},
	{"12", "525", "5.0"},
	{"11", "450", "3.5"},
}

// Lacks says why the device cannot run programs of that CUDA version, or "" if it can or nothing is known.
func (d Device) Lacks(cuda string) string {
	for _, n := range needs {
		switch {
		case !version.Is(cuda) || version.Compare(version.Series(cuda, 1), n.cuda) < 0:
			continue
		case version.Is(d.Driver) && version.Compare(d.Driver, n.driver) < 0:
			return fmt.Sprintf("CUDA %s needs driver %s or newer, and this machine has %s", cuda, n.driver, d.Driver)
		case version.Is(d.Capability) && version.Compare(d.Capability, n.capability) < 0:
			return fmt.Sprintf("CUDA %s needs compute capability %s or higher, and the %s has %s", cuda, n.capability, d.Name, d.Capability)
		}
		break
	}
	return ""
}

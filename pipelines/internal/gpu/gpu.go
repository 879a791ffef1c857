// Package gpu finds a runner's devices and leases them to tests.
package gpu

import (
	"cmp"
	"context"
	"encoding/csv"
	"errors"
	"fmt"
	"os"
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
	CUDA       string `json:"cuda,omitempty"`  // the newest that the driver has
	Brand      string `json:"brand,omitempty"` // as NVIDIA_REQUIRE_CUDA names it
}

// UUIDs returns the devices' UUIDs.
func UUIDs(devices []Device) []string {
	list := make([]string, len(devices))
	for i, d := range devices {
		list[i] = d.UUID
	}
	return list
}

// OnWSL reports whether the GPUs are reached through Windows, which has one device file for all of them.
func OnWSL() bool {
	_, err := os.Stat("/dev/dxg")
	return err == nil
}

const queryTimeout = 20 * time.Second

// wslProgram is on the PATH of a login under WSL, but not on that of a service.
var wslProgram = "/usr/lib/wsl/lib/nvidia-smi"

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
	list, _ := smi(ctx, "-L")   // only MIG instances come from it
	report, _ := smi(ctx, "-q") // without it, more is left to the container runtime to check
	devices := parse(table, list, parseDetails(report))
	if len(devices) == 0 {
		return nil, errors.New("nvidia-smi lists no device")
	}
	if visible, set := env.Lookup("CUDA_VISIBLE_DEVICES"); set {
		devices = keepVisible(devices, visible)
		if len(devices) == 0 {
			return nil, fmt.Errorf("CUDA_VISIBLE_DEVICES=%q leaves no device", visible)
		}
	}
	return devices, nil
}

func smi(ctx context.Context, args ...string) (string, error) {
	ctx, cancel := context.WithTimeout(ctx, queryTimeout)
	defer cancel()
	program := "nvidia-smi"
	if _, err := exec.LookPath(program); err != nil {
		if _, err := exec.LookPath(wslProgram); err == nil {
			program = wslProgram
		}
	}
	cmd := exec.CommandContext(ctx, program, args...)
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
func parse(table, list string, more details) []Device {
	instances := map[string][][]string{}
	card := ""
	for line := range strings.Lines(list) {
		if m := cardLine.FindStringSubmatch(line); m != nil {
			card = m[1]
		} else if m := migLine.FindStringSubmatch(line); m != nil {
			instances[card] = append(instances[card], m)
		}
	}
	r := csv.NewReader(strings.NewReader(table))
	r.TrimLeadingSpace = true
	r.FieldsPerRecord = -1
	r.LazyQuotes = true
	rows, _ := r.ReadAll()
	var devices []Device
	for _, row := range rows {
		if len(row) < 4 || !version.Is(row[0]) || strings.HasPrefix(row[1], "[") {
			continue // a warning, or a card that has fallen off the bus
		}
		d := Device{Index: row[0], UUID: row[1], Name: row[2], Driver: row[3], Brand: more.brands[row[1]]}
		d.CUDA = cmp.Or(more.cuda, cudaOf(d.Driver))
		if len(row) > 4 && version.Is(row[4]) {
			d.Capability = row[4]
		}
		if len(instances[d.Index]) == 0 {
			devices = append(devices, d)
		}
		for _, m := range instances[d.Index] {
			instance := d
			instance.UUID = m[3]
			instance.Index += ":" + m[2]
			instance.Name += " MIG " + m[1]
			devices = append(devices, instance)
		}
	}
	return devices
}

// keepVisible follows CUDA: entries are indices or the starts of UUIDs, and the first bad one ends the list.
func keepVisible(devices []Device, visible string) []Device {
	var kept []Device
	for entry := range strings.SplitSeq(visible, ",") {
		entry := strings.TrimSpace(entry)
		found := false
		for _, d := range devices {
			card, _, _ := strings.Cut(d.Index, ":")
			if entry == card || (len(entry) > len("GPU-") && strings.HasPrefix(d.UUID, entry)) {
				found = true
				if !slices.Contains(kept, d) {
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
		devices = append(devices, Device{UUID: m[1], Index: m[1], Name: m[1], Capability: m[2], Driver: m[3], CUDA: cudaOf(m[3])})
	}
	return devices, nil
}

package bisect

import (
	"context"
	"slices"

	"faultline/internal/conclude"
	"faultline/internal/record"
	"faultline/pipelines/internal/gpu"
)

// If one side of a culprit ran on a faulty device and the other side did not, the culprit would be the device's. So
// the first probe of any values goes where the failure last showed, a pass is not final until it has been seen there,
// and other repeats go to other devices. With devices A and B, of which A is faulty:
//
//	bad end    A  fails
//	good end   A  fails
//	good end   B  passes    the failure seems to follow A, so the search stays there and finds no culprit
//	bad end    B  passes    these follow the search, until each device has shown the same four times

// chooseDevices returns where to run a probe that these earlier ones had the values of.
func (d *driver) chooseDevices(earlier []record.Probe) gpu.Choice {
	failedOn := d.log.Bad.Place().Devices
	for _, p := range d.log.own() {
		if isBad(p) {
			failedOn = p.Devices
		}
	}
	if len(earlier) == 0 {
		return gpu.Choice{Prefer: failedOn}
	}
	_, followsDevice := d.deviceSplit()
	ranThere := slices.ContainsFunc(earlier, func(p record.Probe) bool { return slices.Equal(p.Devices, failedOn) })
	if followsDevice || !ranThere && !slices.ContainsFunc(earlier, isBad) {
		return gpu.Choice{Prefer: failedOn, Insist: true}
	}
	var choice gpu.Choice
	for _, p := range slices.Backward(earlier) {
		choice.Avoid = append(choice.Avoid, p.Devices...)
	}
	return choice
}

func (d *driver) deviceSplit() (conclude.Split, bool) {
	return conclude.SplitBy(record.DevicePlace, conclude.Sightings(&d.log.Result))
}

// checkDevices tests a failure that seems to follow the device, until it is sure or has been seen not to.
func (d *driver) checkDevices(ctx context.Context) {
	// A probe that is untestable shows nothing, so their number is bounded.
	for range 2 * conclude.RunsForDevice {
		split, followsDevice := d.deviceSplit()
		if !followsDevice || split.Proven() {
			return
		}
		next := split.Passes[0]
		if len(split.Failures) < len(split.Passes) {
			next = split.Failures[0]
		}
		spec := d.top.BadEnd()
		spec.Devices = gpu.Choice{Prefer: next.Devices, Insist: true}
		if _, err := d.probe(ctx, spec); err != nil {
			return // the result stands without it
		}
	}
}

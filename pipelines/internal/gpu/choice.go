package gpu

import "slices"

// Choice says which devices a test should get, by UUID. A device that the pool lacks is passed over.
type Choice struct {
	Prefer []string // taken if they are free
	Insist bool     // and waited for if they are not
	Avoid  []string // left alone, the first ones first, as long as enough others remain
}

// among returns the devices that a test of count devices may take, the best first.
func (c Choice) among(usable []Device, count int) []Device {
	var preferred, others []Device
	for _, d := range usable {
		if slices.Contains(c.Prefer, d.UUID) {
			preferred = append(preferred, d)
		} else {
			others = append(others, d)
		}
	}
	if c.Insist && len(preferred) >= count {
		return preferred
	}
	devices := slices.Concat(preferred, others)
	for _, uuid := range c.Avoid {
		if len(devices) > count {
			devices = slices.DeleteFunc(devices, func(d Device) bool { return d.UUID == uuid })
		}
	}
	return devices
}

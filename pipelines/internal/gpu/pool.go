package gpu

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"sync"
	"time"

	"github.com/gofrs/flock"

	"faultline/internal/environ"
)

const poll = 10 * time.Millisecond

// Pool leases devices. A lease is a file lock named by the UUID, so it binds every process on the runner,
// and ends when its holder dies.
type Pool struct {
	devices []Device
	dir     string
	turn    chan struct{} // tests take turns, so that one that needs many devices is not starved

	mu     sync.Mutex
	broken map[string]bool
}

// NewPool returns a pool whose locks are in FAULTLINE_GPU_LOCKS, or else in one folder for all users.
func NewPool(devices []Device, env environ.Env) *Pool {
	dir := cmp.Or(env.Get("FAULTLINE_GPU_LOCKS"), "/tmp/faultline-gpu")
	return &Pool{devices: devices, dir: dir, turn: make(chan struct{}, 1), broken: map[string]bool{}}
}

// Need is what a test asks for.
type Need struct {
	Count int
	Share int // how many tests may use each device at once
	CUDA  string
	// Requirement is the image's NVIDIA_REQUIRE_CUDA. ImagePending says that there is an image, and it is not yet known.
	Requirement  string
	ImagePending bool
	Choice
}

// Lease is devices that a test holds.
type Lease struct {
	Devices []Device
	locks   []*flock.Flock
}

// Release gives the devices back.
func (l *Lease) Release() {
	for _, lock := range l.locks {
		_ = lock.Close()
	}
}

// Size returns the number of devices.
func (p *Pool) Size() int { return len(p.devices) }

// CUDA returns the newest version that the devices' driver has, or "".
func (p *Pool) CUDA() string {
	if len(p.devices) == 0 {
		return ""
	}
	return p.devices[0].CUDA
}

// Unfit says why the devices cannot run the test although there are enough of them, or "".
func (p *Pool) Unfit(n Need) string {
	fit := 0
	reason := ""
	for _, d := range p.devices {
		if lack := d.lacks(n); lack == "" {
			fit++
		} else {
			reason = lack
		}
	}
	if fit >= n.Count || len(p.devices) < n.Count {
		return ""
	}
	return reason
}

// Retire takes devices out of the pool after a fatal fault.
func (p *Pool) Retire(devices []Device) {
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, d := range devices {
		p.broken[d.UUID] = true
	}
}

// ErrExhausted says that faults have left too few devices.
var ErrExhausted = errors.New("too few GPUs are left after fatal faults")

// Acquire waits for devices. It takes all or none, so two tests never hold half of what each needs.
func (p *Pool) Acquire(ctx context.Context, n Need) (*Lease, error) {
	select {
	case p.turn <- struct{}{}:
		defer func() { <-p.turn }()
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	if err := os.MkdirAll(p.dir, 0o777); err != nil {
		return nil, err
	}
	_ = os.Chmod(p.dir, 0o777) // for other users, whatever the umask; only its owner can
	for {
		if lease, err := p.try(n); lease != nil || err != nil {
			return lease, err
		}
		select {
		case <-time.After(poll):
		case <-ctx.Done():
			return nil, ctx.Err()
		}
	}
}

func (p *Pool) try(n Need) (*Lease, error) {
	// The mutex is held to the end, so a device that is retired and then released is never taken.
	p.mu.Lock()
	defer p.mu.Unlock()
	usable := slices.DeleteFunc(slices.Clone(p.devices), func(d Device) bool { return p.broken[d.UUID] || d.lacks(n) != "" })
	if len(usable) < n.Count {
		return nil, ErrExhausted
	}
	usable = n.among(usable, n.Count)
	lease := &Lease{}
	// Going seat by seat spreads tests that share over the devices.
	for seat := range max(1, n.Share) {
		for _, d := range usable {
			if slices.Contains(lease.Devices, d) {
				continue
			}
			locks, err := p.lock(d, n.Share > 1, seat)
			if err != nil {
				lease.Release()
				return nil, fmt.Errorf("cannot lock the GPU: %w; set FAULTLINE_GPU_LOCKS to a folder that all jobs of this runner can write", err)
			}
			if locks != nil {
				lease.Devices = append(lease.Devices, d)
				lease.locks = append(lease.locks, locks...)
			}
			if len(lease.Devices) == n.Count {
				return lease, nil
			}
		}
	}
	lease.Release()
	return nil, nil
}

// lock takes the device alone, or shares it and takes one of its seats. It returns nil if either is taken.
func (p *Pool) lock(d Device, shared bool, seat int) ([]*flock.Flock, error) {
	path := filepath.Join(p.dir, url.PathEscape(d.UUID))
	open := func(path string) *flock.Flock {
		_ = os.Chmod(path, 0o666)
		return flock.New(path, flock.SetPermissions(0o666))
	}
	device := open(path + ".lock")
	if !shared {
		if ok, err := device.TryLock(); !ok {
			return nil, err
		}
		return []*flock.Flock{device}, nil
	}
	if ok, err := device.TryRLock(); !ok {
		return nil, err
	}
	own := open(path + ".seat" + strconv.Itoa(seat))
	if ok, err := own.TryLock(); !ok {
		return nil, errors.Join(err, device.Close())
	}
	return []*flock.Flock{device, own}, nil
}

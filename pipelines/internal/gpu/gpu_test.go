package gpu

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

const fakeSMI = `#!/bin/sh
if [ "$1" = -L ]; then cat <<END
GPU 0: Tesla V100 (UUID: GPU-aaaa)
GPU 1: NVIDIA A100 (UUID: GPU-bbbb)
  MIG 3g.20gb     Device  0: (UUID: MIG-cccc)
  MIG 3g.20gb     Device  1: (UUID: MIG-dddd)
END
elif [ "$1" = -q ]; then cat <<END
Driver Version                            : 580.65.06
CUDA Version                              : 13.0
GPU 00000000:02:00.0
    Product Brand                         : Tesla
    GPU UUID                              : GPU-aaaa
GPU 00000000:03:00.0
    Product Brand                         : NVIDIA
    GPU UUID                              : GPU-bbbb
END
else cat <<END
0, GPU-aaaa, Tesla V100, 580.65.06, 7.0
1, GPU-bbbb, NVIDIA A100, 580.65.06, 8.0
END
fi
`

func TestDiscover(t *testing.T) {
	dir := t.TempDir()
	if err := os.WriteFile(filepath.Join(dir, "nvidia-smi"), []byte(fakeSMI), 0o755); err != nil {
		t.Fatal(err)
	}
	t.Setenv("PATH", dir+":"+os.Getenv("PATH"))
	for visible, want := range map[string]string{
		"unset": "GPU-aaaa MIG-cccc MIG-dddd", "1,0": "MIG-cccc MIG-dddd GPU-aaaa", "MIG-dd": "MIG-dddd", "0,9,1": "GPU-aaaa", "": "", "-1": "",
	} {
		if t.Setenv("CUDA_VISIBLE_DEVICES", visible); visible == "unset" {
			os.Unsetenv("CUDA_VISIBLE_DEVICES")
		}
		devices, err := Discover(t.Context(), nil)
		if got := strings.Join(UUIDs(devices), " "); got != want || (err == nil) != (want != "") {
			t.Errorf("with %q: %q (%v), want %q", visible, got, err, want)
		}
		if visible == "MIG-dd" && devices[0] != (Device{"MIG-dddd", "1:1", "NVIDIA A100 MIG 3g.20gb", "8.0", "580.65.06", "13.0", "nvidia"}) {
			t.Errorf("got %+v", devices[0])
		}
	}
}

func TestDiscoverUnderWSL(t *testing.T) {
	usual := wslProgram
	t.Cleanup(func() { wslProgram = usual })
	wslProgram = filepath.Join(t.TempDir(), "nvidia-smi")
	if err := os.WriteFile(wslProgram, []byte("#!/bin/sh\necho '0, GPU-aaaa, NVIDIA GeForce RTX 4090, 560.94, 8.9'\n"), 0o755); err != nil {
		t.Fatal(err)
	}
	t.Setenv("PATH", t.TempDir())
	devices, err := Discover(t.Context(), []string{"A=b"})
	if err != nil || len(devices) != 1 || devices[0].CUDA != "12.6" {
		t.Errorf("got %+v, %v", devices, err)
	}
}

func TestLacks(t *testing.T) {
	for _, c := range []struct{ device, cuda, want string }{
		{"a:7.0:580.1", "12.9", ""},
		{"a:7.0:580.1", "13.0", "compute capability 7.5"},
		{"a:9.0:570.86", "13.0.1", "driver 580"},
		{"a:9.0:570.86", "14", "driver 580"},
		{"a:10.0:470.1", "11.8", ""},
		{"a::470.1", "12.0", "driver 525"},
		{"a", "13.0", ""},
		{"a:7.0:470", "", ""},
	} {
		devices, err := Declared(c.device)
		if err != nil {
			t.Fatal(err)
		}
		if got := devices[0].lacks(Need{CUDA: c.cuda}); !strings.Contains(got, c.want) || (got == "") != (c.want == "") {
			t.Errorf("%s with CUDA %s: %q, want %q", c.device, c.cuda, got, c.want)
		}
	}
	for _, bad := range []string{"a,a", "all", "a:x", "../a", ","} {
		if _, err := Declared(bad); err == nil {
			t.Errorf("%q is accepted", bad)
		}
	}
}

// TestPool uses two pools, as two processes on a runner would.
func TestPool(t *testing.T) {
	t.Setenv("FAULTLINE_GPU_LOCKS", t.TempDir())
	devices, _ := Declared("old:7.0,new:9.0")
	one, other := NewPool(devices, nil), NewPool(devices, nil)
	take := func(p *Pool, n Need, want string) *Lease {
		t.Helper()
		patience := time.Minute
		if want == "" {
			patience = 50 * time.Millisecond
		}
		ctx, cancel := context.WithTimeout(t.Context(), patience)
		defer cancel()
		lease, _ := p.Acquire(ctx, n)
		if lease == nil {
			lease = &Lease{}
		}
		if got := strings.Join(UUIDs(lease.Devices), " "); got != want {
			t.Fatalf("%+v got %q, want %q", n, got, want)
		}
		return lease
	}
	fast := take(one, Need{Count: 1, CUDA: "13.0"}, "new")
	take(other, Need{Count: 2}, "")
	sharers := []*Lease{take(other, Need{Count: 1, Share: 2}, "old"), take(one, Need{Count: 1, Share: 2}, "old")}
	take(one, Need{Count: 1, Share: 2}, "")
	sharers[0].Release()
	take(other, Need{Count: 1}, "")
	sharers[1].Release()
	fast.Release()
	take(other, Need{Count: 2}, "old new").Release()

	one.Retire(devices[:1])
	take(one, Need{Count: 1}, "new").Release()
	if _, err := one.Acquire(t.Context(), Need{Count: 2}); !errors.Is(err, ErrExhausted) {
		t.Errorf("got %v", err)
	}
}

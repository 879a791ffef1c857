package gpu

import (
	"strings"
	"testing"
)

func TestRequirementOfAnImage(t *testing.T) {
	const cuda13 = "cuda>=13.0 brand=unknown,driver>=535,driver<536 brand=tesla,driver>=535,driver<536 brand=nvidia,driver>=570,driver<571"
	const cuda126 = "cuda>=12.6 brand=tesla,driver>=470,driver<471 brand=tesla,driver>=535,driver<536"
	for _, c := range []struct{ name, device, brand, cuda, requirement, want string }{
		{"a new driver", "a:8.9:580.65", "geforce", "13.0", cuda13, ""},
		{"a driver of the future", "a:8.9:700.1", "geforce", "14.0", "cuda>=14.0", ""},
		{"a data centre's card", "a:7.5:535.183.01", "tesla", "13.0", cuda13, ""},
		{"a consumer's card", "a:8.9:535.183.01", "geforce", "13.0", cuda13, "NVIDIA_REQUIRE_CUDA"},
		{"a card of no known brand", "a:7.5:535.183.01", "", "13.0", cuda13, ""},
		{"another brand's branch", "a:7.5:570.86", "tesla", "13.0", cuda13, "NVIDIA_REQUIRE_CUDA"},
		{"the same major version", "a:7.5:525.147.05", "tesla", "12.6", cuda126, "(cuda>=12.6) does not accept"},
		{"no cuda axis", "a:7.5:525.147.05", "tesla", "", cuda126, "NVIDIA_REQUIRE_CUDA"},
		{"a card that CUDA has dropped", "a:7.0:580.65", "tesla", "", cuda13, "compute capability 7.5"},
		{"a newer CUDA from conda", "a:7.5:535.183.01", "tesla", "13.0", cuda126, "needs driver 580"},
		{"an architecture", "a:7.5:580.65", "", "", "cuda>=12.0,arch>=8.0", "NVIDIA_REQUIRE_CUDA"},
		{"an excluded brand", "a:7.5:580.65", "geforce", "", "brand!=GeForce", "NVIDIA_REQUIRE_CUDA"},
		{"words that are not understood", "a:7.5:470", "", "", "colour=red", ""},
		{"nothing known", "a", "", "13.0", cuda13, ""},
	} {
		devices, err := Declared(c.device)
		if err != nil {
			t.Fatal(err)
		}
		devices[0].Brand = c.brand
		got := devices[0].lacks(Need{Count: 1, CUDA: c.cuda, Requirement: Requirement([]string{"NVIDIA_REQUIRE_CUDA=" + c.requirement})})
		if !strings.Contains(got, c.want) || (got == "") != (c.want == "") {
			t.Errorf("%s: %q, want %q", c.name, got, c.want)
		}
	}
	if got := Requirement([]string{"NVIDIA_REQUIRE_CUDA=" + cuda13, "NVIDIA_DISABLE_REQUIRE=true"}); got != "" {
		t.Errorf("an image that switches the check off requires %q", got)
	}
}

func TestSeveralMIGInstances(t *testing.T) {
	t.Setenv("FAULTLINE_GPU_LOCKS", t.TempDir())
	pool := func(declared string) *Pool {
		devices, _ := Declared(declared)
		return NewPool(devices, nil)
	}
	old := pool("MIG-a:8.0:550.54,MIG-b:8.0:550.54")
	if one, two := old.Unfit(Need{Count: 1}), old.Unfit(Need{Count: 2}); one != "" || !strings.Contains(two, "only one MIG instance") {
		t.Errorf("under driver 550, one instance gives %q, and two %q", one, two)
	}
	if got := pool("MIG-a:8.0:570.86,MIG-b:8.0:570.86").Unfit(Need{Count: 2}); got != "" {
		t.Errorf("under driver 570: %q", got)
	}
	lease, err := pool("MIG-a:8.0:550.54,GPU-b:8.0:550.54,GPU-c:8.0:550.54").Acquire(t.Context(), Need{Count: 2})
	if err != nil {
		t.Fatal(err)
	}
	defer lease.Release()
	if got := strings.Join(UUIDs(lease.Devices), " "); got != "GPU-b GPU-c" {
		t.Errorf("beside an instance, a test of two devices got %q", got)
	}
}

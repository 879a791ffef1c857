package dagger

import (
	"encoding/json"
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	sdk "dagger.io/dagger"

	"faultline/pipelines/internal/gpu"
)

func TestOnlyLeasedDevicesAreVisible(t *testing.T) {
	var asked struct{ Query string }
	session := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		_ = json.NewDecoder(r.Body).Decode(&asked)
		fmt.Fprint(w, `{"errors": [{"message": "there is no GPU here"}]}`)
	}))
	defer session.Close()
	setOnly(t, fmt.Sprintf("%s=%d DAGGER_SESSION_TOKEN=t", sessionVariable, session.Listener.Addr().(*net.TCPAddr).Port))
	client, err := sdk.Connect(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	defer client.Close()
	for onWSL, wanted := range map[bool][]string{
		false: {`experimentalWithGPU(devices:["GPU-b","GPU-c"])`},
		true:  {"experimentalWithAllGPUs", `name:"CUDA_VISIBLE_DEVICES"`, `value:"GPU-b,GPU-c"`},
	} {
		_, _ = withDevices(client.Container(), []gpu.Device{{UUID: "GPU-b"}, {UUID: "GPU-c"}}, onWSL).Sync(t.Context())
		for _, want := range append(wanted, `withoutEnvVariable(name:"NVIDIA_VISIBLE_DEVICES")`) {
			if !strings.Contains(asked.Query, want) {
				t.Errorf("%s lacks %s", asked.Query, want)
			}
		}
	}
}

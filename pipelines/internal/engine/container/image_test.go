package container

import (
	"os"
	"path/filepath"
	"testing"
)

// The real Podman does this too seldom for a test to wait for it.
func TestInspectOutlastsAHalfWrittenImage(t *testing.T) {
	program := filepath.Join(t.TempDir(), "podman")
	script := `#!/bin/sh
if [ ! -e "$0.asked" ]; then
  : >"$0.asked"
  echo 'Error: locating item named "manifest" for image with ID "ab82": file does not exist' >&2
  exit 125
fi
echo '[{"Id": "c0ffee"}]'
`
	if err := os.WriteFile(program, []byte(script), 0o700); err != nil {
		t.Fatal(err)
	}
	info, err := client{name: program}.inspect(t.Context(), "any")
	if err != nil || info.ID != "sha256:c0ffee" {
		t.Errorf("the image is %q, with the error %v", info.ID, err)
	}
}

func TestAnImageWithNoDetailsShowsNoVariable(t *testing.T) {
	program := filepath.Join(t.TempDir(), "podman")
	if err := os.WriteFile(program, []byte("#!/bin/sh\necho '[]'\n"), 0o700); err != nil {
		t.Fatal(err)
	}
	_, err := client{name: program, env: []string{"TOKEN=hidden"}}.inspect(t.Context(), "any")
	if want := program + " gave no details of the image any"; err == nil || err.Error() != want {
		t.Errorf("the error is %v, want %q", err, want)
	}
}

package cell

import (
	"os"
	"path/filepath"
	"slices"
	"testing"

	"faultline/internal/state"
	"faultline/pipelines/internal/resolved/manager"
)

func TestOnlyResolvedJarsAreTakenFromTheHostsCaches(t *testing.T) {
	home := t.TempDir()
	want := []string{
		".gradle/caches/modules-2/files-2.1/a.b/lib/1.0/0f3a/lib-1.0.jar",
		".m2/repository/a/b/lib/1.0/lib-1.0-cuda12.jar",
		"state/cache/host/coursier/https/repo1.maven.org/maven2/a/b/lib/1.0/lib-1.0.jar",
		".cache/coursier/v1/http/h.org%3A81/repo/a/b/night/2-SNAPSHOT/night-2-20241204.010203-7.jar",
	}
	others := []string{
		".m2/repository/a/b/lib/1.1/lib-1.1.jar",
		".cache/coursier/v1/http/h.org%3A81/repo/a/b/night/2-SNAPSHOT/night-2-20241203.010203-6.jar",
	}
	for i, name := range slices.Concat(want, others) {
		file := filepath.Join(home, name)
		if err := os.MkdirAll(filepath.Dir(file), 0o777); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(file, nil, 0o666); err != nil {
			t.Fatal(err)
		}
		if i < len(want) {
			want[i] = file
		}
	}
	trial := &Trial{machine: &Machine{Env: []string{"HOME=" + home}, State: state.Dir(filepath.Join(home, "state"))}}
	trial.seen.Add("build", []manager.Found{
		{Name: "maven:a.b:lib", Version: "1.0"},
		{Name: "maven:a.b:night", Version: "2-20241204.010203-7", From: []string{"http://h.org:81/repo"}},
	})
	if got := trial.cachedJars(); !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

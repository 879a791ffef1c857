package pipelines

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"faultline/internal/credentials"
	"faultline/internal/redact"
	"faultline/pipelines/internal/sandbox"
)

// PackCaches leaves in the Carry folder the downloads and toolchains that the jobs have used, up to limit bytes. Whoever
// can read the CI system's cache may get them, so it leaves nothing if any could have come from a secret.
// A part that cannot be packed costs only a note.
func (r *Runner) PackCaches(ctx context.Context, jobs []Job, limit int64) error {
	if r.usedSecret(jobs) {
		r.machine.Note("no cache is carried on, since this run had secrets or credentials")
		return removeArchives(r.Carry, nil)
	}
	parts := r.machine.Main.UsedParts()
	if r.machine.Local != r.machine.Main {
		parts = append(parts, r.machine.Local.UsedParts()...)
	}
	var packed []string
	// Downloads go first: many small files take longer to fetch again than a few large packages.
	for _, toolchains := range []bool{false, true} {
		for _, part := range parts {
			if part.IsToolchain() != toolchains {
				continue
			}
			size, err := part.Pack(ctx, limit)
			if err != nil {
				r.machine.Note("%s is not carried on: %v", part.Name, err)
			} else if size > 0 {
				packed = append(packed, part.Archive)
				limit -= size
			}
		}
	}
	return removeArchives(r.Carry, packed)
}

// proxySetting matches the variables that every step gets.
var proxySetting = regexp.MustCompile(`(?i)^\w+_PROXY$`)

// usedSecret reports whether anything in the engine's cache may have been fetched or built with a secret.
func (r *Runner) usedSecret(jobs []Job) bool {
	declared := r.File.Secrets()
	if given, err := credentials.Read(r.Environ); err != nil || given.ReachAll(declared) {
		return true
	}
	// These reach other examples' downloads too, even if only one example declares them.
	isShared := func(name string) bool { return installerSetting.MatchString(name) || proxySetting.MatchString(name) }
	for _, entry := range r.machine.Env.Without(func(name string) bool { return !isShared(name) }) {
		name, value, _ := strings.Cut(entry, "=")
		if slices.Contains(declared, name) || len(redact.InURLs(value)) > 0 {
			return true
		}
	}
	return slices.ContainsFunc(jobs, func(job Job) bool {
		spec, err := job.Cell.Spec()
		return err == nil && len(spec.Secrets) > 0
	})
}

// removeArchives removes all in a folder but those to keep. Other files are not Faultline's.
func removeArchives(dir string, keep []string) error {
	entries, _ := os.ReadDir(dir)
	var errs []error
	for _, entry := range entries {
		if name := entry.Name(); strings.HasSuffix(name, sandbox.ArchiveSuffix) && !slices.Contains(keep, name) {
			errs = append(errs, os.Remove(filepath.Join(dir, name)))
		}
	}
	return errors.Join(errs...)
}

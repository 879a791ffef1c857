package container

import (
	"context"
	"os"

	"faultline/internal/environ"
	"faultline/internal/record"
	"faultline/pipelines/internal/engine"
)

// Local is an image that Docker or Podman has on this machine.
type Local struct {
	ID, Digest string
	NotPulled  []error // as in engine.Base
	client     client
}

// FindLocal returns the image if either runtime has it, or nil. For Refresh, that runtime pulls it first.
func FindLocal(ctx context.Context, env environ.Env, image engine.Image) *Local {
	for _, c := range clients(env) {
		info, here := c.local(ctx, image)
		if !here {
			continue
		}
		var notPulled []error
		if image.Refresh {
			info, notPulled = c.refresh(ctx, image, info)
		}
		return &Local{info.ID, info.digest(image.Ref), notPulled, c}
	}
	return nil
}

// IsLocalOnly reports whether a name is that of an image which was made on this machine. A registry's image of the same
// name may be anyone's.
func IsLocalOnly(ctx context.Context, env environ.Env, ref string) bool {
	local := FindLocal(ctx, env, engine.Image{Ref: ref})
	return local != nil && record.IsImageID(local.Digest)
}

// Save writes the image, whole or not at all, as an archive that another engine can import.
func (l *Local) Save(ctx context.Context, file string) error {
	partial := file + "." + engine.Nonce()
	defer os.Remove(partial)
	args := []string{"save", "--output", partial}
	if l.client.name == Podman {
		args = append(args, "--format", "oci-archive")
	}
	if _, err := l.client.output(ctx, append(args, l.ID)...); err != nil {
		return err
	}
	return os.Rename(partial, file)
}

package container

import (
	"bufio"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"regexp"
	"strings"
	"time"

	"github.com/google/go-containerregistry/pkg/name"

	"faultline/internal/record"
	"faultline/pipelines/internal/engine"
)

type imageInfo struct {
	ID           string `json:"Id"`
	RepoTags     []string
	RepoDigests  []string
	Created      time.Time
	Architecture string
	Size         uint64
	RootFS       struct{ Layers []string }
	Config       struct {
		User, WorkingDir string
		Env              []string
	}

	platform string
	base     string // the ID of the image that this one was committed on
}

// Podman reads every image to describe one, and fails on any that another process is just writing or removing.
var halfWritten = regexp.MustCompile(`locating item named|layer not known|locating image with ID`)

const (
	inspectRetries = 10
	inspectPause   = 200 * time.Millisecond
)

func (c client) inspect(ctx context.Context, ref string) (imageInfo, error) {
	out, err := c.output(ctx, "image", "inspect", "--", ref)
	for try := 0; try < inspectRetries && err != nil && halfWritten.MatchString(err.Error()); try++ {
		time.Sleep(inspectPause)
		out, err = c.output(ctx, "image", "inspect", "--", ref)
	}
	if err != nil {
		return imageInfo{}, err
	}
	var list []imageInfo
	if err := json.Unmarshal([]byte(out), &list); err != nil || len(list) == 0 {
		return imageInfo{}, fmt.Errorf("%s gave no details of the image %s", c.name, ref)
	}
	list[0].ID = "sha256:" + strings.TrimPrefix(list[0].ID, "sha256:")
	return list[0], nil
}

// local returns the image if it is here for its platform.
func (c client) local(ctx context.Context, image engine.Image) (imageInfo, bool) {
	info, err := c.inspect(ctx, image.Ref)
	return info, err == nil && (image.Platform == "" || strings.Contains(image.Platform+"/", "/"+info.Architecture+"/"))
}

// digest prefers the registry's name for the image, which another machine can pull. An image for several platforms has
// two such names, so one that was asked for by a digest keeps that.
func (i imageInfo) digest(asked string) string {
	if strings.Contains(asked, "@") || record.IsImageID(asked) {
		return asked
	}
	for _, ref := range i.RepoDigests {
		if !strings.HasPrefix(ref, "localhost/") {
			return ref
		}
	}
	return i.ID
}

// checkParent returns an error if the builder cannot start from the image.
func (c client) checkParent(image engine.Image) error {
	if image.Parent && c.name == Docker && record.IsImageID(image.Ref) {
		return fmt.Errorf("BuildKit cannot start from the image ID %s", image.Ref)
	}
	return nil
}

func (r *runtime) Base(ctx context.Context, image engine.Image, log io.Writer) (*engine.Base, error) {
	if err := r.checkParent(image); err != nil {
		return nil, err
	}
	began := time.Now()
	base := &engine.Base{}
	if image.Dockerfile != "" {
		var err error
		if image.Ref, err = r.build(ctx, image, log); image.Ref == "" {
			return nil, err
		}
		image.Pull = false
	}
	info, here := r.local(ctx, image)
	if !here || (image.Pull && !record.IsImageID(image.Ref)) {
		var err error
		if image.Ref, err = r.pull(ctx, image, nil); err != nil {
			return nil, err
		}
		if info, err = r.inspect(ctx, image.Ref); err != nil {
			return nil, err
		}
	} else if image.Refresh {
		info, base.NotPulled = r.refresh(ctx, image, info)
	}
	if image.Dockerfile != "" && info.Created.Before(began.Truncate(time.Second)) {
		base.Built = info.Created
	}
	info.platform = image.Platform
	info.base = info.ID
	base.Snapshot = &snapshot{runtime: r, image: info}
	base.Key = info.ID
	base.Digest = info.digest(image.Ref)
	base.Env = info.Config.Env
	if image.Dockerfile != "" {
		contents, err := r.contents(ctx, info)
		if err != nil {
			return nil, err
		}
		base.Key = contents
		base.Contents = contents
		base.Digest = info.ID
	}
	return base, ctx.Err()
}

var pulling = regexp.MustCompile(`^(Getting image source signatures|Copying |\S+: Pulling from )`)

// pull gets an image and returns the name that it came by. It calls begun once the registry has agreed.
func (c client) pull(ctx context.Context, image engine.Image, begun func()) (string, error) {
	if record.IsImageID(image.Ref) {
		return "", fmt.Errorf("the image %s is not on this machine", image.Ref)
	}
	args := []string{"pull"}
	if image.Platform != "" {
		args = append(args, "--platform", image.Platform)
	}
	cmd := c.command(ctx, append(args, "--", image.Ref)...)
	out, err := cmd.StdoutPipe()
	if err != nil {
		return "", err
	}
	cmd.Stderr = cmd.Stdout
	if err := cmd.Start(); err != nil {
		return "", err
	}
	var said strings.Builder
	for lines := bufio.NewScanner(out); lines.Scan(); {
		said.WriteString(lines.Text() + "\n")
		if begun != nil && pulling.MatchString(lines.Text()) {
			begun()
		}
	}
	if cmd.Wait() == nil {
		return image.Ref, nil
	}
	// Podman may be set up to take no short names. Docker's meaning is the one that the file has in mind.
	if full, err := name.ParseReference(image.Ref); err == nil && strings.Contains(said.String(), "short-name") && full.Name() != image.Ref {
		image.Ref = full.Name()
		return c.pull(ctx, image, begun)
	}
	reason := lastLine(said.String())
	if ctx.Err() != nil {
		reason = context.Cause(ctx).Error()
	}
	return "", fmt.Errorf("cannot get the image %s: %s", image.Ref, reason)
}

// Reach starts a real pull, and stops it as soon as it is under way. Asking the registry directly would
// miss the runtime's mirrors and logins.
func (r *runtime) Reach(ctx context.Context, image engine.Image) error {
	if err := r.checkParent(image); err != nil {
		return err
	}
	for _, ref := range image.Refs() {
		one := engine.Image{Ref: ref, Platform: image.Platform}
		if _, here := r.local(ctx, one); here {
			continue
		}
		pullCtx, stop := context.WithCancel(ctx)
		begun := false
		_, err := r.pull(pullCtx, one, func() {
			begun = true
			stop()
		})
		stop()
		if err != nil && !begun {
			return err
		}
	}
	return nil
}

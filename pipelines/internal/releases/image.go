package releases

import (
	"context"

	"github.com/google/go-containerregistry/pkg/authn"
	"github.com/google/go-containerregistry/pkg/name"
	"github.com/google/go-containerregistry/pkg/v1/remote"
)

// fromImage lists a repository's tags, with the logins of Docker or Podman.
func fromImage(ctx context.Context, q Query) ([]Release, error) {
	repository, err := name.NewRepository(q.Name)
	if err != nil {
		return nil, err
	}
	tags, err := remote.List(repository, remote.WithContext(ctx), remote.WithAuthFromKeychain(authn.DefaultKeychain))
	return q.tagged(tags), err
}

// ImageDigest returns the name that a tag's present image keeps. It asks only for the headers of its manifest.
func ImageDigest(ctx context.Context, tag string) (string, error) {
	ref, err := name.ParseReference(tag)
	if err != nil {
		return "", err
	}
	manifest, err := remote.Head(ref, remote.WithContext(ctx), remote.WithAuthFromKeychain(authn.DefaultKeychain))
	if err != nil {
		return "", err
	}
	registry := ref.Context().RegistryStr()
	if registry == name.DefaultRegistry {
		registry = "docker.io" // as the engines, their logins and their mirrors spell it
	}
	return registry + "/" + ref.Context().RepositoryStr() + "@" + manifest.Digest.String(), nil
}

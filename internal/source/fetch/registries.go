package fetch

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"

	ocispec "github.com/opencontainers/image-spec/specs-go/v1"
	"oras.land/oras-go/v2/content"
	"oras.land/oras-go/v2/errdef"
	registry "oras.land/oras-go/v2/registry/remote"
	"oras.land/oras-go/v2/registry/remote/auth"
	"oras.land/oras-go/v2/registry/remote/credentials"

	"github.com/capz-armguard/armguard/internal/source/remote"
)

// maxManifestSize is what the specification of registries asks clients to accept.
const maxManifestSize = 4 << 20

// artifact fetches a chart or an archive from a registry.
func (j *job) artifact(ctx context.Context) error {
	key := j.source.Key()
	repository, err := j.openRegistry(key.URL)
	if err != nil {
		return err
	}
	described, body, err := repository.FetchReference(ctx, key.Version)
	if errors.Is(err, http.ErrSchemeMismatch) && isLoopback(repository.Reference.Registry) {
		repository.PlainHTTP = true
		described, body, err = repository.FetchReference(ctx, key.Version)
	}
	if err != nil {
		return explainRegistry(err)
	}
	defer body.Close()
	if described.Size > maxManifestSize {
		return tooLarge(maxManifestSize)
	}
	text, err := content.ReadAll(body, described)
	if err != nil {
		return err
	}
	if err := j.found(digestOf(text)); err != nil {
		return err
	}
	layer, err := layerIn(text, j.source.Layer)
	if err != nil {
		return err
	}
	if layer.Size > j.MaxSize {
		return tooLarge(j.MaxSize)
	}
	archive, err := content.FetchAll(ctx, repository.Blobs(), layer)
	switch {
	case err != nil:
		return explainRegistry(err)
	case layer.MediaType == remote.ChartLayer:
		return j.unpackChart(archive)
	}
	return j.unpack(archive)
}

// openRegistry signs in as Helm would: with its own logins, and else with Docker's and their helpers.
func (j *job) openRegistry(url string) (*registry.Repository, error) {
	repository, err := registry.NewRepository(strings.TrimPrefix(url, "oci://"))
	if err != nil {
		return nil, remote.ErrAddress
	}
	ofHelm, helmErr := credentials.NewStore(helmFile("HELM_REGISTRY_CONFIG", "registry/config.json"), credentials.StoreOptions{})
	if helmErr != nil {
		return nil, errors.New("the logins of Helm cannot be read") // The library's message may quote one.
	}
	var logins credentials.Store = ofHelm
	// Without a home folder there are none of Docker's.
	if ofDocker, err := credentials.NewStoreFromDocker(credentials.StoreOptions{}); err == nil {
		logins = credentials.NewStoreWithFallbacks(ofHelm, ofDocker)
	}
	repository.Client = &auth.Client{Client: newClient(j.visits, nil, nil), Cache: auth.NewCache(), Credential: credentials.Credential(logins)}
	return repository, nil
}

func layerIn(text []byte, mediaType string) (ocispec.Descriptor, error) {
	var manifest ocispec.Manifest
	if json.Unmarshal(text, &manifest) != nil || len(manifest.Layers) == 0 {
		return ocispec.Descriptor{}, errors.New("its manifest has no layers")
	}
	i := slices.IndexFunc(manifest.Layers, func(layer ocispec.Descriptor) bool {
		return layer.MediaType == mediaType || mediaType == "" && layer.MediaType == remote.ChartLayer
	})
	if i < 0 && mediaType != "" {
		return ocispec.Descriptor{}, fmt.Errorf("it has no layer of the type %.100q", mediaType)
	}
	return manifest.Layers[max(i, 0)], nil
}

func explainRegistry(err error) error {
	switch {
	case errors.Is(err, errdef.ErrNotFound):
		return errors.New("its registry does not have it")
	case errors.Is(err, auth.ErrBasicCredentialNotFound):
		return statusError(http.StatusUnauthorized)
	}
	return err
}

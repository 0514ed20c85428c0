// Command image packs one binary into an OCI image archive, as the Dockerfile would but without an engine.
package main

import (
	"archive/tar"
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"log"
	"os"

	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/empty"
	"github.com/google/go-containerregistry/pkg/v1/layout"
	"github.com/google/go-containerregistry/pkg/v1/mutate"
	"github.com/google/go-containerregistry/pkg/v1/tarball"
	"github.com/google/go-containerregistry/pkg/v1/types"
)

func main() {
	if len(os.Args) != 5 {
		log.Fatal("usage: image BINARY ARCH NAME OUT_FILE")
	}
	image, err := build(os.Args[1], os.Args[2])
	if err == nil {
		err = write(image, os.Args[3], os.Args[4])
	}
	if err != nil {
		log.Fatal(err)
	}
}

func build(binary, arch string) (v1.Image, error) {
	data, err := os.ReadFile(binary)
	if err != nil {
		return nil, err
	}
	var files bytes.Buffer
	archive := tar.NewWriter(&files)
	headerErr := archive.WriteHeader(&tar.Header{Name: "armguard", Mode: 0o555, Size: int64(len(data))})
	_, err = archive.Write(data)
	if err := errors.Join(headerErr, err, archive.Close()); err != nil {
		return nil, err
	}
	open := func() (io.ReadCloser, error) { return io.NopCloser(bytes.NewReader(files.Bytes())), nil }
	layer, err := tarball.LayerFromOpener(open, tarball.WithMediaType(types.OCILayer), tarball.WithCompressedCaching)
	if err != nil {
		return nil, err
	}
	base, err := mutate.ConfigFile(mutate.ConfigMediaType(mutate.MediaType(empty.Image, types.OCIManifestSchema1), types.OCIConfigJSON), &v1.ConfigFile{
		OS: "linux", Architecture: arch, RootFS: v1.RootFS{Type: "layers"},
		Config: v1.Config{User: "65532:65532", Entrypoint: []string{"/armguard"}},
	})
	if err != nil {
		return nil, err
	}
	return mutate.AppendLayers(base, layer)
}

func write(image v1.Image, name, out string) error {
	dir, err := os.MkdirTemp("", "armguard-image-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	path, err := layout.Write(dir, empty.Index)
	if err != nil {
		return err
	}
	if err := path.AppendImage(image, layout.WithAnnotations(map[string]string{"org.opencontainers.image.ref.name": name, "io.containerd.image.name": name})); err != nil {
		return err
	}
	if err := addDockerManifest(path, image, name); err != nil {
		return err
	}
	file, err := os.Create(out)
	if err != nil {
		return err
	}
	archive := tar.NewWriter(file)
	return errors.Join(archive.AddFS(os.DirFS(dir)), archive.Close(), file.Close())
}

// addDockerManifest lets `docker load` read the archive too. Before version 25 it knows only this index.
func addDockerManifest(path layout.Path, image v1.Image, name string) error {
	manifest, err := image.Manifest()
	if err != nil {
		return err
	}
	blob := func(digest v1.Hash) string { return "blobs/" + digest.Algorithm + "/" + digest.Hex }
	text, err := json.Marshal(tarball.Manifest{{Config: blob(manifest.Config.Digest), RepoTags: []string{name}, Layers: []string{blob(manifest.Layers[0].Digest)}}})
	if err != nil {
		return err
	}
	return path.WriteFile("manifest.json", text, 0o644)
}

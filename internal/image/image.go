// Package image assembles container images from files, with no registry, engine
// or Dockerfile. The same files always give the same archive, byte for byte.
package image

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"github.com/google/go-containerregistry/pkg/name"
	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/empty"
	"github.com/google/go-containerregistry/pkg/v1/mutate"
	"github.com/google/go-containerregistry/pkg/v1/tarball"

	"github.com/kubewedge/wedge/internal/binaries"
)

// BinDir is where an image's programs go. It is on the PATH in every image.
const BinDir = "/usr/local/bin"

// An Archive is a file as `docker save` writes it, with one image of that name.
type Archive struct{ Path, Name string }

// Files maps absolute paths in an image to files on this host.
type Files map[string]string

// OfProgram returns the image of one of wedge's own programs, which is its entrypoint.
func OfProgram(ctx context.Context, cache *binaries.Cache, program, arch string) (Archive, error) {
	file, err := cache.Program(ctx, program, arch)
	if err != nil {
		return Archive{}, err
	}
	inside := BinDir + "/" + program
	return Assemble(ctx, cache, program, arch, Files{inside: file}, []string{inside})
}

// Assemble returns the image localhost/wedge/NAME:HASH, where the hash covers
// all that is in it.
func Assemble(ctx context.Context, cache *binaries.Cache, short, arch string, files Files, entrypoint []string) (Archive, error) {
	recipe := Recipe{Arch: arch, Files: files, Entrypoint: entrypoint}
	hash, err := recipe.hash()
	if err != nil {
		return Archive{}, fmt.Errorf("assembling the image %s: %w", short, err)
	}
	tag, err := name.NewTag("localhost/wedge/" + short + ":" + hash)
	if err != nil {
		return Archive{}, fmt.Errorf("%q cannot name an image: use lower-case letters, digits and dashes", short)
	}
	const file = "image.tar"
	entry := binaries.Entry{Key: "images/" + hash + "-" + filepath.Base(short), Title: "the image " + short, Files: []string{file}}
	dir, err := cache.Fill(ctx, entry, func(_ context.Context, out, _ string) error {
		return recipe.Write(filepath.Join(out, file), tag.String())
	})
	if err != nil {
		return Archive{}, err
	}
	return Archive{Path: filepath.Join(dir, file), Name: tag.String()}, nil
}

// A Recipe is all that shapes an image.
type Recipe struct {
	Arch       string
	Files      Files
	Entrypoint []string
}

// Write saves the image under a full name of the caller's choice.
func (r Recipe) Write(file, fullName string) error {
	tag, err := name.NewTag(fullName)
	if err != nil {
		return err
	}
	base, err := mutate.ConfigFile(empty.Image, &v1.ConfigFile{
		OS:           "linux",
		Architecture: r.Arch,
		RootFS:       v1.RootFS{Type: "layers"},
		Config:       v1.Config{Entrypoint: r.Entrypoint, Env: []string{"PATH=" + BinDir + ":/usr/sbin:/usr/bin:/sbin:/bin"}},
	})
	if err != nil {
		return err
	}
	layer, err := r.Files.layer()
	if err != nil {
		return err
	}
	image, err := mutate.AppendLayers(base, layer)
	if err != nil {
		return err
	}
	return tarball.WriteToFile(file, tag, image)
}

func (r Recipe) hash() (string, error) {
	if r.Arch != "amd64" && r.Arch != "arm64" {
		return "", fmt.Errorf("the architecture is %q, not amd64 or arm64", r.Arch)
	}
	hash := sha256.New()
	if err := json.NewEncoder(hash).Encode(append([]string{r.Arch}, r.Entrypoint...)); err != nil {
		return "", err
	}
	if err := r.Files.writeTar(hash); err != nil {
		return "", err
	}
	return fmt.Sprintf("%x", hash.Sum(nil)[:8]), nil
}

func copyFile(w io.Writer, file string) error {
	f, err := os.Open(file)
	if err != nil {
		return err
	}
	defer f.Close()
	_, err = io.Copy(w, f)
	return err
}

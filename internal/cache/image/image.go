// Package image assembles container images from files, with no registry, engine
// or Dockerfile. The same files always give the same archive, byte for byte.
package image

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"

	"github.com/google/go-containerregistry/pkg/name"

	"github.com/kubewedge/wedge/internal/cache/binaries"
)

// BinDir is where an image's programs go. It is on the PATH in every image.
const BinDir = "/usr/local/bin"

// An Archive is a file as `docker save` writes it, with one image of that name.
type Archive struct{ Path, Name string }

// ErrNotLoaded marks the failure of a cluster to take an image that its spec names.
var ErrNotLoaded = errors.New("loading the image archive")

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
	entry := Entry("images/"+hash+"-"+filepath.Base(short), "the image "+short)
	file, err := cache.FillFile(ctx, entry, func(_ context.Context, file, _ string) error {
		return recipe.Write(file, tag.String())
	})
	return Archive{Path: file, Name: tag.String()}, err
}

// Entry is the cache entry that holds an archive.
func Entry(key, title string) binaries.Entry {
	return binaries.Entry{Key: key, Title: title, Files: []string{"image.tar"}}
}

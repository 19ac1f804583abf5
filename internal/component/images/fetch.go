package images

import (
	"cmp"
	"compress/gzip"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"os"
	"path"
	"path/filepath"
	"strings"

	"github.com/google/go-containerregistry/pkg/authn"
	"github.com/google/go-containerregistry/pkg/name"
	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/remote"
	"github.com/google/go-containerregistry/pkg/v1/tarball"
	"github.com/samber/lo"

	"github.com/kubewedge/wedge/internal/base/fsutil"
	"github.com/kubewedge/wedge/internal/cache/binaries"
	"github.com/kubewedge/wedge/internal/cache/image"
)

func (s Store) fetch(ctx context.Context, wanted string, origin Origin) (image.Archive, error) {
	switch {
	case origin.isAssembled():
		return s.assemble(ctx, wanted, origin)
	case origin.Archive != "":
		return s.FromArchive(ctx, wanted, fsutil.Resolve(s.Dir, origin.Archive))
	case origin.Engine != "":
		return s.fromEngine(ctx, wanted, origin.Engine, cmp.Or(origin.Registry, wanted))
	}
	archive, err := s.fromRegistry(ctx, wanted, cmp.Or(origin.Registry, wanted))
	if err != nil {
		return archive, fmt.Errorf("%w; a private registry needs `docker login`, and %s", err, otherOrigins)
	}
	return archive, nil
}

const otherOrigins = "if it is not in a registry, list it under images with an engine or an archive"

func (s Store) fromRegistry(ctx context.Context, wanted, source string) (image.Archive, error) {
	// This is Podman's name for no registry. The library would ask Docker Hub.
	if strings.HasPrefix(source, "localhost/") {
		return image.Archive{}, errors.New("localhost/ names no registry")
	}
	reference, err := name.ParseReference(source)
	if err != nil {
		return image.Archive{}, err
	}
	found, err := remote.Image(reference, remote.WithContext(ctx), remote.WithAuthFromKeychain(authn.DefaultKeychain),
		remote.WithPlatform(v1.Platform{OS: "linux", Architecture: s.Arch}))
	if err != nil {
		return image.Archive{}, err
	}
	return s.store(ctx, wanted, found)
}

func (s Store) fromEngine(ctx context.Context, wanted string, engine Engine, source string) (image.Archive, error) {
	work, remove, err := fsutil.TempDir()
	if err != nil {
		return image.Archive{}, err
	}
	defer remove()
	file := filepath.Join(work, "image.tar")
	if _, err := binaries.Run(ctx, "", nil, string(engine), "save", "--output", file, "--", source); err != nil {
		return image.Archive{}, err
	}
	return s.FromArchive(ctx, wanted, file)
}

// FromArchive returns the image in a file as `docker save` writes it, under the name that pods know.
func (s Store) FromArchive(ctx context.Context, wanted, file string) (image.Archive, error) {
	open := func() (io.ReadCloser, error) { return openArchive(file) }
	contents, err := tarball.LoadManifest(open)
	if err != nil {
		return image.Archive{}, fmt.Errorf("reading %s as `docker save` writes it: %w", file, err)
	}
	var pick *name.Tag
	if len(contents) > 1 {
		tag, err := name.NewTag(wanted)
		if err != nil {
			return image.Archive{}, fmt.Errorf("%s has several images, and only a tag can pick one: %w", file, err)
		}
		pick = &tag
	}
	found, err := tarball.Image(open, pick)
	if err != nil {
		return image.Archive{}, fmt.Errorf("reading %s: %w", file, err)
	}
	return s.store(ctx, wanted, found)
}

func openArchive(file string) (io.ReadCloser, error) {
	f, err := os.Open(file)
	if err != nil {
		return nil, err
	}
	if unzipped, err := gzip.NewReader(f); err == nil {
		return struct {
			io.Reader
			io.Closer
		}{unzipped, f}, nil
	}
	_, err = f.Seek(0, io.SeekStart)
	return f, err
}

// store saves an image under the name that pods know, so that an operator which
// makes pods of its own finds it too.
func (s Store) store(ctx context.Context, wanted string, found v1.Image) (image.Archive, error) {
	config, err := found.ConfigFile()
	if err != nil {
		return image.Archive{}, err
	}
	if config.Architecture != "" && config.Architecture != s.Arch {
		return image.Archive{}, fmt.Errorf("it is built for %s, and the nodes are %s", config.Architecture, s.Arch)
	}
	id, err := found.ConfigName()
	if err != nil {
		return image.Archive{}, err
	}
	// An archive can carry a tag but no digest.
	tagged, _, pinned := strings.Cut(wanted, "@")
	if pinned {
		tagged = Repository(tagged) + ":" + id.Hex[:16]
	} else if tagged == Repository(tagged) {
		tagged += ":latest"
	}
	tag, err := name.NewTag(tagged)
	if err != nil {
		return image.Archive{}, err
	}
	key := fmt.Sprintf("images/%.8x-%s", sha256.Sum256([]byte(id.Hex+tagged)), path.Base(Repository(tagged)))
	file, err := s.Cache.FillFile(ctx, image.Entry(key, "its layers"), func(_ context.Context, file, _ string) error {
		return s.Cache.Step(tagged+": fetching", func() error { return tarball.WriteToFile(file, tag, found) })
	})
	return image.Archive{Path: file, Name: tagged}, err
}

func (s Store) assemble(ctx context.Context, wanted string, origin Origin) (image.Archive, error) {
	files := lo.MapValues(origin.Files, func(file, _ string) string { return fsutil.Resolve(s.Dir, file) })
	var entrypoint []string
	if origin.Go != "" {
		program, err := s.Cache.GoTool(ctx, origin.Go, s.Arch)
		if err != nil {
			return image.Archive{}, err
		}
		entrypoint = []string{path.Join(image.BinDir, filepath.Base(program))}
		files[entrypoint[0]] = program
	}
	return image.Assemble(ctx, s.Cache, path.Base(Repository(wanted)), s.Arch, files, entrypoint)
}

// Repository is an image's name, as typed, without its tag or digest.
func Repository(reference string) string {
	reference, _, _ = strings.Cut(reference, "@")
	dir, base := path.Split(reference)
	base, _, _ = strings.Cut(base, ":")
	return dir + base
}

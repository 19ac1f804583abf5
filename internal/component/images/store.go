package images

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/google/go-containerregistry/pkg/v1/tarball"
	"github.com/samber/lo"

	"github.com/kubewedge/wedge/internal/base/fsutil"
	"github.com/kubewedge/wedge/internal/cache/binaries"
	"github.com/kubewedge/wedge/internal/cache/image"
)

// A Store fetches one component's images for one architecture. A tag such as
// nightly moves, so it remembers each answer on disk: all the trials of a run,
// in whatever process, then get the same image.
type Store struct {
	Cache *binaries.Cache
	// Owner tells this component's answers from another's.
	Owner string
	// Dir is what the origins' paths are relative to.
	Dir  string
	Arch string

	// onHost keeps an image that only lends a program out of Archives.
	onHost bool
}

// Forget makes the owner's stores ask each origin again.
func (s Store) Forget() (err error) {
	// There is no folder at first. Any other file in it is one that another run is still writing.
	records, _ := fs.Glob(os.DirFS(s.recordDir()), "*.json")
	for _, record := range records {
		err = errors.Join(err, os.RemoveAll(filepath.Join(s.recordDir(), record)))
	}
	return err
}

func (s Store) recordDir() string {
	return filepath.Join(s.Cache.Dir, "images", "last", fmt.Sprintf("%.12x", sha256.Sum256([]byte(s.Owner))))
}

// Get returns the archive of an image that pods know by the given name.
func (s Store) Get(ctx context.Context, wanted string, origin Origin) (image.Archive, error) {
	archive, err := s.get(ctx, wanted, origin)
	if err != nil {
		return archive, fmt.Errorf("getting the image %s: %w", cmp.Or(origin.Registry, wanted), err)
	}
	return archive, nil
}

func (s Store) get(ctx context.Context, wanted string, origin Origin) (image.Archive, error) {
	question := []any{wanted, origin}
	ask := func() (image.Archive, error) { return s.fetch(ctx, wanted, origin) }
	if origin.Builtin != "" {
		// Another wedge that shares the cache has other programs of its own.
		program, err := s.Cache.Program(ctx, origin.Builtin, s.Arch)
		if err != nil {
			return image.Archive{}, err
		}
		question = []any{program}
		ask = func() (image.Archive, error) { return image.OfProgram(ctx, s.Cache, origin.Builtin, s.Arch) }
	}
	found, err := s.remember(question, func() (Image, error) {
		archive, err := ask()
		return Image{Archive: archive}, err
	})
	return found.Archive, err
}

// Archives lists the files of the images for nodes that the store remembers.
func (s Store) Archives() (files []string) {
	records, _ := fs.Glob(os.DirFS(s.recordDir()), s.Arch+"-*.json")
	for _, record := range records {
		if found, ok := recall(filepath.Join(s.recordDir(), record)); ok {
			files = append(files, found.Path)
		}
	}
	return files
}

func recall(record string) (found Image, ok bool) {
	data, err := os.ReadFile(record)
	if err != nil || json.Unmarshal(data, &found) != nil {
		return found, false
	}
	_, err = os.Stat(found.Path)
	return found, err == nil
}

// remember asks each question once, until the store is told to forget.
func (s Store) remember(question []any, ask func() (Image, error)) (found Image, err error) {
	request, _ := json.Marshal(question) // strings cannot fail
	name := fmt.Sprintf("%s%s-%.12x.json", lo.Ternary(s.onHost, "host-", ""), s.Arch, sha256.Sum256(request))
	record := filepath.Join(s.recordDir(), name)
	if found, ok := recall(record); ok {
		return found, nil
	}
	if found, err = ask(); err != nil {
		return found, err
	}
	data, _ := json.Marshal(found)
	return found, errors.Join(os.MkdirAll(s.recordDir(), 0o755), fsutil.WriteAtomic(record, data, 0o644))
}

// Program returns a file on this host with the program that an image has at
// the given path, or by default at its entrypoint.
func (s Store) Program(ctx context.Context, origin Origin, inside string) (string, error) {
	switch {
	case origin.Builtin != "":
		return s.Cache.Program(ctx, origin.Builtin, s.Arch)
	case origin.Go != "":
		return s.Cache.GoTool(ctx, origin.Go, s.Arch)
	}
	s.onHost = true
	archive, err := s.Get(ctx, cmp.Or(origin.Registry, "program"), origin)
	if err != nil {
		return "", err
	}
	key := fmt.Sprintf("extracted/%.12x", sha256.Sum256([]byte(archive.Path+"\x00"+inside)))
	entry := binaries.Entry{Key: key, Title: "the program in " + archive.Name, Files: []string{"program"}}
	return s.Cache.FillFile(ctx, entry, func(_ context.Context, file, _ string) error {
		found, err := tarball.ImageFromPath(archive.Path, nil)
		if err != nil {
			return err
		}
		config, err := found.ConfigFile()
		if err != nil {
			return err
		}
		inside := cmp.Or(slices.Concat([]string{inside}, config.Config.Entrypoint, config.Config.Cmd)...)
		if err = binaries.ExtractFromImage(found, inside, file); errors.Is(err, binaries.ErrNoSuchMember) {
			return fmt.Errorf("%w; give the program's full path in the image under path", err)
		}
		return err
	})
}

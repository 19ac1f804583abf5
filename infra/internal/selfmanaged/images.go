package selfmanaged

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/google/go-containerregistry/pkg/v1/tarball"
	"golang.org/x/sync/errgroup"

	"github.com/kubewedge/wedge/internal/cache/image"
)

func (c *Cluster) LoadImage(ctx context.Context, archive string) (name string, err error) {
	err = c.Do(ctx, func(ctx context.Context) error {
		name, err = c.loadImage(ctx, archive)
		return err
	})
	if err != nil {
		return "", fmt.Errorf("loading the image archive %s: %w", archive, err)
	}
	return name, nil
}

// Preload names the archives whose images the provider gives every machine by itself. It comes before RegisterNodes.
func (c *Cluster) Preload(archives []string) error {
	for _, archive := range archives {
		name, err := imageName(archive)
		if err != nil {
			return fmt.Errorf("%w %s: %w", image.ErrNotLoaded, archive, err)
		}
		c.images[name] = archive
	}
	c.preloaded = maps.Clone(c.images)
	return nil
}

func imageName(archive string) (string, error) {
	manifest, err := tarball.LoadManifest(func() (io.ReadCloser, error) { return os.Open(archive) })
	if err != nil {
		return "", fmt.Errorf("it is not what `docker save` writes: %w", err)
	}
	if len(manifest) != 1 || len(manifest[0].RepoTags) == 0 {
		return "", errors.New("it must hold one image, with a tag; write it with `docker save NAME:TAG`")
	}
	return manifest[0].RepoTags[0], nil
}

func (c *Cluster) loadImage(ctx context.Context, archive string) (string, error) {
	name, err := imageName(archive)
	c.mu.Lock()
	preloaded := c.images[name] == archive
	c.mu.Unlock()
	if err != nil || preloaded {
		return name, err
	}
	// The caller may remove its own file before a later node needs it.
	if archive, err = copyByDigest(archive, c.ImageDir); err != nil {
		return "", err
	}
	// One node tries it first: an archive that containerd refuses must not stop later nodes from booting.
	nodes := c.AllNodes()
	if i := slices.IndexFunc(nodes, func(n *Node) bool { return n.Online.Load() }); i >= 0 {
		nodes[i].importing.Lock()
		err := nodes[i].importImage(ctx, name, archive)
		nodes[i].importing.Unlock()
		if err != nil {
			return "", err
		}
	}
	c.mu.Lock()
	c.images[name] = archive
	c.mu.Unlock()
	var all errgroup.Group
	for _, n := range c.AllNodes() {
		// A machine that is off, or that goes off meanwhile, gets the image when it boots.
		if n.Online.Load() {
			all.Go(func() error {
				if err := n.ImportImages(ctx); n.Online.Load() {
					return err
				}
				return nil
			})
		}
	}
	return name, all.Wait()
}

// copyByDigest names the copy for its content, so that an archive loaded twice is kept and imported once.
func copyByDigest(archive, dir string) (string, error) {
	from, err := os.Open(archive)
	if err != nil {
		return "", err
	}
	defer from.Close()
	to, err := os.CreateTemp(dir, "image-")
	if err != nil {
		return "", err
	}
	hash := sha256.New()
	_, err = io.Copy(io.MultiWriter(to, hash), from)
	if err := errors.Join(err, to.Close()); err != nil {
		return "", errors.Join(err, os.Remove(to.Name()))
	}
	path := filepath.Join(dir, fmt.Sprintf("image-%x.tar", hash.Sum(nil)))
	return path, os.Rename(to.Name(), path)
}

// ImportImages gives the machine the images that it lacks. A provider calls it after it has set Online.
func (n *Node) ImportImages(ctx context.Context) error {
	n.importing.Lock()
	defer n.importing.Unlock()
	n.cluster.mu.Lock()
	images := maps.Clone(n.cluster.images)
	n.cluster.mu.Unlock()
	for name, archive := range images {
		if err := n.importImage(ctx, name, archive); err != nil {
			return err
		}
	}
	return nil
}

// importImage needs n.importing to be held.
func (n *Node) importImage(ctx context.Context, name, archive string) error {
	if n.images[name] == archive {
		return nil
	}
	file, err := os.Open(archive)
	if err != nil {
		return err
	}
	defer file.Close()
	if err := n.Machine.ImportImage(ctx, file); err != nil {
		return err
	}
	n.images[name] = archive
	return nil
}

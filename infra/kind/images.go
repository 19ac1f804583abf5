package kind

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/google/go-containerregistry/pkg/v1/tarball"
	"golang.org/x/sync/errgroup"
)

func (c *cluster) LoadImage(ctx context.Context, archive string) (string, error) {
	manifest, err := tarball.LoadManifest(func() (io.ReadCloser, error) { return os.Open(archive) })
	if err != nil {
		return "", fmt.Errorf("reading %s as an archive from `docker save`: %w", archive, err)
	}
	if len(manifest) != 1 || len(manifest[0].RepoTags) == 0 {
		return "", fmt.Errorf("%s must hold one image, with a tag: save it as `docker save NAME:TAG`", archive)
	}
	if err := c.keepImage(ctx, archive); err != nil {
		return "", fmt.Errorf("loading %s: %w", archive, err)
	}
	var all errgroup.Group
	for _, w := range c.allWorkers() {
		all.Go(func() error {
			// A machine that is off, or that goes off meanwhile, catches up when it boots.
			if !c.isRunning(w) {
				return nil
			}
			if err := c.catchUp(ctx, w); err != nil && c.isRunning(w) {
				return fmt.Errorf("loading %s: %w", archive, err)
			}
			return nil
		})
	}
	return manifest[0].RepoTags[0], all.Wait()
}

// keepImage tries the archive on the control plane, and copies it for later
// nodes, since the caller may remove its own.
func (c *cluster) keepImage(ctx context.Context, archive string) error {
	from, err := os.Open(archive)
	if err != nil {
		return err
	}
	defer from.Close()
	kept, err := os.CreateTemp(c.record.dir, "image-*.tar")
	if err != nil {
		return err
	}
	_, err = io.Copy(kept, from)
	if err := errors.Join(err, kept.Close()); err != nil {
		return err
	}
	if err := c.importImage(ctx, c.ControlPlane(), kept.Name()); err != nil {
		return err
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.images = append(c.images, kept.Name())
	return nil
}

// catchUp gives a running worker the images that it lacks.
func (c *cluster) catchUp(ctx context.Context, w *worker) error {
	w.loading.Lock()
	defer w.loading.Unlock()
	c.mu.Lock()
	missing := c.images[w.loaded:]
	c.mu.Unlock()
	for _, archive := range missing {
		if err := c.importImage(ctx, w.Name, archive); err != nil {
			return err
		}
		w.loaded++
	}
	return nil
}

func (c *cluster) importImage(ctx context.Context, machine, archive string) error {
	f, err := os.Open(archive)
	if err != nil {
		return err
	}
	defer f.Close()
	// The CRI unpacks on first use, with whichever snapshotter the node has chosen.
	return c.run(ctx, machine, f, "ctr", "--namespace=k8s.io", "images", "import", "--no-unpack", "-")
}

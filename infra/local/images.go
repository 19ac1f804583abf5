//go:build linux

package local

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"

	"github.com/google/go-containerregistry/pkg/v1/tarball"

	"github.com/kubewedge/wedge/infra"
)

// A storedImage is the cluster's own copy of an archive, for nodes that come later.
type storedImage struct{ name, digest, path string }

func (c *cluster) LoadImage(ctx context.Context, archive string) (string, error) {
	done, err := c.use()
	if err != nil {
		return "", err
	}
	defer done()
	stored, err := c.storeImage(archive)
	if err != nil {
		return "", fmt.Errorf("loading the image archive %s: %w", archive, err)
	}
	replaced := c.offerImage(stored.name, &stored)
	err = c.onEachNode(func(ctx context.Context, n *node) error {
		if !n.on.Load() {
			return nil // It catches up when it boots.
		}
		return c.importImages(ctx, n)
	})(ctx)
	if err != nil {
		// An archive that containerd refuses must not stop later nodes from booting.
		c.offerImage(stored.name, replaced)
		return "", fmt.Errorf("loading the image archive %s: %w", archive, err)
	}
	return stored.name, nil
}

// offerImage sets which image, if any, nodes get under a name, and returns the one before it.
func (c *cluster) offerImage(name string, image *storedImage) (replaced *storedImage) {
	c.mu.Lock()
	defer c.mu.Unlock()
	replaced, c.images[name] = c.images[name], image
	if image == nil {
		delete(c.images, name)
	}
	return replaced
}

func (c *cluster) storeImage(archive string) (storedImage, error) {
	manifest, err := tarball.LoadManifest(func() (io.ReadCloser, error) { return os.Open(archive) })
	if err != nil {
		return storedImage{}, fmt.Errorf("it is not what `docker save` writes: %w", err)
	}
	if len(manifest) != 1 || len(manifest[0].RepoTags) == 0 {
		return storedImage{}, errors.New("it must hold one image, with a tag; write it with `docker save NAME:TAG`")
	}
	from, err := os.Open(archive)
	if err != nil {
		return storedImage{}, err
	}
	defer from.Close()
	to, err := os.CreateTemp(c.controlPlane.root, "image-")
	if err != nil {
		return storedImage{}, err
	}
	hash := sha256.New()
	_, err = io.Copy(io.MultiWriter(to, hash), from)
	if err := errors.Join(err, to.Close()); err != nil {
		return storedImage{}, errors.Join(err, os.Remove(to.Name()))
	}
	digest := fmt.Sprintf("%x", hash.Sum(nil))
	stored := storedImage{manifest[0].RepoTags[0], digest, filepath.Join(c.controlPlane.root, "image-"+digest+".tar")}
	return stored, os.Rename(to.Name(), stored.path)
}

// importImages gives a node the images that it lacks.
func (c *cluster) importImages(ctx context.Context, n *node) error {
	if err := n.machine.await(ctx, "containerd on "+n.Name, n.machine.reaches("unix", containerdSocket), containerd); err != nil {
		return err
	}
	c.mu.Lock()
	images := maps.Clone(c.images)
	c.mu.Unlock()
	for _, image := range images {
		if n.images[image.name] == image.digest {
			continue
		}
		archive, err := os.Open(image.path)
		if err != nil {
			return err
		}
		err = n.machine.exec(ctx, infra.Command{Args: []string{"ctr", "--namespace=k8s.io", "images", "import", "-"}, Stdin: archive})
		archive.Close()
		if err != nil {
			return err
		}
		n.images[image.name] = image.digest
	}
	return nil
}

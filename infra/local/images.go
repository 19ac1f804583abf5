//go:build linux

package local

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/samber/lo"

	"github.com/kubewedge/wedge/infra"
	"github.com/kubewedge/wedge/infra/local/internal/preflight"
	"github.com/kubewedge/wedge/internal/cache/binaries"
	"github.com/kubewedge/wedge/internal/cache/image"
	"github.com/kubewedge/wedge/internal/protocol"
)

// An import hashes and copies an image several times. So the images that are known beforehand are
// imported once, and every node, in later clusters too, starts with a copy of that containerd's store.

const (
	storesDir = "node-stores"
	storeFile = "store.tar"
	// A component that is built every night gets a new store each time.
	storeLasts = 3 * 24 * time.Hour
)

func (c *cluster) knownImages() []string {
	return lo.Uniq(append([]string{c.programs.sandbox.Path}, c.Spec.Images...))
}

func (c *cluster) preloadImages(context.Context) error {
	c.ImageDir = c.controlPlane.root
	return c.Preload(c.knownImages())
}

// ImageWait is the part of the cluster's start that says more about the size of its images than about the host.
func (c *cluster) ImageWait() time.Duration { return c.imageWait }

// storeOf is the cache's entry for what a containerd makes of some archives.
func storeOf(program string, archives []string) (binaries.Entry, error) {
	key := sha256.New()
	for _, file := range append([]string{program}, archives...) {
		info, err := os.Stat(file)
		if err != nil {
			return binaries.Entry{}, err
		}
		_, _ = fmt.Fprintln(key, file, info.Size(), info.ModTime().UnixNano())
	}
	dir := fmt.Sprintf("%s/%.12x", storesDir, key.Sum(nil))
	return binaries.Entry{Key: dir, Title: "the nodes' images", Files: []string{storeFile}}, nil
}

// unpackImages comes before containerd's first start.
func (n *node) unpackImages(ctx context.Context) error {
	cache := n.cluster.programs.cache
	entry, err := storeOf(preflight.SystemProgram(containerd), n.cluster.knownImages())
	if err != nil {
		return err
	}
	cache.Retain(entry, storeLasts)
	// The cache's own lock would tell the user of another run.
	n.cluster.packing.Lock()
	_, err = cache.FillFile(ctx, entry, n.packImages)
	if n.cluster.packing.Unlock(); err != nil {
		return err
	}
	return n.tar(ctx, nil, "--extract", "--file="+filepath.Join(protocol.CacheDir, entry.Key, storeFile))
}

func (n *node) packImages(ctx context.Context, file, _ string) error {
	if err := n.startContainerd(ctx); err != nil {
		return err
	}
	for _, path := range n.cluster.knownImages() {
		archive, err := os.Open(path)
		if err == nil {
			err = errors.Join(n.ImportImage(ctx, archive), archive.Close())
		}
		if err != nil && slices.Contains(n.cluster.Spec.Images, path) {
			return fmt.Errorf("%w %s: %w", image.ErrNotLoaded, path, err)
		} else if err != nil {
			return fmt.Errorf("loading the sandbox's image: %w", err)
		}
	}
	if err := call(ctx, &n.machine, protocol.StopService, protocol.Named{Name: containerd}); err != nil {
		return err
	}
	store, err := os.Create(file)
	if err != nil {
		return err
	}
	return errors.Join(n.tar(ctx, store, "--create", "--file=-", "containerd"), store.Close())
}

// tar keeps the extended attributes, which have a file's capabilities and hide a lower layer's folder.
func (n *node) tar(ctx context.Context, stdout io.Writer, args ...string) error {
	command := []string{"tar", "--directory=/var/lib", "--numeric-owner", "--xattrs", "--xattrs-include=*"}
	return n.machine.exec(ctx, infra.Command{Args: slices.Concat(command, args), Stdout: stdout})
}

func (n *node) ImportImage(ctx context.Context, archive io.Reader) error {
	if err := n.awaitContainerd(ctx); err != nil {
		return err
	}
	args := []string{"ctr", "--namespace=k8s.io", "images", "import", "-"}
	return n.machine.exec(ctx, infra.Command{Args: args, Stdin: archive})
}

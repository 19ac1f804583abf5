//go:build dist

package binaries

import (
	"bytes"
	"compress/gzip"
	"context"
	"crypto/sha256"
	"embed"
	"path/filepath"
)

// prebuilt exists only in the overlay with which hack/dist builds a release.
//
//go:embed prebuilt
var prebuilt embed.FS

func (c *Cache) guestProgram(ctx context.Context, name, arch string) (string, error) {
	packed, err := prebuilt.ReadFile("prebuilt/" + name + "-" + arch + ".gz")
	if err != nil {
		return "", err
	}
	digest := sha256.Sum256(packed)
	dir, err := c.Fill(ctx, guestEntry(name, arch, digest[:]), func(_ context.Context, out, _ string) error {
		program, err := gzip.NewReader(bytes.NewReader(packed))
		if err != nil {
			return err
		}
		return writeProgram(filepath.Join(out, name), program)
	})
	if err != nil {
		return "", err
	}
	return filepath.Join(dir, name), nil
}

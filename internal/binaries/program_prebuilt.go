package binaries

import (
	"bytes"
	"compress/gzip"
	"context"
	"crypto/sha256"
	"io/fs"
	"path/filepath"
)

// prebuilt holds the guest programs of a release, which then needs no compiler. It is nil in any other build.
var prebuilt fs.FS

func (c *Cache) unpackProgram(ctx context.Context, name, arch string) (string, error) {
	packed, err := fs.ReadFile(prebuilt, "prebuilt/"+name+"-"+arch+".gz")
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

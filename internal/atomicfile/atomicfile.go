// Package atomicfile writes files that are never seen half written.
package atomicfile

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/kubewedge/wedge/internal/sudo"
)

func partialPrefix(path string) string { return "." + filepath.Base(path) + ".partial-" }

// IsPartial reports whether name is what a Write of path leaves beside it when the process is killed.
func IsPartial(name, path string) bool { return strings.HasPrefix(name, partialPrefix(path)) }

// Write replaces the file at path, or leaves the old one whole.
func Write(path string, data []byte, mode os.FileMode) error {
	partial, err := os.CreateTemp(filepath.Dir(path), partialPrefix(path)+"*")
	if err != nil {
		return fmt.Errorf("writing %s: %w", path, err)
	}
	_, err = partial.Write(data)
	if err = errors.Join(err, partial.Chmod(mode), sudo.GiveInTheirFolder(partial.Name()), partial.Sync(), partial.Close()); err == nil {
		err = os.Rename(partial.Name(), path)
	}
	if err != nil {
		return errors.Join(fmt.Errorf("writing %s: %w", path, err), os.Remove(partial.Name()))
	}
	return nil
}

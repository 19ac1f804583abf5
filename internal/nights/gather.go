package nights

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
)

// Gather makes each trial's Dir relative to out, and copies the folder there
// if it lies elsewhere, so that out stands alone. A trial whose folder is gone
// is left with no Dir.
func (n Night) Gather(out string) error {
	for i, run := range n {
		from := absolute(run.Dir)
		home, err := filepath.Rel(absolute(out), from)
		inside := err == nil && filepath.IsLocal(home)
		if !inside {
			home = filepath.Join("runs", fmt.Sprint(i+1))
		}
		for _, t := range run.All() {
			if t.Dir == "" {
				continue
			}
			if _, err := os.Stat(filepath.Join(from, t.Dir)); errors.Is(err, fs.ErrNotExist) {
				t.Dir = ""
				continue
			}
			if !inside {
				if err := copyFolder(from, t.Dir, filepath.Join(out, home)); err != nil {
					return fmt.Errorf("copying %s from %s to %s: %w", t.Dir, run.Dir, out, err)
				}
			}
			t.Dir = filepath.ToSlash(filepath.Join(home, t.Dir))
		}
	}
	return nil
}

// copyFolder follows no link out of from: results may come from anywhere, and out gets published.
func copyFolder(from, dir, to string) error {
	root, err := os.OpenRoot(from)
	if err != nil {
		return err
	}
	defer root.Close()
	return fs.WalkDir(root.FS(), filepath.ToSlash(filepath.Clean(dir)), func(path string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.IsDir():
			return os.MkdirAll(filepath.Join(to, path), 0o755)
		case entry.Type().IsRegular():
			return copyFile(root, path, filepath.Join(to, path))
		default:
			return nil
		}
	})
}

func copyFile(root *os.Root, path, to string) error {
	source, err := root.Open(path)
	if err != nil {
		return err
	}
	defer source.Close()
	info, err := source.Stat()
	if err != nil {
		return err
	}
	target, err := os.OpenFile(to, os.O_WRONLY|os.O_CREATE|os.O_TRUNC, info.Mode().Perm())
	if err != nil {
		return err
	}
	_, err = io.Copy(target, source)
	return errors.Join(err, target.Close())
}

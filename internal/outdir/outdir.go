// Package outdir looks after a run's output folder. It replaces what an earlier
// run wrote there, and never anything else.
package outdir

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"syscall"

	"github.com/kubewedge/wedge/internal/results"
)

const trialsDir = "trials"

// A Dir is an output folder that this process has to itself.
type Dir struct {
	Path string
	lock *os.File
	// made is the topmost folder that Claim had to create, if any.
	made  string
	files []string
}

// Claim makes or takes over a folder. Files are those that the run may write at its top.
func Claim(path string, files ...string) (*Dir, error) {
	path, err := filepath.Abs(path)
	if err != nil {
		return nil, err
	}
	d := &Dir{Path: path, files: append(files, results.FileName, results.JUnitFileName)}
	for missing := path; !exists(missing); missing = filepath.Dir(missing) {
		d.made = missing
	}
	if err := os.MkdirAll(path, 0o755); err != nil {
		return nil, fmt.Errorf("making the output folder: %w", err)
	}
	if d.lock, err = os.Open(path); err != nil {
		return nil, err
	}
	if err := syscall.Flock(int(d.lock.Fd()), syscall.LOCK_EX|syscall.LOCK_NB); errors.Is(err, syscall.EWOULDBLOCK) {
		return nil, errors.Join(fmt.Errorf("another run is writing to %s; give another --out", path), d.lock.Close())
	}
	if err := d.clear(); err != nil {
		return nil, errors.Join(err, d.lock.Close())
	}
	return d, nil
}

func (d *Dir) clear() error {
	earlier, err := results.Read(d.Path)
	if err != nil {
		for _, name := range d.files {
			if exists(filepath.Join(d.Path, name)) {
				return fmt.Errorf("%s holds a %s that wedge did not write; give another --out", d.Path, name)
			}
		}
		return nil
	}
	root, err := os.OpenRoot(d.Path)
	if err != nil {
		return err
	}
	defer root.Close()
	var failures []error
	for _, trial := range earlier.Trials {
		if dir := filepath.Clean(filepath.FromSlash(trial.Dir)); filepath.Dir(dir) == trialsDir {
			failures = append(failures, root.RemoveAll(dir))
		}
	}
	for _, name := range d.files {
		if err := root.Remove(name); !errors.Is(err, fs.ErrNotExist) {
			failures = append(failures, err)
		}
	}
	return errors.Join(failures...)
}

// NewTrial makes a folder for a trial, and returns its path relative to the Dir.
func (d *Dir) NewTrial(name string) (string, error) {
	if err := os.MkdirAll(filepath.Join(d.Path, trialsDir), 0o755); err != nil {
		return "", err
	}
	for n, dir := 2, filepath.Join(trialsDir, name); ; n, dir = n+1, filepath.Join(trialsDir, fmt.Sprint(name, ".", n)) {
		if err := os.Mkdir(filepath.Join(d.Path, dir), 0o755); !errors.Is(err, fs.ErrExist) {
			return dir, err
		}
	}
}

// Release gives what the run wrote to the user who called sudo, and lets other runs in.
func (d *Dir) Release() error {
	defer d.lock.Close()
	uid, err1 := strconv.Atoi(os.Getenv("SUDO_UID"))
	gid, err2 := strconv.Atoi(os.Getenv("SUDO_GID"))
	if err1 != nil || err2 != nil || os.Geteuid() != 0 {
		return nil
	}
	tops := []string{d.made}
	if d.made == "" {
		tops = []string{filepath.Join(d.Path, trialsDir)}
		for _, name := range d.files {
			tops = append(tops, filepath.Join(d.Path, name))
		}
	}
	var failures []error
	for _, top := range tops {
		failures = append(failures, filepath.WalkDir(top, func(path string, _ fs.DirEntry, err error) error {
			if err == nil {
				err = os.Lchown(path, uid, gid)
			}
			if errors.Is(err, fs.ErrNotExist) {
				return nil
			}
			return err
		}))
	}
	return errors.Join(failures...)
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return !errors.Is(err, fs.ErrNotExist)
}

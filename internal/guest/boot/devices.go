//go:build linux

package boot

import (
	"errors"
	"io/fs"
	"os"

	"golang.org/x/sys/unix"
)

// standardDevices are those that a kubelet and a container runtime need, with their numbers.
var standardDevices = map[string][2]uint32{
	"null": {1, 3}, "zero": {1, 5}, "full": {1, 7}, "random": {1, 8}, "urandom": {1, 9}, "kmsg": {1, 11}, "tty": {5, 0},
}

// makeDevices fills a /dev that is a plain folder, to which the outer machine can add disks.
// Those stay over a power cut.
func (r *root) makeDevices() {
	r.do(func() error { return os.MkdirAll(r.path("/dev"), 0o755) })
	for name, number := range standardDevices {
		r.do(func() error {
			path, mode := r.path("/dev/"+name), fs.FileMode(0o666)
			if name == "kmsg" {
				mode = 0o644
			}
			err := unix.Mknod(path, unix.S_IFCHR, int(unix.Mkdev(number[0], number[1])))
			if err != nil && !errors.Is(err, fs.ErrExist) {
				return &fs.PathError{Op: "mknod", Path: path, Err: err}
			}
			return os.Chmod(path, mode)
		})
	}
	for name, target := range map[string]string{
		"ptmx": "pts/ptmx", "fd": "/proc/self/fd", "stdin": "fd/0", "stdout": "fd/1", "stderr": "fd/2",
	} {
		r.link(target, "/dev/"+name)
	}
}

//go:build linux

package loop

import (
	"errors"
	"fmt"
	"io/fs"
	"os"

	"golang.org/x/sys/unix"
)

const (
	loopMajor    = 7
	controlMajor = 10
	controlMinor = 237
)

func numbered(number int) (*Device, error) {
	device := &Device{Path: fmt.Sprintf("/dev/loop%d", number), Major: loopMajor, Minor: uint32(number)}
	// The minor differs from the number where the module leaves room for partitions.
	if text, err := os.ReadFile(fmt.Sprintf("/sys/block/loop%d/dev", number)); err == nil {
		if _, err := fmt.Sscanf(string(text), "%d:%d", &device.Major, &device.Minor); err != nil {
			return nil, fmt.Errorf("reading the device number %q of %s: %w", text, device.Path, err)
		}
	}
	return device, nil
}

func openNumber(number int) (*Device, error) {
	device, err := numbered(number)
	if err != nil {
		return nil, err
	}
	if device.file, err = openNode(device.Path, unix.S_IFBLK, device.Major, device.Minor); err != nil {
		return nil, err
	}
	return device, nil
}

// openNode makes the node if need be: a container's /dev is a copy, which
// lacks the devices that came after it.
func openNode(path string, kind, major, minor uint32) (*os.File, error) {
	file, err := os.OpenFile(path, os.O_RDWR, 0)
	if !errors.Is(err, fs.ErrNotExist) {
		return file, err
	}
	if err := makeNode(path, kind, major, minor); err != nil {
		return nil, err
	}
	return os.OpenFile(path, os.O_RDWR, 0)
}

// Show makes another node for the device. It means this device only for as long as that is held.
func (d *Device) Show(path string) error { return makeNode(path, unix.S_IFBLK, d.Major, d.Minor) }

func makeNode(path string, kind, major, minor uint32) error {
	if err := unix.Mknod(path, kind|0o600, int(unix.Mkdev(major, minor))); err != nil && !errors.Is(err, fs.ErrExist) {
		return fmt.Errorf("making %s: %w", path, err)
	}
	return nil
}

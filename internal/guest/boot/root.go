//go:build linux

package boot

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"golang.org/x/sys/unix"

	"github.com/kubewedge/wedge/internal/protocol"
)

// system is what a machine borrows from the host, where the host has it: the
// programs and libraries, and the little of /etc that they need.
var system = []string{
	"/usr", "/bin", "/sbin", "/lib", "/lib32", "/lib64",
	"/etc/alternatives", "/etc/ld.so.cache", "/etc/mke2fs.conf", "/etc/os-release", "/etc/protocols",
}

// kubeletSysctls belong to the whole kernel. A kubelet sets those that differ
// from these values, so each is covered with a file that says what it wants.
var kubeletSysctls = map[string]string{
	"vm/overcommit_memory":      "1",
	"vm/panic_on_oom":           "0",
	"kernel/panic":              "10",
	"kernel/panic_on_oops":      "1",
	"kernel/keys/root_maxkeys":  "1000000",
	"kernel/keys/root_maxbytes": "25000000",
}

const sysRq = "/proc/sysrq-trigger"

// A root is a machine's file system under construction. After the first
// failure, the later steps do nothing.
type root struct {
	dir string
	err error
}

// enterRoot builds the machine's file system and leaves the launcher's behind.
func enterRoot(m Machine) error {
	// Until this is done, a mount made here would also appear on the host.
	if err := unix.Mount("", "/", "", unix.MS_REC|unix.MS_PRIVATE, ""); err != nil {
		return fmt.Errorf("making mounts private: %w", err)
	}
	r := &root{dir: m.Root}
	if m.outermost() {
		r.mount("tmpfs", "/", "tmpfs", 0, "mode=755")
	} else {
		r.mount(m.Root, "/", "", unix.MS_BIND, "")
	}
	r.layOut(m)
	for _, path := range system {
		r.borrow(path)
	}
	r.mountKernel(m)
	if namespace, err := os.Readlink(r.path("/proc/self/ns/pid")); err == nil && !m.outermost() {
		r.write(protocol.MachineMarker, namespace)
	}
	for _, share := range m.Shares {
		r.share(share.From, share.To)
	}
	if m.Clock != "" {
		r.share(m.Clock, clockFile)
	}
	r.do(func() error { return m.Cgroup.Enter(m.Root) })
	if r.err != nil {
		return r.err
	}
	return pivot(m.Root)
}

func (r *root) layOut(m Machine) {
	for _, volatile := range []string{"/run", "/tmp", "/var/run"} {
		r.do(func() error { return os.RemoveAll(r.path(volatile)) })
	}
	for _, dir := range []string{"/etc", "/mnt", "/root", "/run", "/tmp", "/var/lib", "/var/log"} {
		r.do(func() error { return os.MkdirAll(r.path(dir), 0o755) })
	}
	r.do(func() error { return os.Chmod(r.path("/tmp"), 0o777|fs.ModeSticky) })
	r.link("../run", "/var/run")
	r.link("../proc/self/mounts", "/etc/mtab")
	r.write("/etc/hostname", m.Name)
	r.write("/etc/hosts", fmt.Sprintf("127.0.0.1 localhost\n%s %s", m.Address.Addr(), m.Name))
	r.write("/etc/resolv.conf", "")
	r.write("/etc/passwd", "root:x:0:0:root:/root:/bin/sh")
	r.write("/etc/group", "root:x:0:")
	if _, err := os.Stat(r.path("/etc/machine-id")); err != nil {
		r.write("/etc/machine-id", strings.ReplaceAll(m.BootID, "-", ""))
	}
}

func (r *root) mountKernel(m Machine) {
	const inert = unix.MS_NOSUID | unix.MS_NODEV | unix.MS_NOEXEC
	r.mount("proc", "/proc", "proc", inert, "")
	r.mount("sysfs", "/sys", "sysfs", inert, "")
	r.readOnly("/sys")
	if m.OwnDevices {
		r.makeDevices()
	} else {
		// The host's own /dev, so that loop devices made later appear in it.
		r.mount("/dev", "/dev", "", unix.MS_BIND, "")
	}
	r.mount("devpts", "/dev/pts", "devpts", unix.MS_NOSUID|unix.MS_NOEXEC, "newinstance,ptmxmode=0666")
	r.mount("tmpfs", "/dev/shm", "tmpfs", unix.MS_NOSUID|unix.MS_NODEV, "")

	// Only the network's sysctls are the machine's own to change.
	r.mount(r.path("/proc/sys"), "/proc/sys", "", unix.MS_BIND, "")
	r.mount(r.path("/proc/sys/net"), "/proc/sys/net", "", unix.MS_BIND, "")
	r.readOnly("/proc/sys")
	// A write to this file would crash or reboot the host.
	if _, err := os.Stat(r.path(sysRq)); err == nil {
		r.mount(r.path(sysRq), sysRq, "", unix.MS_BIND, "")
		r.readOnly(sysRq)
	}
	for name, value := range kubeletSysctls {
		r.maskSysctl(name, value)
	}
	r.maskSysctl("kernel/random/boot_id", m.BootID)
}

func (r *root) maskSysctl(name, value string) {
	mask := "/run/sysctl-" + filepath.Base(name)
	r.write(mask, value)
	r.mount(r.path(mask), "/proc/sys/"+name, "", unix.MS_BIND, "")
}

// borrow keeps the links of a merged /usr as links.
func (r *root) borrow(path string) {
	if _, err := os.Stat(path); err != nil {
		return
	}
	if target, err := os.Readlink(path); err == nil && strings.HasPrefix(strings.TrimLeft(target, "./"), "usr/") {
		r.link(target, path)
		return
	}
	r.share(path, path)
}

func (r *root) share(from, to string) {
	if info, err := os.Stat(from); err == nil && !info.IsDir() {
		r.write(to, "") // A file can be mounted only on a file.
	}
	r.mount(from, to, "", unix.MS_BIND|unix.MS_REC, "")
	r.readOnly(to)
}

func (r *root) readOnly(path string) {
	r.mount("", path, "", unix.MS_BIND|unix.MS_REMOUNT|unix.MS_RDONLY, "")
}

// mount makes a folder to mount on, if nothing is there.
func (r *root) mount(source, path, kind string, flags uintptr, options string) {
	r.do(func() error {
		if _, err := os.Stat(r.path(path)); err != nil {
			if err := os.MkdirAll(r.path(path), 0o755); err != nil {
				return err
			}
		}
		if err := unix.Mount(source, r.path(path), kind, flags, options); err != nil {
			return fmt.Errorf("mounting %q on %s: %w", source, path, err)
		}
		return nil
	})
}

func (r *root) write(path, line string) {
	r.do(func() error { return os.MkdirAll(filepath.Dir(r.path(path)), 0o755) })
	r.do(func() error { return os.WriteFile(r.path(path), []byte(line+"\n"), 0o644) })
}

func (r *root) link(target, path string) {
	r.do(func() error {
		if err := os.Symlink(target, r.path(path)); !errors.Is(err, fs.ErrExist) {
			return err
		}
		return nil
	})
}

func (r *root) path(inside string) string { return filepath.Join(r.dir, inside) }

func (r *root) do(step func() error) {
	if r.err == nil {
		r.err = step()
	}
}

// pivot rather than chroot: runc needs a real root, and the old mounts would
// keep the host's disks, and other machines', in use.
func pivot(dir string) error {
	if err := os.Chdir(dir); err != nil {
		return err
	}
	if err := unix.PivotRoot(".", "."); err != nil {
		return fmt.Errorf("changing the root: %w", err)
	}
	if err := unix.Unmount(".", unix.MNT_DETACH); err != nil {
		return fmt.Errorf("dropping the old root: %w", err)
	}
	// As systemd does, so that mounts propagate to and from containers.
	if err := unix.Mount("", "/", "", unix.MS_REC|unix.MS_SHARED, ""); err != nil {
		return fmt.Errorf("making mounts shared: %w", err)
	}
	return os.Chdir("/")
}

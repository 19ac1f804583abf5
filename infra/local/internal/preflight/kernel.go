//go:build linux

package preflight

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"strings"
	"sync"

	"github.com/vishvananda/netlink"
	"golang.org/x/sys/unix"

	"github.com/kubewedge/wedge/internal/base/exit"
	"github.com/kubewedge/wedge/internal/guest/loop"
)

// probeKernel does once each thing that a cluster asks of the kernel, in namespaces that then end.
// A list of modules would not tell: they may be built in, load on demand, or be forbidden to a container.
var probeKernel = sync.OnceValue(func() error {
	return onSpareThread(func() error {
		if err := enterNamespaces(); err != nil {
			return fmt.Errorf("cannot make namespaces: %w; a container must be privileged", err)
		}
		return errors.Join(
			lacks("bridge", netlink.LinkAdd(&netlink.Bridge{LinkAttrs: named("bridge")})),
			lacks("veth", netlink.LinkAdd(&netlink.Veth{LinkAttrs: named("here"), PeerName: "there", PeerTxQLen: -1})),
			lacks("overlay", mountOverlay()),
			lacks("loop", attachLoop()),
			lacks("xt_nat", addServiceRule()),
		)
	})
})

// probeDir is covered with a tmpfs, as a machine's root is. Every Linux has it.
const probeDir = "/sys/fs"

func lacks(module string, failure error) error {
	if failure == nil {
		return nil
	}
	command := "sudo modprobe " + module
	return exit.WithFix(fmt.Errorf("nodes need the kernel's module %s: %w; "+
		"run: %s, or reboot if the kernel has been upgraded", module, failure, command), command)
}

// onSpareThread runs do on a thread that ends with it.
func onSpareThread(do func() error) error {
	done := make(chan error)
	go func() {
		runtime.LockOSThread()
		if unix.Gettid() == os.Getpid() {
			// The first thread never ends, and /proc/self shows its namespaces.
			defer runtime.UnlockOSThread()
			done <- onSpareThread(do)
			return
		}
		done <- do()
	}()
	return <-done
}

func enterNamespaces() error {
	if err := unix.Unshare(unix.CLONE_NEWNS | unix.CLONE_NEWNET); err != nil {
		return err
	}
	if err := unix.Mount("", "/", "", unix.MS_REC|unix.MS_PRIVATE, ""); err != nil {
		return err
	}
	return unix.Mount("tmpfs", probeDir, "tmpfs", 0, "")
}

func named(name string) netlink.LinkAttrs {
	attributes := netlink.NewLinkAttrs()
	attributes.Name = name
	return attributes
}

func mountOverlay() error {
	var options []string
	for _, layer := range []string{"lowerdir", "upperdir", "workdir"} {
		if err := os.Mkdir(probeDir+"/"+layer, 0o700); err != nil {
			return err
		}
		options = append(options, layer+"="+probeDir+"/"+layer)
	}
	return unix.Mount("overlay", probeDir+"/lowerdir", "overlay", 0, strings.Join(options, ","))
}

func attachLoop() error {
	const file = probeDir + "/disk"
	if err := os.WriteFile(file, make([]byte, 4096), 0o600); err != nil {
		return err
	}
	device, err := loop.Attach(file)
	if err != nil {
		return err
	}
	return device.Close()
}

// addServiceRule uses what kube-proxy's rules do.
func addServiceRule() error {
	iptables := SystemProgram("iptables")
	if iptables == "" {
		return nil // That is reported apart.
	}
	rule := "--wait -t nat -A OUTPUT -p tcp -m comment --comment probe -m conntrack --ctstate NEW " +
		"-j DNAT --to-destination 10.0.0.1:6443"
	if said, err := exec.Command(iptables, strings.Fields(rule)...).CombinedOutput(); err != nil {
		return fmt.Errorf("%w: %s", err, bytes.TrimSpace(said))
	}
	return nil
}

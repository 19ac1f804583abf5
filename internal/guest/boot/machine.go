//go:build linux

// Package boot makes machines out of Linux namespaces. A machine is a tree of
// processes under an init, with a root file system, network, host name and
// cgroup of its own. The outermost one holds a bridge, and the others run
// inside it, so that the end of its init is the end of them all.
package boot

import (
	"net/netip"

	"github.com/kubewedge/wedge/internal/guest/cgroup"
)

const (
	// ProgramDir holds wedge's own programs in a machine.
	ProgramDir = "/opt/wedge/bin"
	// SystemPath is where a machine finds the host's programs.
	SystemPath = "/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin"
)

// A Machine is all that an init needs to know. Paths are as its launcher sees them.
type Machine struct {
	Name string `json:"name"`
	// BootID tells this boot from the machine's others.
	BootID string `json:"bootID"`
	// Root is the folder that becomes the machine's root. What a nested machine
	// writes there survives a power cut; the outermost covers it with a tmpfs.
	Root string `json:"root"`
	// Shares are what it sees, read-only, besides the system's programs and libraries.
	Shares []Share      `json:"shares"`
	Cgroup cgroup.Group `json:"cgroup"`

	Address netip.Prefix `json:"address"`
	// Gateway is the outermost machine's address. It is unset on that machine.
	Gateway netip.Addr `json:"gateway"`
	// Routes go through the gateway. There is no default route.
	Routes []netip.Prefix `json:"routes"`
	// Pods is what the gateway routes to this machine.
	Pods netip.Prefix `json:"pods"`
	// Forward is where the outermost machine sends the connections that arrive
	// on the listener which it was launched with.
	Forward netip.AddrPort `json:"forward"`
}

// A Share shows a file or folder to a machine.
type Share struct {
	From string `json:"from"`
	To   string `json:"to"`
}

func (m Machine) outermost() bool { return !m.Gateway.IsValid() }

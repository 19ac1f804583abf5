//go:build linux

// Package boot makes machines out of Linux namespaces. A machine is a tree of
// processes under an init, with a root file system, network, host name and
// cgroup of its own. The outermost one holds a bridge, and the others run
// inside it, so that the end of its init is the end of them all.
package boot

import (
	"context"
	"net"
	"net/netip"
	"os"
	"path/filepath"
	"sync"
	"time"

	"github.com/kubewedge/wedge/internal/guest/agent"
	"github.com/kubewedge/wedge/internal/guest/cgroup"
	"github.com/kubewedge/wedge/internal/guest/clock"
	"github.com/kubewedge/wedge/internal/protocol"
)

const (
	// ProgramDir holds wedge's own programs in a machine.
	ProgramDir = "/opt/wedge/bin"
	clockFile  = "/opt/wedge/" + clock.FileName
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
	// OwnDevices gives a nested machine a /dev of its own, in place of the host's.
	OwnDevices bool `json:"ownDevices,omitempty"`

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
	// Clock is the file of the faster clock, which all that runs in the machine joins. Nested machines inherit it.
	Clock string `json:"clock,omitempty"`
}

// A Share shows a file or folder to a machine.
type Share struct {
	From string `json:"from"`
	To   string `json:"to"`
}

func (m Machine) outermost() bool { return !m.Gateway.IsValid() }

// The methods that the agent has only on machines of this package.
var (
	// PowerOn launches a machine inside this one, and chooses its cgroup. One
	// that is already on is reset, since its caller may have given up on the last call.
	PowerOn = protocol.Method[Machine, protocol.None]{Name: "power-on"}
	// PowerOff kills such a machine, if it runs.
	PowerOff = protocol.Method[protocol.Named, protocol.None]{Name: "power-off"}
	// Reach makes one attempt to connect to an endpoint.
	Reach = protocol.Method[Endpoint, protocol.None]{Name: "reach"}
)

// An Endpoint is a network, tcp or unix, and an address on it.
type Endpoint struct {
	Network string `json:"network"`
	Address string `json:"address"`
}

// Register adds PowerOn, PowerOff and Reach to an agent.
func Register(server *agent.Server) {
	var nested nestedMachines
	agent.HandleAction(server, PowerOn, nested.powerOn)
	agent.HandleAction(server, PowerOff, nested.powerOff)
	agent.HandleAction(server, Reach, reach)
}

// nestedMachines has a *slot for each name, so that one machine's boot holds up no other.
type nestedMachines struct{ slots sync.Map }

type slot struct {
	sync.Mutex
	running *Running
}

func (n *nestedMachines) lock(name string) *slot {
	found, _ := n.slots.LoadOrStore(name, new(slot))
	s := found.(*slot)
	s.Lock()
	return s
}

func (n *nestedMachines) powerOn(ctx context.Context, m Machine) (err error) {
	s := n.lock(m.Name)
	defer s.Unlock()
	if s.running != nil {
		if err := s.running.Kill(ctx); err != nil {
			return err
		}
	}
	if m.Cgroup, err = cgroup.Plan("machine-" + m.Name); err != nil {
		return err
	}
	logDir := filepath.Join(m.Root, protocol.LogDir)
	if err := os.MkdirAll(logDir, 0o755); err != nil {
		return err
	}
	log, err := os.OpenFile(filepath.Join(logDir, "agent.log"), os.O_CREATE|os.O_WRONLY|os.O_APPEND, 0o600)
	if err != nil {
		return err
	}
	defer log.Close()
	s.running, err = Launch(ctx, filepath.Join(ProgramDir, protocol.AgentProgram), m, log, nil)
	return err
}

func (n *nestedMachines) powerOff(ctx context.Context, machine protocol.Named) error {
	s := n.lock(machine.Name)
	defer s.Unlock()
	if s.running == nil {
		return nil
	}
	// The kernel would close the dying processes' connections, which a machine without power cannot.
	unplug(s.running.machine)
	if err := s.running.Kill(ctx); err != nil {
		return err
	}
	s.running = nil
	return nil
}

func reach(ctx context.Context, to Endpoint) error {
	// Every endpoint is on this kernel, and one that is there answers at once.
	dialer := net.Dialer{Timeout: 200 * time.Millisecond}
	conn, err := dialer.DialContext(ctx, to.Network, to.Address)
	if err != nil {
		return err
	}
	return conn.Close()
}

//go:build linux

package local

import (
	"context"
	"os"
	"sync"
	"time"

	"github.com/kubewedge/wedge/infra"
	"github.com/kubewedge/wedge/infra/internal/selfmanaged"
	"github.com/kubewedge/wedge/infra/local/internal/timekeeper"
	"github.com/kubewedge/wedge/internal/guest/boot"
	"github.com/kubewedge/wedge/internal/guest/pki"
)

type cluster struct {
	selfmanaged.Cluster
	programs programs

	running      *boot.Running
	root         *os.File
	closeRoot    sync.Once
	controlPlane machine
	hostAddress  string
	ca           *pki.Authority
	// clock is nil in real time.
	clock *timekeeper.Timekeeper

	// packing is held by the node that puts the images in the cache.
	packing sync.Mutex
	// imageWait is how much longer than the API server the nodes took to be installed.
	imageWait time.Duration

	mu      sync.Mutex
	release release
}

var _ infra.Upgrader = (*cluster)(nil)

// A clockedCluster is one whose spec asked for the clock.
type clockedCluster struct {
	*cluster
	infra.Clock
}

// current is the control plane's release, which new nodes get too.
func (c *cluster) current() release {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.release
}

// machines has the terminated ones too.
func (c *cluster) machines() []*machine {
	if c.root == nil {
		return nil
	}
	machines := []*machine{&c.controlPlane}
	for _, n := range c.AllNodes() {
		machines = append(machines, &n.Machine.(*node).machine)
	}
	return machines
}

func (c *cluster) destroy(ctx context.Context) error {
	if c.clock != nil {
		defer c.clock.Close()
	}
	if c.running == nil {
		return nil
	}
	// Calls in progress end with the machines, but one may be stuck on its caller's writer.
	defer c.closeRoot.Do(func() { go c.freeFiles() })
	return c.running.Kill(ctx)
}

// freeFiles frees the memory that holds the machines' files. It waits for all calls, because their
// paths lead through a file descriptor, whose number would mean another file once it was closed.
func (c *cluster) freeFiles() {
	c.AwaitCalls()
	for _, m := range c.machines() {
		m.agent.Disconnect()
	}
	c.root.Close()
}

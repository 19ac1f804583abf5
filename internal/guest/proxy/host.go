package proxy

import (
	"context"

	"github.com/kubewedge/wedge/internal/protocol"
)

// A Host is a proxy in wedge's own process, for a program that runs on no machine of the cluster.
type Host struct{ proxies *proxies }

// OnHost routes a service through a new proxy, which restarts it. dir must be private, as it gets credentials.
func OnHost(ctx context.Context, dir string, services Services, name string) (*Host, error) {
	p := newProxies(dir, services)
	return &Host{p}, p.intercept(ctx, protocol.Named{Name: name})
}

// SetTrap is the agent's method of that name.
func (h *Host) SetTrap(ctx context.Context, trap protocol.Trap) error {
	return h.proxies.setTrap(ctx, trap)
}

// AwaitTrap is the agent's method of that name.
func (h *Host) AwaitTrap(ctx context.Context, trap protocol.Named) (protocol.Named, error) {
	return h.proxies.holds.awaitTrap(ctx, trap)
}

// OpenTrap is the agent's method of that name.
func (h *Host) OpenTrap(ctx context.Context, end protocol.TrapEnd) error {
	return h.proxies.holds.openTrap(ctx, end)
}

// Close ends the proxy.
func (h *Host) Close() {
	for _, relay := range h.proxies.open {
		relay.close()
	}
}

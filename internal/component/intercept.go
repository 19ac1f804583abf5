package component

import (
	"context"
	"fmt"
	"os"
	"path/filepath"

	"github.com/kubewedge/wedge/internal/base/fsutil"
	"github.com/kubewedge/wedge/internal/guest/proxy"
	"github.com/kubewedge/wedge/internal/machine"
	"github.com/kubewedge/wedge/internal/protocol"
)

// Intercept restarts the component with another address for the API server. If it has a program on the host, that is
// the part which is routed.
func (c *caller) Intercept(ctx context.Context) (_ machine.Traps, name string, err error) {
	if c.traps == nil {
		route := c.routePods
		if c.process != nil {
			route = c.routeProgram
		}
		traps, err := route(ctx)
		if err != nil {
			return nil, "", fmt.Errorf("routing the requests of %s through a proxy: %w", c.Name(), err)
		}
		c.traps = traps
		if err := c.awaitReady(ctx); err != nil {
			return nil, "", fmt.Errorf("restarting %s behind a proxy: %w", c.Name(), err)
		}
	}
	return c.traps, c.proxyName(), nil
}

// proxyName cannot be that of a service.
func (c *caller) proxyName() string { return "component-" + c.Name() }

func (c *caller) routeProgram(ctx context.Context) (machine.Traps, error) {
	direct, err := os.ReadFile(c.cluster.Kubeconfig())
	if err != nil {
		return nil, err
	}
	dir, remove, err := fsutil.TempDir()
	if err != nil {
		return nil, err
	}
	c.tunnels, c.kubeconfig = append(c.tunnels, remove), filepath.Join(dir, "kubeconfig")
	if err := os.WriteFile(c.kubeconfig, direct, 0o600); err != nil {
		return nil, err
	}
	host, err := proxy.OnHost(ctx, dir, hostProgram{c.Installation}, c.proxyName())
	c.tunnels = append(c.tunnels, host.Close)
	return host, err
}

// A hostProgram is a component's program, as the proxy stops and starts it.
type hostProgram struct{ *Installation }

func (p hostProgram) Lookup(_ context.Context, name string) (protocol.Service, error) {
	return protocol.Service{Name: name, Kubeconfig: p.kubeconfig}, nil
}

func (p hostProgram) Stop(context.Context, string) (stopped protocol.ServiceStatus, _ error) {
	p.process.Stop()
	return stopped, nil
}

func (p hostProgram) Start(ctx context.Context, _ string) (started protocol.ServiceStatus, _ error) {
	return started, p.startProgram(ctx)
}

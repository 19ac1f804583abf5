// Package proxy forces races by holding or failing chosen API requests of one service.
// Each intercepted service gets a TLS proxy of its own on the machine's
// loopback, which reaches the API server as that service and as no one else.
package proxy

import (
	"context"
	"errors"
	"fmt"
	"log"
	"path/filepath"
	"sync"

	"github.com/kubewedge/wedge/internal/guest/agent"
	"github.com/kubewedge/wedge/internal/guest/statefile"
	"github.com/kubewedge/wedge/internal/protocol"
)

const stateDir = "/var/lib/wedge/proxy"

// Services is what the proxy needs of the machine's supervisor.
type Services interface {
	Lookup(ctx context.Context, name string) (protocol.Service, error)
	Stop(ctx context.Context, name string) (protocol.ServiceStatus, error)
	Start(ctx context.Context, name string) (protocol.ServiceStatus, error)
}

// Register adds the methods that intercept services and hold their requests,
// and reopens the proxies that the machine had before it last lost power.
func Register(server *agent.Server, services Services) {
	p := newProxies(stateDir, services)
	if err := p.reopen(); err != nil {
		log.Print(err)
	}
	agent.HandleAction(server, protocol.Intercept, p.intercept)
	agent.HandleAction(server, protocol.PlaceHold, p.place)
	agent.Handle(server, protocol.DescribeHold, p.holds.describe)
	agent.Handle(server, protocol.AwaitHold, p.holds.await)
	agent.Handle(server, protocol.ReleaseHold, p.holds.release)
	agent.Handle(server, protocol.InterceptPods, p.interceptPods)
	agent.HandleAction(server, protocol.SetTrap, p.setTrap)
	agent.Handle(server, protocol.AwaitTrap, p.holds.awaitTrap)
	agent.HandleAction(server, protocol.OpenTrap, p.holds.openTrap)
}

type proxies struct {
	dir      string
	services Services
	holds    holds
	// servingFiles are the certificate and the key that the proxies of pods show.
	servingFiles string

	mu   sync.Mutex
	open map[string]*relay // by service
}

func newProxies(dir string, services Services) *proxies {
	return &proxies{
		dir: dir, services: services, holds: holds{dir: filepath.Join(dir, "holds")}, open: map[string]*relay{},
		servingFiles: servingFiles,
	}
}

func (p *proxies) reopen() error {
	return errors.Join(p.holds.restore(), statefile.Restore(p.dir, func(r route) error {
		relay, err := openRelay(r, &p.holds)
		if err == nil {
			p.open[r.Service] = relay
		}
		return err
	}))
}

func (p *proxies) intercept(ctx context.Context, named protocol.Named) error {
	p.mu.Lock()
	defer p.mu.Unlock()
	service, err := p.services.Lookup(ctx, named.Name)
	if err != nil {
		return err
	}
	if service.Kubeconfig == "" {
		return fmt.Errorf("%s has no kubeconfig, so its API requests cannot be intercepted", service.Name)
	}
	old := p.open[service.Name]
	if old != nil && old.route.inForce() {
		return nil
	}
	relay, err := p.redirect(ctx, service)
	if err != nil {
		return fmt.Errorf("intercepting %s: %w", service.Name, err)
	}
	if old != nil {
		old.close()
	}
	p.open[service.Name] = relay
	return nil
}

// redirect leaves the kubeconfig as it was if it fails.
func (p *proxies) redirect(ctx context.Context, service protocol.Service) (*relay, error) {
	route, err := planRoute(p.dir, service)
	if err != nil {
		return nil, err
	}
	relay, err := openRelay(route, &p.holds)
	if err != nil {
		return nil, err
	}
	err = p.whileStopped(ctx, service, func() error { return relay.route.apply(p.dir) })
	if err != nil {
		undo := p.whileStopped(context.WithoutCancel(ctx), service, func() error { return route.revert(p.dir) })
		relay.close()
		return nil, errors.Join(err, undo)
	}
	return relay, nil
}

// whileStopped starts the service afterwards only if it was running before.
func (p *proxies) whileStopped(ctx context.Context, service protocol.Service, change func() error) error {
	if service.Stopped {
		return change()
	}
	if _, err := p.services.Stop(ctx, service.Name); err != nil {
		return err
	}
	changeErr := change()
	_, startErr := p.services.Start(ctx, service.Name)
	return errors.Join(changeErr, startErr)
}

func (p *proxies) place(_ context.Context, hold protocol.Hold) error {
	p.mu.Lock()
	defer p.mu.Unlock()
	if relay := p.open[hold.Service]; relay == nil || !relay.route.inForce() {
		return fmt.Errorf("the requests of %q do not pass through the proxy: call %s first", hold.Service, protocol.Intercept.Name)
	}
	return p.holds.place(hold)
}

func (p *proxies) setTrap(_ context.Context, trap protocol.Trap) error {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.open[trap.Service] == nil {
		return fmt.Errorf("the requests of %q do not pass through the proxy", trap.Service)
	}
	return p.holds.setTrap(trap)
}

// Package supervisor stops and starts a machine's services, whoever runs them:
// the agent itself, systemd, or the kubelet as static pods.
package supervisor

import (
	"context"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"sync"

	"github.com/kubewedge/wedge/internal/guest/agent"
	"github.com/kubewedge/wedge/internal/guest/statefile"
	"github.com/kubewedge/wedge/internal/protocol"
)

// A service is one program under any of the three managers. Starting one that
// runs, or stopping one that does not, does nothing.
type service interface {
	setRunning(ctx context.Context, running bool) error
	pid(context.Context) (int, error)
	definition(context.Context) (protocol.Service, error)
}

// Options configure a Supervisor.
type Options struct {
	// LogDir receives a NAME.log for each defined service.
	LogDir string
	// StateDir remembers the defined services for Restore.
	StateDir string
}

// A Supervisor is safe for concurrent use.
type Supervisor struct {
	options Options
	host    host

	mu       sync.Mutex
	children map[string]*child
}

// New returns a supervisor with no services of its own.
func New(options Options) *Supervisor {
	return &Supervisor{options: options, host: host{root: "/", systemctl: "systemctl"}, children: map[string]*child{}}
}

// Register adds the service methods to an agent.
func Register(server *agent.Server, s *Supervisor) {
	type status = protocol.ServiceStatus
	byName := func(method protocol.Method[protocol.Named, status], fn func(context.Context, string) (status, error)) {
		agent.Handle(server, method, func(ctx context.Context, in protocol.Named) (status, error) {
			return fn(ctx, in.Name)
		})
	}
	agent.Handle(server, protocol.DefineService, s.Define)
	byName(protocol.StopService, s.Stop)
	byName(protocol.StartService, s.Start)
	byName(protocol.DescribeService, s.Describe)
}

// Restore brings back the services of the machine's last boot, each running or stopped as it was then.
func (s *Supervisor) Restore(ctx context.Context) error {
	return statefile.Restore(s.options.StateDir, func(spec protocol.Service) error {
		_, err := s.Define(ctx, spec)
		return err
	})
}

// A service's name is also that of its log file.
var validName = regexp.MustCompile(`^[a-zA-Z0-9][a-zA-Z0-9._-]*$`)

// Define adds a service, or replaces and restarts one of the same name. The
// supervisor starts it again whenever it exits.
func (s *Supervisor) Define(ctx context.Context, spec protocol.Service) (protocol.ServiceStatus, error) {
	switch {
	case !validName.MatchString(spec.Name):
		return protocol.ServiceStatus{}, fmt.Errorf("%q cannot name a service: use letters, digits, dots and dashes", spec.Name)
	case len(spec.Command) == 0:
		return protocol.ServiceStatus{}, fmt.Errorf("the service %s has no command", spec.Name)
	}
	s.mu.Lock()
	c, ok := s.children[spec.Name]
	if !ok {
		c = &child{options: s.options, spec: spec}
		s.children[spec.Name] = c
	}
	s.mu.Unlock()
	if err := c.replace(spec); err != nil {
		return protocol.ServiceStatus{}, fmt.Errorf("starting %s: %w", spec.Name, err)
	}
	return s.Describe(ctx, spec.Name)
}

// Stop returns once the service's process is gone.
func (s *Supervisor) Stop(ctx context.Context, name string) (protocol.ServiceStatus, error) {
	return s.setRunning(ctx, "stopping", name, false)
}

// Start returns once the service has a process.
func (s *Supervisor) Start(ctx context.Context, name string) (protocol.ServiceStatus, error) {
	return s.setRunning(ctx, "starting", name, true)
}

// Describe reports the service's process.
func (s *Supervisor) Describe(ctx context.Context, name string) (protocol.ServiceStatus, error) {
	found, err := s.find(ctx, name)
	if err != nil {
		return protocol.ServiceStatus{}, err
	}
	pid, err := found.pid(ctx)
	if err != nil {
		return protocol.ServiceStatus{}, fmt.Errorf("describing %s: %w", name, err)
	}
	status := protocol.ServiceStatus{PID: pid}
	if c, ok := found.(*child); ok {
		status.Crashes = int(c.crashes.Load())
	}
	return status, nil
}

// Lookup returns a service's definition, with Stopped as it is now. For one
// that the supervisor does not run, it has no Command.
func (s *Supervisor) Lookup(ctx context.Context, name string) (protocol.Service, error) {
	found, err := s.find(ctx, name)
	if err != nil {
		return protocol.Service{}, err
	}
	return found.definition(ctx)
}

// Close stops the services that the supervisor runs. Restore will start them again.
func (s *Supervisor) Close() {
	s.mu.Lock()
	children := slices.Collect(maps.Values(s.children))
	s.mu.Unlock()
	var stops sync.WaitGroup
	for _, c := range children {
		stops.Go(func() {
			c.mu.Lock()
			defer c.mu.Unlock()
			c.stopLocked()
		})
	}
	stops.Wait()
}

func (s *Supervisor) setRunning(ctx context.Context, doing, name string, on bool) (protocol.ServiceStatus, error) {
	found, err := s.find(ctx, name)
	if err != nil {
		return protocol.ServiceStatus{}, err
	}
	if err := found.setRunning(ctx, on); err != nil {
		return protocol.ServiceStatus{}, fmt.Errorf("%s %s: %w", doing, name, err)
	}
	return s.Describe(ctx, name)
}

func (s *Supervisor) find(ctx context.Context, name string) (service, error) {
	s.mu.Lock()
	c, ok := s.children[name]
	defined := slices.Sorted(maps.Keys(s.children))
	s.mu.Unlock()
	if ok {
		return c, nil
	}
	if found := s.host.external(ctx, name); found != nil {
		return found, nil
	}
	return nil, fmt.Errorf("this machine has no service %q; its agent runs %q", name, defined)
}

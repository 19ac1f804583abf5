package scenarios

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/kubewedge/wedge/infra"
	"github.com/kubewedge/wedge/internal/machine"
	"github.com/kubewedge/wedge/internal/machine/testbed"
	"github.com/kubewedge/wedge/internal/model/history"
	"github.com/kubewedge/wedge/internal/protocol"
)

// A Request picks one API request. For a kubelet, no node means any worker's, and notHosting means any but the host's.
// Of a service's requests about pods, those in another namespace than the trial's do not count.
type Request struct {
	Caller `yaml:",inline"`
	// Verb is the request's.
	Verb Verb `yaml:"verb"`
	// Resource is a plural such as persistentvolumes, or nodes/status.
	Resource string `yaml:"resource"`
	// Nth counts such requests from the start of the step. The default is the first.
	Nth int `yaml:"nth,omitempty"`
}

func (r *Request) String() string {
	return fmt.Sprintf("request of %s to %s %s", cmp.Or(r.Component, "the "+string(r.Service)), r.Verb, r.Resource)
}

func (r *Request) requests() requests { return requests{Service: r.service(), resource: r.Resource} }

func (r *Request) anyKubelet() bool { return r.Service == protocol.Kubelet && r.Target == Target{} }

// aboutPods marks the requests that Kubernetes also makes for components, whose pods come and go at their own times.
func aboutPods(resource string) bool { return strings.HasPrefix(resource+"/", "pods/") }

func (r *Request) check(v *validator, at string) {
	at += ".request"
	v.required(at+".verb", string(r.Verb))
	if r.Nth < 0 {
		v.fail(at+".nth", "want 1 or more, found %d", r.Nth)
	}
	if r.checkComponent(v, at) && !r.anyKubelet() {
		r.requests().check(v, at)
	} else if v.required(at+".resource", r.Resource); r.Resource != "" {
		v.resource(at+".resource", r.Service, r.Resource)
	}
}

func (r *Request) needs(in *Injector) error {
	if r.Component != "" {
		return testbed.Needs[infra.ControlPlaneHost](in.Cluster, "hold a component's requests")
	}
	return r.requests().needs(in)
}

func (r *Request) prepare(ctx context.Context, in *Injector) error {
	if r.Component == "" {
		return r.requests().prepare(ctx, in)
	}
	_, err := r.proxies(ctx, in)
	return err
}

// A proxy is a place through which a caller's requests pass.
type proxy struct {
	machine.Traps
	// service is the caller's name there, and node is a kubelet's.
	service, node string
}

func (r *Request) proxies(ctx context.Context, in *Injector) (all []proxy, _ error) {
	if r.Component != "" {
		c, err := in.component(r.Component)
		if err != nil {
			return nil, err
		}
		traps, name, err := c.Intercept(ctx)
		return []proxy{{Traps: traps, service: name}}, err
	}
	if !r.anyKubelet() && r.NotHosting == "" {
		p, err := r.requests().proxied(ctx, in)
		return []proxy{{machine.TrapsOn(in.agents(), p.machine), p.name, p.node}}, err
	}
	var hosts []string
	if r.NotHosting != "" {
		hosts, _ = in.nodesOf(r.NotHosting)
	}
	for _, node := range in.Workers("") {
		if slices.Contains(hosts, node.Name) || in.Machine(node.Name).Off() {
			continue
		}
		if err := (process{in, protocol.Kubelet, node.Name, node.Name}).proxy(ctx); err != nil {
			return nil, err
		}
		all = append(all, proxy{machine.TrapsOn(in.agents(), node.Name), protocol.Kubelet, node.Name})
	}
	return all, nil
}

func (r *Request) hold(ctx context.Context, in *Injector, afterEffect bool, caught func(string)) (release, error) {
	proxies, err := r.proxies(ctx, in)
	if err != nil {
		return nil, err
	}
	in.traps++
	trap := protocol.Trap{
		Name: fmt.Sprint("trap-", in.traps), Verb: string(r.Verb), Resource: r.Resource, Skip: max(0, r.Nth-1),
		AfterEffect: afterEffect,
	}
	if r.Component == "" && aboutPods(r.Resource) {
		trap.Namespace = in.Namespace
	}
	watching, stop := context.WithCancel(context.WithoutCancel(ctx))
	open := func(ctx context.Context, how Ending) (err error) {
		defer stop()
		statuses := map[Ending]int{Fail: http.StatusInternalServerError, LoseReply: http.StatusGatewayTimeout}
		end := protocol.TrapEnd{Name: trap.Name, Status: statuses[how], LoseReply: how == LoseReply}
		for _, p := range proxies {
			if !in.Machine(p.node).Off() {
				err = errors.Join(err, p.OpenTrap(ctx, end))
			}
		}
		return err
	}
	for _, p := range proxies {
		if trap.Service = p.service; err == nil {
			err = p.SetTrap(ctx, trap)
		}
	}
	if err != nil {
		return nil, errors.Join(err, open(ctx, ""))
	}
	for _, p := range proxies {
		go r.await(watching, in, p, trap.Name, caught)
	}
	return open, nil
}

// await ends in silence if the trap goes first, as with its machine. The step then has not landed.
func (r *Request) await(ctx context.Context, in *Injector, p proxy, trap string, caught func(string)) {
	object, err := p.AwaitTrap(ctx, protocol.Named{Name: trap})
	if err != nil {
		return
	}
	call := &history.Call{
		Service: string(r.Service), Component: r.Component, Node: p.node,
		Verb: string(r.Verb), Resource: r.Resource, Name: object.Name, Held: true,
	}
	in.History.AppendIf(history.Record{Call: call}, func(*history.View, time.Duration) bool {
		caught(call.String())
		return true
	})
}

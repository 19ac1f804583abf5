// Package machine reaches a cluster's machines and disks, whatever the provider.
package machine

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"

	"github.com/kubewedge/wedge/infra"
	"github.com/kubewedge/wedge/internal/protocol"
)

// ErrNoNode is wrapped by the error of a change to a node that has been terminated, or never was.
var ErrNoNode = errors.New("no node")

// Call runs one of the agent's methods on the named machine.
func Call[In, Out any](
	ctx context.Context, on infra.Executor, machine string, method protocol.Method[In, Out], in In,
) (Out, error) {
	out, err := Exchange[Out](ctx, on, machine, in, protocol.AgentProgram, "call", method.Name)
	if err != nil {
		return out, fmt.Errorf("%s on %s: %w", method.Name, machine, err)
	}
	return out, nil
}

// Exchange runs a command that reads one JSON value and prints one.
func Exchange[Out any](ctx context.Context, on infra.Executor, machine string, in any, args ...string) (Out, error) {
	var out Out
	request, err := json.Marshal(in)
	if err != nil {
		return out, err
	}
	var reply bytes.Buffer
	if err := on.Exec(ctx, machine, infra.Command{Args: args, Stdin: bytes.NewReader(request), Stdout: &reply}); err != nil {
		return out, err
	}
	if err := json.Unmarshal(reply.Bytes(), &out); err != nil {
		return out, fmt.Errorf("reading the reply %q: %w", reply.String(), err)
	}
	return out, nil
}

// CloudDisks is the cloud's own word on the disks of a trial.
type CloudDisks interface {
	// List returns the disks that exist. Its error wraps errors.ErrUnsupported
	// if the cloud has never shown one for this trial, so that an empty list
	// cannot pass for proof that nothing leaked.
	List(ctx context.Context) ([]protocol.Disk, error)
	// Follow reports each create, attach, detach and delete until the context
	// ends, and then returns nil. It sees neither failed calls nor mounts.
	Follow(ctx context.Context, report func(protocol.DiskCall)) error
}

// Zones gives a scenario's zones their real names.
type Zones interface {
	// Zone always gives the same answer for a name, and different answers for
	// different names. Its error wraps errors.ErrUnsupported when none is left.
	Zone(name string) (string, error)
}

// A NodeReaper has a cloud controller, which deletes the Node of a terminated
// machine. Only a machine that is powered off keeps its Node.
type NodeReaper interface {
	ReapsNodes()
}

// An EC2Host can run the stand-in for EC2 on its control plane's machine.
type EC2Host interface {
	infra.ControlPlaneHost
	infra.Terminator
	infra.Shutdowner
	// Cloud is nil unless the cluster's spec asked for the stand-in.
	Cloud() *infra.Cloud
	// Launch makes the machine of an instance, and returns once it is a Ready node.
	Launch(ctx context.Context, instance protocol.Instance) (infra.Node, error)
}

// Addons are the parts of a cluster that the cloud installs.
type Addons interface {
	// InstallAddon returns once that version is active. The configuration is a
	// JSON object, or empty. The cluster's Delete puts back what was there.
	InstallAddon(ctx context.Context, name, version, configuration string) error
}

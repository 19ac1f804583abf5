package machine

import (
	"context"

	"github.com/kubewedge/wedge/infra"
	"github.com/kubewedge/wedge/internal/protocol"
)

// Traps hold single API requests in a proxy. The methods are the agent's of the same names.
type Traps interface {
	SetTrap(context.Context, protocol.Trap) error
	AwaitTrap(context.Context, protocol.Named) (protocol.Named, error)
	OpenTrap(context.Context, protocol.TrapEnd) error
}

// TrapsOn are those of a machine's agent.
func TrapsOn(on infra.Executor, machine string) Traps { return agentTraps{on, machine} }

type agentTraps struct {
	on      infra.Executor
	machine string
}

func (a agentTraps) SetTrap(ctx context.Context, trap protocol.Trap) error {
	_, err := Call(ctx, a.on, a.machine, protocol.SetTrap, trap)
	return err
}

func (a agentTraps) AwaitTrap(ctx context.Context, trap protocol.Named) (protocol.Named, error) {
	return Call(ctx, a.on, a.machine, protocol.AwaitTrap, trap)
}

func (a agentTraps) OpenTrap(ctx context.Context, end protocol.TrapEnd) error {
	_, err := Call(ctx, a.on, a.machine, protocol.OpenTrap, end)
	return err
}

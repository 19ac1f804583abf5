package trial

import (
	"context"
	"errors"
	"fmt"

	"github.com/kubewedge/wedge/internal/machine"
	"github.com/kubewedge/wedge/internal/machine/testbed"
	"github.com/kubewedge/wedge/internal/model/history"
	"github.com/kubewedge/wedge/internal/model/state"
	"github.com/kubewedge/wedge/internal/protocol"
)

// A fleet does to the cluster's machines what the stand-in for EC2 orders.
type fleet struct {
	*testbed.Testbed
	host machine.EC2Host
	// holdClock keeps cluster time from skipping while a machine boots or shuts down.
	holdClock func() (release func())
	// latest has the last job of each instance. It is guarded by the recorder's lock.
	latest map[string]*job
}

// A job is the work on one order. An instance's jobs take turns.
type job struct {
	// node is set by the time that done is closed, if the machine exists.
	node string
	done chan struct{}
}

// runFleet goes on until ctx ends.
func runFleet(ctx context.Context, s *testbed.Testbed, host machine.EC2Host, holdClock func() func()) {
	f := &fleet{s, host, holdClock, map[string]*job{}}
	s.History.Observe(func(r history.Record) {
		if r.Disk == nil || r.Disk.Order == nil {
			return
		}
		order := *r.Disk.Order
		before, this := f.latest[order.Instance.ID], &job{order.Instance.Node, make(chan struct{})}
		f.latest[order.Instance.ID] = this
		go func() {
			defer close(this.done)
			defer f.holdClock()()
			if before != nil {
				<-before.done
				this.node = before.node
			}
			if err := f.carryOut(ctx, r.Disk.Call, order, this); err != nil {
				err = fmt.Errorf("the %s of instance %s: %w", r.Disk.Call, order.Instance.ID, err)
				s.Abort(ctx, history.Infrastructure, err)
			}
		}()
	})
}

func (f *fleet) carryOut(ctx context.Context, what string, order protocol.Order, j *job) error {
	if what == protocol.OrderLaunch {
		node, err := f.host.Launch(ctx, order.Instance)
		if j.node = node.Name; err == nil {
			f.RecordNewMachines()
		}
		return err
	}
	err := f.switchPower(ctx, what, order.Abrupt, j.node)
	// A step may have terminated it first.
	if errors.Is(err, machine.ErrNoNode) {
		return nil
	}
	return err
}

func (f *fleet) switchPower(ctx context.Context, what string, abrupt bool, node string) error {
	if what == protocol.OrderStart {
		if err := f.host.PowerOn(ctx, node); err != nil {
			return err
		}
		f.RecordMachine(node, state.Running)
		f.RecordService(protocol.Kubelet, node, true)
		return nil
	}
	graceful := !abrupt && !f.Machine(node).Off()
	if graceful {
		// It may report its node NotReady while the machine still runs.
		f.RecordService(protocol.Kubelet, node, false)
		if _, err := f.host.ShutDown(ctx, node, 0); err != nil {
			return err
		}
	}
	var err error
	becomes := state.Stopped
	// After a shutdown EC2 shows the instance stopped. To tell it so again could undo a start that has been asked for.
	if what == protocol.OrderTerminate {
		becomes, err = state.Destroyed, f.host.Terminate(ctx, node)
	} else if !graceful {
		err = f.host.PowerOff(ctx, node)
	}
	if err == nil {
		f.RecordMachine(node, becomes)
	}
	return err
}

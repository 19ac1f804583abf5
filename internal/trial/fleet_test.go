package trial

import (
	"context"
	"errors"
	"fmt"
	"io"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	. "github.com/onsi/gomega"

	"github.com/kubewedge/wedge/infra"
	"github.com/kubewedge/wedge/internal/machine"
	"github.com/kubewedge/wedge/internal/machine/testbed"
	"github.com/kubewedge/wedge/internal/model/history"
	"github.com/kubewedge/wedge/internal/model/state"
	"github.com/kubewedge/wedge/internal/protocol"
)

// A slowHost takes a minute to launch its one machine.
type slowHost struct {
	infra.Cluster
	machine.EC2Host
	nodes []infra.Node
	asked []string
	// fails is the error of a termination.
	fails error
}

func (h *slowHost) Nodes() []infra.Node { return h.nodes }

func (h *slowHost) Launch(_ context.Context, i protocol.Instance) (infra.Node, error) {
	if time.Sleep(time.Minute); i.Zone == "" {
		return infra.Node{}, errors.New("no addresses are left")
	}
	h.nodes = []infra.Node{{Name: "fleet-1"}}
	return h.nodes[0], nil
}

func (h *slowHost) ShutDown(_ context.Context, node string, _ time.Duration) (infra.Shutdown, error) {
	h.asked = append(h.asked, "shut down "+node)
	return infra.Shutdown{}, nil
}

func (h *slowHost) Terminate(_ context.Context, node string) error {
	h.asked, h.nodes = append(h.asked, "terminate "+node), nil
	return h.fails
}

func (h *slowHost) PowerOff(_ context.Context, node string) error {
	h.asked = append(h.asked, "power off "+node)
	return nil
}

// obey gives the reasons for which one order for a-1 aborts the trial.
func (h *slowHost) obey(t *testing.T, what string, abrupt bool) (aborts []string) {
	synctest.Test(t, func(t *testing.T) {
		s := &testbed.Testbed{Cluster: h, History: history.NewRecorder(io.Discard)}
		s.History.Observe(func(r history.Record) {
			if r.Abort != nil {
				aborts = append(aborts, r.Abort.Reason)
			}
		})
		runFleet(t.Context(), s, h, func() func() { return func() {} })
		order := &protocol.Order{Instance: protocol.Instance{ID: "i-1", Node: "a-1"}, Abrupt: abrupt}
		s.History.Append(history.Record{Disk: &protocol.DiskCall{Call: what, Order: order}})
		synctest.Wait()
	})
	return aborts
}

func TestATerminationMayFailOnlyBecauseAStepGotThereFirst(t *testing.T) {
	g := NewWithT(t)
	gone := &slowHost{fails: fmt.Errorf("the cluster has %w a-1", machine.ErrNoNode)}
	g.Expect(gone.obey(t, protocol.OrderTerminate, false)).To(BeEmpty())
	untold := &slowHost{fails: errors.New("telling EC2: refused")}
	g.Expect(untold.obey(t, protocol.OrderTerminate, false)).To(ConsistOf(HaveSuffix("telling EC2: refused")))
}

func TestAStopTurnsTheMachineOffOnce(t *testing.T) {
	for abrupt, want := range map[bool]string{false: "shut down a-1", true: "power off a-1"} {
		g, host := NewWithT(t), &slowHost{}
		g.Expect(host.obey(t, protocol.OrderStop, abrupt)).To(BeEmpty())
		g.Expect(host.asked).To(HaveExactElements(want))
	}
}

func TestAnInstancesOrdersTakeTurnsAndHoldTheClock(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		g, host := NewWithT(t), &slowHost{}
		s := &testbed.Testbed{Cluster: host, History: history.NewRecorder(io.Discard)}
		var holds atomic.Int32
		var aborts []string
		s.History.Observe(func(r history.Record) {
			if r.Abort != nil {
				aborts = append(aborts, r.Abort.Reason)
			}
		})
		runFleet(t.Context(), s, host, func() func() { holds.Add(1); return func() { holds.Add(-1) } })
		order := func(what, id, zone string) {
			s.History.Append(history.Record{Disk: &protocol.DiskCall{
				Call: what, Order: &protocol.Order{Instance: protocol.Instance{ID: id, Zone: zone}},
			}})
		}
		order(protocol.OrderLaunch, "i-1", "a")
		order(protocol.OrderTerminate, "i-1", "a")
		order(protocol.OrderLaunch, "i-2", "")
		synctest.Wait()
		g.Expect(holds.Load()).To(BeEquivalentTo(3))
		time.Sleep(time.Hour)
		g.Expect(s.Machine("fleet-1")).To(Equal(state.Destroyed))
		g.Expect(host.asked).To(HaveExactElements("shut down fleet-1", "terminate fleet-1"))
		g.Expect(aborts).To(HaveExactElements("the launch of instance i-2: no addresses are left"))
		g.Expect(holds.Load()).To(BeZero())
	})
}

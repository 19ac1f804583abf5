package run

import (
	"io"
	"runtime"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	. "github.com/onsi/gomega"

	"github.com/kubewedge/wedge/internal/machine/capacity"
	"github.com/kubewedge/wedge/internal/run/provider"
)

// limitNamed is this machine's limit, with so much of it free.
func limitNamed(t *testing.T, what string, free int) []capacity.Limit {
	for _, limit := range capacity.Limits(capacity.Local) {
		if limit.What == what {
			limit.Free = free
			return []capacity.Limit{limit}
		}
	}
	t.Skipf("this system has no limit on %s", what)
	return nil
}

func TestARunFitsItselfToTheMachinesLimits(t *testing.T) {
	g := NewWithT(t)
	eight := slices.Repeat([]capacity.Size{{Nodes: 3, Pods: 2}}, 8)
	for _, insisted := range []bool{false, true} {
		room, why, err := roomFor(eight, limitNamed(t, "inotify instances", 120), 8, insisted)
		g.Expect(room, err).To(Equal(3))
		g.Expect(why).To(MatchRegexp(`only 3 at once.* 120 are free.*sysctl -w fs.inotify.max_user_instances=`))
	}
	_, _, err := roomFor(eight, limitNamed(t, "inotify instances", 10), 8, false)
	g.Expect(err).To(MatchError(ContainSubstring("no room for a cluster")))

	scarce := limitNamed(t, "MiB of memory", 100)
	room, _, err := roomFor(eight, scarce, 8, false)
	g.Expect(room, err).To(Equal(1))
	g.Expect(roomFor(eight, scarce, 5, true)).To(Equal(5))
}

func TestASlowMachineRunsFewerTrialsUntilItProvesFast(t *testing.T) {
	g := NewWithT(t)
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(2))
	var said strings.Builder
	r := testRun(Options{Provider: provider.Choice{Name: provider.Local}}, &said)
	p := &plan{room: 6, gate: newGate(6, 1)}
	for _, c := range []struct{ start, parallel int }{{120, 1}, {200, 1}, {9, 6}, {200, 6}} {
		r.pace(p, time.Duration(c.start)*time.Second)
		g.Expect(p.gate.parallel).To(Equal(c.parallel))
	}
	g.Expect(said.String()).To(ContainSubstring("up to 1 at once: the quickest start of a cluster took 2m0s"))

	insisting := testRun(Options{Provider: provider.Choice{Name: provider.Local}, Parallel: 6}, io.Discard)
	p = &plan{room: 6, gate: newGate(6, 1)}
	insisting.pace(p, time.Hour)
	g.Expect(p.gate.parallel).To(Equal(6))
}

func TestAGateThatShrinksHoldsBackNewTrialsButNotSecondAttempts(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		g, gate := NewWithT(t), newGate(3, 1)
		g.Expect(gate.enter(t.Context())).To(Succeed())
		var entered atomic.Bool
		go func() { entered.Store(gate.enter(t.Context()) == nil) }()
		synctest.Wait()
		gate.resize(1)
		gate.started()
		g.Expect(gate.restart(t.Context())).To(Succeed())
		gate.started()
		synctest.Wait()
		g.Expect(entered.Load()).To(BeFalse())
		gate.leave()
		synctest.Wait()
		g.Expect(entered.Load()).To(BeTrue())
	})
}

func TestACrowdedGateOpensOnceTheProcessorsHaveTimeToSpare(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		g, gate, began := NewWithT(t), newGate(8, 8), time.Now()
		gate.assured, gate.spare = 1, func() bool { return time.Since(began) >= time.Minute }
		g.Expect(gate.enter(t.Context())).To(Succeed())
		g.Expect(gate.restart(t.Context())).To(Succeed())
		g.Expect(time.Since(began)).To(BeZero())
		g.Expect(gate.enter(t.Context())).To(Succeed())
		g.Expect(time.Since(began)).To(BeNumerically("~", time.Minute, capacity.LoadWindow))
	})
}

func TestSpareProcessorsLetTwiceAsManyClustersStart(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		g, gate := NewWithT(t), newGate(8, 1)
		gate.spare = func() bool { return true }
		var entered atomic.Int32
		for range 4 {
			go func() {
				if gate.enter(t.Context()) == nil {
					entered.Add(1)
				}
			}()
		}
		synctest.Wait()
		g.Expect(entered.Load()).To(BeEquivalentTo(2))
		gate.started()
		synctest.Wait()
		g.Expect(entered.Load()).To(BeEquivalentTo(3))
	})
}

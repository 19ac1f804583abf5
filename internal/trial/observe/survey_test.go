package observe

import (
	"context"
	"errors"
	"io"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	. "github.com/onsi/gomega"

	"github.com/kubewedge/wedge/infra"
	"github.com/kubewedge/wedge/internal/machine/testbed"
	"github.com/kubewedge/wedge/internal/model/condition"
	"github.com/kubewedge/wedge/internal/model/history"
	"github.com/kubewedge/wedge/internal/model/state"
	"github.com/kubewedge/wedge/scenarios"
)

const (
	published  = "/var/lib/kubelet/pods/u/volumes/kubernetes.io~csi/pv/mount"
	mountTable = "size 10 4096 " + published + "\n" +
		"1 0 0:1 / / rw - tmpfs tmpfs rw\n" +
		"2 1 0:2 / /var/lib/kubelet/pods/u/volumes/kubernetes.io~projected/token rw - tmpfs tmpfs rw\n" +
		"3 1 7:0 / " + published + " rw shared:1 - ext4 /dev/loop0 ro,errors=remount-ro\n"
)

// A mountingCluster has one volume mounted on every machine.
type mountingCluster struct {
	infra.Cluster
	asked atomic.Int32
	deaf  atomic.Bool
}

func (*mountingCluster) ControlPlane() string { return "hub" }

func (c *mountingCluster) Exec(_ context.Context, _ string, command infra.Command) error {
	if c.asked.Add(1); c.deaf.Load() {
		return errors.New("no answer")
	}
	_, err := io.WriteString(command.Stdout, mountTable)
	return err
}

func TestMountsAreSurveyedOnlyOnceReadAndNeverGoStale(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		g, cluster := NewWithT(t), &mountingCluster{}
		s := &testbed.Testbed{Cluster: cluster, History: history.NewRecorder(io.Discard)}
		var surveys, gaps atomic.Int32
		s.History.Observe(func(r history.Record) {
			if r.Survey != nil {
				surveys.Add(1)
			} else if r.Abort != nil && r.Abort.Cause == history.Unobserved {
				gaps.Add(1)
			}
		})
		s.RecordMachine("a-1", state.Running)
		g.Expect(Surveys(t.Context(), s, &scenarios.Scenario{Symptom: "podRejected"}, nil)).To(Succeed())
		time.Sleep(time.Minute)
		g.Expect(cluster.asked.Load()).To(BeZero())
		g.Expect(s.Surveyor.Survey(t.Context(), condition.Reads{Disks: true})).To(MatchError(errors.ErrUnsupported))

		g.Expect(s.Surveyor.Survey(t.Context(), condition.Reads{Mounts: true, Sizes: true})).To(Succeed())
		g.Expect(history.Look(s.History, (*history.View).Mounts)).To(ConsistOf(history.Mount{
			Node: "a-1", Kind: history.Publish, Volume: "pv", PodUID: "u", Path: published, ReadOnly: true, Size: 40960,
		}))
		s.History.Skip(func(_, _ time.Duration) time.Duration { return staleAfter + time.Second })
		g.Expect(s.Surveyor.Fresh(s.History.Now())).To(BeFalse())
		synctest.Wait()
		g.Expect(s.Surveyor.Fresh(s.History.Now())).To(BeTrue())
		g.Expect(surveys.Load()).To(BeEquivalentTo(1), "a look that finds nothing new is not recorded")

		cluster.deaf.Store(true)
		time.Sleep(longestBlindness - time.Second)
		g.Expect(s.Surveyor.Fresh(s.History.Now())).To(BeFalse())
		time.Sleep(2 * time.Second)
		g.Expect(gaps.Load()).To(BeEquivalentTo(1))
	})
}

func TestTheCleanUpDoesNotWaitForASurvey(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		g := NewWithT(t)
		s := &testbed.Testbed{Cluster: &mountingCluster{}, History: history.NewRecorder(io.Discard)}
		g.Expect(Surveys(t.Context(), s, &scenarios.Scenario{Symptom: "podRejected"}, nil)).To(Succeed())
		g.Expect(s.Surveyor.Survey(t.Context(), condition.Reads{Mounts: true})).To(Succeed())
		s.History.Append(history.Record{Phase: history.CleaningUp})
		time.Sleep(time.Minute)
		g.Expect(s.Surveyor.Fresh(s.History.Now())).To(BeTrue())
	})
}

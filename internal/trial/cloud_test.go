//go:build linux

package trial

import (
	"bytes"
	"context"
	"io"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	"github.com/samber/lo"

	"github.com/kubewedge/wedge/infra"
	"github.com/kubewedge/wedge/internal/guest/disk/backend"
	"github.com/kubewedge/wedge/internal/guest/ec2"
	"github.com/kubewedge/wedge/internal/machine/testbed"
	"github.com/kubewedge/wedge/internal/model/history"
	"github.com/kubewedge/wedge/internal/outcome/judge"
	"github.com/kubewedge/wedge/internal/trial/observe"
	"github.com/kubewedge/wedge/scenarios"
)

// A journalHost answers every command with the journal of a backend.
type journalHost struct {
	infra.Cluster
	dir string
}

func (journalHost) ControlPlane() string { return "hub" }

func (h journalHost) Exec(ctx context.Context, _ string, cmd infra.Command) error {
	return backend.Follow(ctx, h.dir, cmd.Stdout)
}

// The watch is handed a packet's header, and nothing is sent.
func TestWhatTheMetadataWatchSeesOrMissesMakesTheTrialInconclusive(t *testing.T) {
	for reason, packets := range map[string][]byte{
		"a program at 10.244.1.7 has tried": {0: 0x45, 12: 10, 244, 1, 7, 19: 0},
		"lost sight of the packets":         nil,
	} {
		g, host := NewWithT(t), journalHost{dir: t.TempDir()}
		disks := lo.Must(backend.Open(host.dir))
		t.Cleanup(func() { disks.Close() })
		g.Expect(disks.Register(backend.Node{Name: "a-1"})).To(Succeed())
		s := &testbed.Testbed{Cluster: host, History: history.NewRecorder(io.Discard)}
		j := lo.Must(judge.New(scenarios.Catalogue()[0]))
		s.History.Observe(j.Apply)
		observe.Disks(t.Context(), s, true)

		lo.Must(ec2.Open(disks, ec2.Options{})).WatchPackets(bytes.NewReader(packets))
		judgement := func() judge.Judgement {
			return history.Look(s.History, func(*history.View) judge.Judgement { return j.Judgement() })
		}
		g.Eventually(judgement, time.Minute).Should(And(HaveField("Outcome", scenarios.Inconclusive),
			HaveField("Cause", history.Infrastructure), HaveField("Reason", ContainSubstring(reason))))
	}
}

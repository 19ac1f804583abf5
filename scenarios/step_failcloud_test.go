package scenarios

import (
	"context"
	"errors"
	"testing"
	"time"

	. "github.com/onsi/gomega"

	"github.com/kubewedge/wedge/infra"
	"github.com/kubewedge/wedge/internal/model/history"
	"github.com/kubewedge/wedge/internal/protocol"
)

// A fakeCloud is a fakeCluster with the stand-in for EC2, whose terminated machines go.
type fakeCloud struct {
	*fakeCluster
	cloud infra.Cloud
}

func (c *fakeCloud) Cloud() *infra.Cloud            { return &c.cloud }
func (*fakeCloud) Zone(name string) (string, error) { return protocol.CloudRegion + name, nil }

func (c *fakeCloud) Terminate(ctx context.Context, node string) error {
	c.nodes = c.nodes[1:]
	return c.fakeCluster.Terminate(ctx, node)
}

func (*fakeCloud) Launch(context.Context, protocol.Instance) (infra.Node, error) {
	return infra.Node{}, errors.ErrUnsupported
}

func (*fakeCloud) ShutDown(context.Context, string, time.Duration) (infra.Shutdown, error) {
	return infra.Shutdown{}, errors.ErrUnsupported
}

func TestFailCloudIsChecked(t *testing.T) {
	for fields, want := range map[string]string{
		"code: Throttled":                                    "call",
		"call: AttachVolume":                                 "give code, delay",
		"call: attach, code: X":                              "names no call",
		"call: '[', code: X":                                 "names no call",
		"call: AttachVolume, code: 'too slow'":               "not like an error code",
		"call: DescribeVolumes, stuck: true":                 "cannot be stuck",
		"call: AttachVolume, stale: 1s":                      "cannot be stale",
		"call: 'Describe*', stale: 2h":                       "at most 1h",
		"call: '*', stuck: true, error: x":                   "only one of",
		"call: AttachVolume, stuck: true, afterEffect: true": "after the effect",
		"call: AttachVolume, code: X, for: -1s":              "negative",
		"call: AttachVolume, code: X, claim: ledgr":          `"ledger"`,
		"forget: true":                                       "a node or a claim",
	} {
		_, err := Parse("my.yaml", []byte(minimal+"  - failCloud: {"+fields+"}"))
		NewWithT(t).Expect(err).To(MatchError(And(ContainSubstring("my.yaml:"), ContainSubstring(want))), fields)
	}
}

func TestFailCloudIsSkippedWithoutTheStandInAndArmedWithIt(t *testing.T) {
	withFixture(t, func(ctx context.Context, f *fixture) {
		steps := []string{"failCloud: {call: CreateFleet, zone: a, error: x, for: 1m}", "failCloud: {forget: true, node: a-2}"}
		f.Expect(f.Check(f.scenario(steps...))).To(MatchError(errors.ErrUnsupported))
		f.Testbed.Cluster = &fakeCloud{fakeCluster: f.fakeCluster}
		f.Expect(f.do(ctx, steps...)).To(Succeed())
		f.Expect(f.ended).To(HaveExactElements("failCloud armed", "failCloud armed"))
		f.Expect(f.diskFaults.inForce).To(HaveExactElements(
			protocol.DiskFault{
				Number: 1, Call: "CreateFleet", Code: "InternalError", Error: "x", For: time.Minute,
				Cloud: protocol.CloudFault{On: true, Zone: "us-east-1a"},
			},
			protocol.DiskFault{Number: 2, Call: "*", Node: "two", Cloud: protocol.CloudFault{On: true, Forget: true}}))
	})
}

func TestACloudControllerIsLeftToDeleteTheNode(t *testing.T) {
	withFixture(t, func(ctx context.Context, f *fixture) {
		f.Testbed.Cluster = &fakeCloud{f.fakeCluster, infra.Cloud{Controller: true}}
		time.AfterFunc(time.Minute, func() {
			f.History.Append(history.Record{Object: &history.Change{Object: f.NodeObject("one"), Deleted: true}})
		})
		f.Expect(f.do(ctx, "terminateNode: {node: a-1, deleteNode: true}", "terminateNode: {node: a-2}")).To(Succeed())
		f.Expect(f.History.Now()).To(BeNumerically("~", time.Minute, time.Second))
		f.Expect(f.asked).To(HaveExactElements("terminate one", "power off two"))
		f.Expect(f.api.Actions()).To(BeEmpty())
	})
}

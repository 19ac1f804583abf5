//go:build linux

package ec2_test

import (
	"testing"
	"time"

	. "github.com/onsi/gomega"

	"github.com/kubewedge/wedge/internal/protocol"
)

func TestWhatAStepDoesToADiskShowsInEC2(t *testing.T) {
	f := start(t)
	id, other := f.attached("data", a1, "/dev/xvdaa"), f.attached("other", a1, "/dev/xvdab")
	f.Expect(f.cloud.Call(protocol.DiskRequest{Call: "detach", Disk: id})).To(HaveLen(1))
	f.Expect(f.cloud.Call(protocol.DiskRequest{Call: "attach", Disk: id, Node: "a-2"})).To(HaveLen(1))
	f.Expect(f.volume(id).Attachments).To(HaveExactElements(HaveField("InstanceId", new(a2))))
	f.Expect([]string{f.state(id), f.state(other)}).To(HaveEach("in-use attached"))
	f.Expect(f.cloud.Call(protocol.DiskRequest{Call: "detach", Node: "a-1"})).To(HaveLen(1))
	f.Expect(f.cloud.Call(protocol.DiskRequest{Call: "delete", Disk: other})).To(HaveLen(1))
	f.Expect(f.attach(other, a1, "/dev/xvdab")).To(beRefused("InvalidVolume.NotFound"))
	f.Expect(f.state(id)).To(Equal("in-use attached"))
}

func TestAStepCanOnlyDetachAStuckAttachment(t *testing.T) {
	f := start(t)
	id := f.available("data")
	f.inject(protocol.DiskFault{Call: "AttachVolume", Cloud: protocol.CloudFault{Stuck: true}})
	f.Expect(f.attach(id, a1, "/dev/xvdaa")).To(Succeed())
	for _, request := range []protocol.DiskRequest{{Call: "delete", Disk: id}, {Call: "attach", Disk: id, Node: "a-2"}} {
		f.Expect(errOf(f.cloud.Call(request))).To(MatchError(HavePrefix("VolumeInUse")))
	}
	f.Expect(f.cloud.Call(protocol.DiskRequest{Call: "detach", Disk: id, Node: "a-2"})).To(BeEmpty())
	f.Expect(f.cloud.Call(protocol.DiskRequest{Call: "detach", Disk: id})).To(HaveExactElements(HaveField("Node", "a-1")))
	f.inject()
	f.pass(time.Hour)
	f.Expect(f.state(id)).To(Equal("available"))
	f.Expect(f.effects()).To(HaveExactElements("create"))
}

func TestAStepCannotAttachToATerminatedInstance(t *testing.T) {
	f := start(t)
	id := f.available("data")
	f.report(protocol.Instance{ID: a1, Node: "a-1", Zone: zoneA}, protocol.InstanceTerminated)
	f.Expect(errOf(f.cloud.Call(protocol.DiskRequest{Call: "attach", Disk: id, Node: "a-1"}))).NotTo(Succeed())
	f.Expect(f.effects()).To(HaveExactElements("create"))
}

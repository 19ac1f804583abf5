//go:build linux

package ec2_test

import (
	"testing"
	"time"

	sdk "github.com/aws/aws-sdk-go-v2/service/ec2"
	. "github.com/onsi/gomega"
	"github.com/samber/lo"

	"github.com/kubewedge/wedge/internal/protocol"
)

// catches has a fault's number for each call that it has caught.
func (f *fixture) catches() []int {
	return lo.FlatMap(f.journal(), func(line protocol.DiskCall, _ int) []int { return line.Faults })
}

func TestACallThatBeginsNothingIsNotStuck(t *testing.T) {
	f, create := start(t), volumeFor("repeated")
	create.ClientToken = new("token")
	f.Expect(errOf(f.CreateVolume(f.ctx, create))).To(Succeed())
	id, detaching := f.available("data"), f.attached("other", a1, "/dev/xvdab")
	f.Expect(f.detach(detaching, a1, false)).To(Succeed())
	f.inject(protocol.DiskFault{Call: "*", Times: 1, Cloud: protocol.CloudFault{Stuck: true}})
	f.Expect(f.attach(id, b1, "/dev/xvdaa")).NotTo(Succeed())
	f.Expect(f.detach(detaching, a1, false)).To(Succeed())
	f.Expect(errOf(f.CreateVolume(f.ctx, create))).To(Succeed())
	f.Expect(f.catches()).To(BeEmpty())
	f.Expect(f.attach(id, a1, "/dev/xvdaa")).To(Succeed())
	f.pass(time.Hour)
	f.Expect(f.state(id)).To(Equal("in-use attaching"))
	f.Expect(f.catches()).To(HaveExactElements(1))
}

func TestOnlyTheInstancesThatAFaultPicksAreStuck(t *testing.T) {
	f := start(t)
	f.template()
	f.inject(protocol.DiskFault{Call: "*", Cloud: protocol.CloudFault{Stuck: true, Zone: zoneB}},
		protocol.DiskFault{Call: "*", Node: "a-2", Cloud: protocol.CloudFault{Stuck: true}})
	f.Expect(errOf(f.CreateFleet(f.ctx, fleetIn(1, zoneA, zoneB)))).To(Succeed())
	f.Expect(errOf(f.StopInstances(f.ctx, &sdk.StopInstancesInput{InstanceIds: []string{a1, a2}}))).To(Succeed())
	f.pass(time.Minute)
	f.Expect(f.effects()).To(HaveExactElements("stop a-1", "launch"))
	f.Expect(f.catches()).To(HaveExactElements(2))
}

func TestAReadIsStaleOnlyIfItsAnswerDiffers(t *testing.T) {
	f := start(t)
	id := f.available("data")
	f.pass(time.Hour)
	f.inject(protocol.DiskFault{Call: "*", Times: 1, Disk: id, Cloud: protocol.CloudFault{Stale: 5 * time.Minute}})
	f.Expect(f.state(id)).To(Equal("available"))
	f.Expect(f.catches()).To(BeEmpty())
	f.Expect(errOf(f.DeleteVolume(f.ctx, &sdk.DeleteVolumeInput{VolumeId: &id}))).To(Succeed())
	f.pass(time.Minute)
	f.Expect(f.state(id)).To(Equal("available"), "a volume that has gone is still the fault's")
	f.Expect(f.catches()).To(HaveExactElements(1))
}

func TestWhatACallWouldNotHaveSeenIsNotForgotten(t *testing.T) {
	f := start(t)
	id := f.attached("data", a2, "/dev/xvdaa")
	f.inject(protocol.DiskFault{Call: "*", Node: "a-2", Cloud: protocol.CloudFault{Forget: true}})
	f.Expect(f.state(id)).To(Equal("in-use attached"))
	inB := &sdk.DescribeInstancesInput{Filters: filter("availability-zone", zoneB)}
	f.Expect(f.DescribeInstances(f.ctx, inB)).To(HaveField("Reservations", HaveLen(1)))
	f.Expect(errOf(f.CreateSnapshot(f.ctx, &sdk.CreateSnapshotInput{VolumeId: &id}))).To(Succeed())
	f.Expect(f.catches()).To(BeEmpty())
	f.Expect(f.detach(id, a2, false)).To(beRefused("InvalidInstanceID.NotFound"))
	f.Expect(f.catches()).To(HaveExactElements(1))
}

func TestAPoolThatAFleetNeverTriesLacksNothing(t *testing.T) {
	f := start(t)
	f.template()
	f.inject(protocol.DiskFault{Call: "*", Code: "InsufficientInstanceCapacity", Cloud: protocol.CloudFault{Zone: zoneB}})
	f.Expect(f.CreateFleet(f.ctx, fleetIn(1, zoneA, zoneB))).To(HaveField("Errors", BeEmpty()))
	f.Expect(f.catches()).To(BeEmpty())
}

func TestAFaultBehindAnErrorWaitsItsTurn(t *testing.T) {
	f := start(t)
	id := f.available("data")
	f.inject(protocol.DiskFault{Call: "AttachVolume", Times: 1, Cloud: protocol.CloudFault{Stuck: true}},
		protocol.DiskFault{Call: "AttachVolume", Times: 1, Code: "First"},
		protocol.DiskFault{Call: "AttachVolume", Times: 1, Code: "Second"})
	f.Expect(f.attach(id, a1, "/dev/xvdaa")).To(beRefused("First"))
	f.Expect(f.attach(id, a1, "/dev/xvdaa")).To(beRefused("Second"))
	f.Expect(f.attach(id, a1, "/dev/xvdaa")).To(Succeed())
	f.Expect(f.catches()).To(HaveExactElements(2, 3, 1))
}

func TestAHeldCallEndsAsItsFaultIsThenToldTo(t *testing.T) {
	for _, lost := range []bool{false, true} {
		f, ended := start(t), make(chan error)
		id := f.available("data")
		f.inject(protocol.DiskFault{Number: 7, Call: "AttachVolume", Times: 1, Delay: time.Hour})
		go func() { ended <- f.attach(id, a1, "/dev/xvdaa") }()
		f.Eventually(f.catches, time.Minute).ShouldNot(BeEmpty())
		f.inject(protocol.DiskFault{Number: 7, Call: "AttachVolume", Times: 1, Code: "InternalError", AfterEffect: lost})
		f.Expect(<-ended).To(beRefused("InternalError"))
		f.Expect(f.state(id)).To(Equal(lo.Ternary(lost, "in-use attaching", "available")))
	}
}

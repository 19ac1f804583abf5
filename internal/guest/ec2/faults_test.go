//go:build linux

package ec2_test

import (
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws/retry"
	sdk "github.com/aws/aws-sdk-go-v2/service/ec2"
	. "github.com/onsi/gomega"

	"github.com/kubewedge/wedge/internal/protocol"
)

func (f *fixture) expectCaught(action string) {
	f.Expect(f.journal()).To(ContainElement(And(HaveField("Call", action), HaveField("Faults", []int{1}))))
}

func TestThrottlingCatchesOnlyItsCalls(t *testing.T) {
	f := start(t)
	one, two := f.attached("one", a1, "/dev/xvdaa"), f.attached("two", a1, "/dev/xvdab")
	f.inject(protocol.DiskFault{Call: "De?ach*", Claim: "two", Node: "a-1", Code: "RequestLimitExceeded", Times: 2})
	f.Expect(f.detach(one, a1, false)).To(Succeed())
	for range 2 {
		f.Expect(f.detach(two, a1, false)).To(And(beRefused("RequestLimitExceeded"), MatchError(ContainSubstring("503"))))
	}
	f.Expect(f.state(two)).To(Equal("in-use attached"))
	f.Expect(f.detach(two, a1, false)).To(Succeed())
	f.expectCaught("DetachVolume")
}

func TestOnlyAFaultForDryRunsCatchesThem(t *testing.T) {
	for _, forDryRuns := range []bool{true, false} {
		f := start(t)
		f.inject(protocol.DiskFault{Call: "*", Code: "UnauthorizedOperation", Cloud: protocol.CloudFault{DryRun: forDryRuns}})
		volume := volumeFor("data")
		volume.DryRun = new(true)
		_, creating := f.CreateVolume(f.ctx, volume)
		_, probing := f.DescribeAvailabilityZones(f.ctx, &sdk.DescribeAvailabilityZonesInput{DryRun: new(true)})
		_, listing := f.DescribeAvailabilityZones(f.ctx, &sdk.DescribeAvailabilityZonesInput{})
		if forDryRuns {
			f.Expect([]error{creating, probing}).To(HaveEach(beRefused("UnauthorizedOperation")))
			f.Expect(listing).To(Succeed())
		} else {
			f.Expect([]error{creating, probing}).To(HaveEach(beRefused("DryRunOperation")))
			f.Expect(listing).To(beRefused("UnauthorizedOperation"))
		}
		f.expectCaught("DescribeAvailabilityZones")
	}
}

func TestALostReplyIsRepeatedByTheSDKWithItsToken(t *testing.T) {
	f := start(t)
	f.inject(protocol.DiskFault{Call: "CreateVolume", Claim: "data", Code: "InternalError", AfterEffect: true, Times: 1})
	made, err := f.CreateVolume(f.ctx, volumeFor("data"), func(o *sdk.Options) {
		o.Retryer, o.RetryMaxAttempts = retry.AddWithMaxBackoffDelay(retry.NewStandard(), time.Millisecond), 2
	})
	f.Expect(err).NotTo(HaveOccurred())
	f.Expect(f.journal()).To(HaveExactElements(
		HaveField("Call", "create"), And(HaveField("TookEffect", true), HaveField("Disk", *made.VolumeId)), HaveField("Error", "")))
}

func TestADelayComesBeforeOrAfterTheEffect(t *testing.T) {
	for afterEffect, meanwhile := range map[bool]string{false: "available", true: "in-use attaching"} {
		f, ended := start(t), make(chan error)
		id := f.available("data")
		f.inject(protocol.DiskFault{Call: "AttachVolume", Delay: time.Hour, AfterEffect: afterEffect})
		go func() { ended <- f.attach(id, a1, "/dev/xvdaa") }()
		f.Eventually(f.journal, time.Minute).Should(ContainElement(HaveField("Delayed", true)))
		f.Expect(f.state(id)).To(Equal(meanwhile))
		f.inject()
		f.Expect(<-ended).To(Succeed())
		f.Expect(f.state(id)).To(Equal("in-use attaching"))
	}
}

func TestAStuckAttachmentEndsWithADetachOrWithItsFault(t *testing.T) {
	f := start(t)
	retried, left := f.available("one"), f.available("two")
	f.inject(protocol.DiskFault{Call: "*", Times: 2, Cloud: protocol.CloudFault{Stuck: true}})
	f.Expect(f.attach(retried, a1, "/dev/xvdaa")).To(Succeed())
	f.Expect(f.state(retried)).To(Equal("in-use attaching"))
	f.Expect(f.attach(left, a2, "/dev/xvdaa")).To(Succeed())
	f.pass(time.Hour)
	f.Expect(f.state(retried)).To(Equal("in-use attaching"))
	f.Expect(f.detach(retried, a1, false)).To(Succeed())
	f.pass(time.Minute)
	f.Expect(f.attach(retried, a1, "/dev/xvdaa")).To(Succeed())
	f.pass(time.Minute)
	f.Expect([]string{f.state(retried), f.state(left)}).To(HaveExactElements("in-use attached", "in-use attaching"))
	f.inject()
	f.Expect(f.effects()).To(HaveExactElements("create", "create", "attach a-1", "attach a-2"))
	f.expectCaught("AttachVolume")
}

func TestAStaleReadShowsThePast(t *testing.T) {
	f := start(t)
	id := f.attached("data", a1, "/dev/xvdaa")
	f.inject(protocol.DiskFault{Call: "*", Cloud: protocol.CloudFault{Stale: 90 * time.Second}})
	f.pass(time.Hour)
	f.Expect(f.detach(id, a1, false)).To(Succeed())
	young := f.available("young")
	f.Expect(f.state(id)).To(Equal("in-use attached"))
	f.Expect(errOf(f.DescribeVolumes(f.ctx, &sdk.DescribeVolumesInput{VolumeIds: []string{young}}))).
		To(beRefused("InvalidVolume.NotFound"))
	f.pass(90 * time.Second)
	f.Expect(f.state(id)).To(Equal("available"))
	f.expectCaught("DescribeVolumes")
}

func TestAForgottenInstanceFailsTheBatchThatNamesIt(t *testing.T) {
	f := start(t)
	f.inject(protocol.DiskFault{Call: "*", Node: "a-2", Cloud: protocol.CloudFault{Forget: true}})
	f.Expect(f.instances(a1, b1)).To(HaveLen(2))
	f.Expect(f.journal()).To(BeEmpty())
	f.Expect(errOf(f.instances(a1, a2))).To(And(
		beRefused("InvalidInstanceID.NotFound"), MatchError(ContainSubstring(a2)), Not(MatchError(ContainSubstring(a1)))))
	f.Expect(f.instances()).To(HaveLen(2))
	f.expectCaught("DescribeInstances")
}

func TestAFleetReportsNoCapacityInItsReplyAndTriesOtherZones(t *testing.T) {
	f := start(t)
	f.template()
	f.inject(protocol.DiskFault{Call: "CreateFleet", Code: "InsufficientInstanceCapacity", Cloud: protocol.CloudFault{Zone: zoneA}})
	in := func(zone string) OmegaMatcher {
		return HaveExactElements(HaveField("LaunchTemplateAndOverrides.Overrides.AvailabilityZone", &zone))
	}
	f.Expect(f.CreateFleet(f.ctx, fleetIn(1, zoneA))).To(And(HaveField("Instances", BeEmpty()), HaveField("Errors", in(zoneA))))
	f.Expect(f.CreateFleet(f.ctx, fleetIn(1, zoneA, zoneB))).To(And(HaveField("Instances", in(zoneB)), HaveField("Errors", in(zoneA))))
	f.expectCaught("CreateFleet")
}

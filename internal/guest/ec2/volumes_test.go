//go:build linux

package ec2_test

import (
	"math"
	"slices"
	"testing"
	"time"

	sdk "github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"
	. "github.com/onsi/gomega"

	"github.com/kubewedge/wedge/internal/guest/disk/backend"
	"github.com/kubewedge/wedge/internal/protocol"
)

func TestAVolumesLifeTakesTimeAndIsInTheJournal(t *testing.T) {
	f := start(t)
	made, err := f.CreateVolume(f.ctx, volumeFor("data"))
	f.Expect(err).NotTo(HaveOccurred())
	id, remove := *made.VolumeId, &sdk.DeleteVolumeInput{VolumeId: made.VolumeId}
	f.Expect(id).To(MatchRegexp(`^vol-[0-9a-f]{17}$`))
	f.Expect(f.state(id)).To(Equal("creating"))
	f.Expect(f.attach(id, a1, "/dev/xvdaa")).To(beRefused("IncorrectState"))
	f.pass(time.Minute)
	f.Expect(f.volume(id).Tags).To(ContainElement(types.Tag{Key: new("x"), Value: new("<&>")}))

	f.Expect(f.attach(id, a1, "/dev/xvdaa")).To(Succeed())
	f.Expect(f.state(id)).To(Equal("in-use attaching"))
	f.Expect(*f.volume(id).Attachments[0].AttachTime).To(BeTemporally("==", f.now()))
	f.pass(time.Minute)
	f.Expect(f.state(id)).To(Equal("in-use attached"))
	f.Expect(f.instance(a1).BlockDeviceMappings).To(HaveExactElements(
		And(HaveField("DeviceName", new("/dev/xvdaa")), HaveField("Ebs.VolumeId", &id))))
	f.Expect(backend.List(f.dir)).To(HaveExactElements(
		protocol.Disk{ID: id, Zone: zoneA, Size: 1 << 30, AttachedTo: []string{"a-1"}}))
	f.Expect(errOf(f.DeleteVolume(f.ctx, remove))).To(beRefused("VolumeInUse"))

	f.Expect(f.detach(id, a2, false)).To(beRefused("InvalidAttachment.NotFound"))
	f.Expect(f.detach(id, a1, false)).To(Succeed())
	f.Expect(f.state(id)).To(Equal("in-use detaching"))
	f.Expect(f.attach(id, a2, "/dev/xvdaa")).To(beRefused("VolumeInUse"))
	f.pass(time.Minute)
	f.Expect(f.detach(id, a1, false)).To(beRefused("IncorrectState"))

	f.Expect(errOf(f.DeleteVolume(f.ctx, remove))).To(Succeed())
	f.Expect(f.state(id)).To(Equal("deleting"))
	f.Expect(backend.List(f.dir)).To(BeEmpty())
	f.pass(time.Minute)
	f.Expect(errOf(f.DeleteVolume(f.ctx, remove))).To(beRefused("InvalidVolume.NotFound"))
	f.Expect(f.effects()).To(HaveExactElements("create", "attach a-1", "detach a-1", "delete"))
	f.Expect(f.journal()).To(HaveEach(HaveField("Unable", false)))
}

func TestAttachRefusals(t *testing.T) {
	f := start(t)
	f.attached("first", a1, "/dev/xvdaa")
	id := f.available("second")
	f.Expect(f.attach(id, b1, "/dev/xvdab")).To(beRefused("InvalidVolume.ZoneMismatch"))
	f.Expect(f.attach(id, "i-0", "/dev/xvdab")).To(beRefused("InvalidInstanceID.NotFound"))
	f.Expect(f.attach("vol-0", a1, "/dev/xvdab")).To(beRefused("InvalidVolume.NotFound"))
	f.Expect(f.attach(id, a1, "/dev/../etc/passwd")).To(beRefused("InvalidParameterValue"))
	f.Expect(f.attach(id, a1, "/dev/xvdaa")).To(MatchError(ContainSubstring("already in use")))
	f.Expect(f.attach(id, a1, "/dev/xvda")).To(MatchError(ContainSubstring("already in use")))
	f.Expect(f.attach(id, a1, "/dev/xvdab")).To(Succeed())
	f.Expect(f.attach(f.available("third"), a1, "/dev/xvdac")).To(beRefused("AttachmentLimitExceeded"))
}

func TestADetachUnderAMountStaysBusyUntilAnUnmountOrForce(t *testing.T) {
	f := start(t)
	unmounted, forced := f.attached("one", a1, "/dev/xvdaa"), f.attached("two", a1, "/dev/xvdab")
	f.disks.mounted.Store(true)
	f.Expect(f.detach(unmounted, a1, false)).To(Succeed())
	f.Expect(f.detach(forced, a1, false)).To(Succeed())
	f.pass(time.Hour)
	f.Expect(f.detach(unmounted, a1, false)).To(Succeed())
	f.Expect(f.detach(forced, a1, true)).To(Succeed())
	f.pass(time.Hour)
	f.Expect([]string{f.state(unmounted), f.state(forced)}).To(HaveExactElements("in-use busy", "available"))
	f.disks.mounted.Store(false)
	f.pass(time.Minute)
	f.Expect(f.state(unmounted)).To(Equal("available"))
}

func TestAClientTokenMakesOneVolume(t *testing.T) {
	f, request := start(t), volumeFor("data")
	request.ClientToken = new("token")
	first, err := f.CreateVolume(f.ctx, request)
	f.Expect(err).NotTo(HaveOccurred())
	slices.Reverse(request.TagSpecifications[0].Tags)
	f.Expect(f.CreateVolume(f.ctx, request)).To(HaveField("VolumeId", first.VolumeId))
	larger := *request
	larger.Size = new(int32(2))
	f.Expect(errOf(f.CreateVolume(f.ctx, &larger))).To(beRefused("IdempotentParameterMismatch"))
	f.pass(time.Minute)
	f.Expect(errOf(f.DeleteVolume(f.ctx, &sdk.DeleteVolumeInput{VolumeId: first.VolumeId}))).To(Succeed())
	f.Expect(errOf(f.CreateVolume(f.ctx, request))).To(beRefused("IdempotentParameterMismatch"))
	f.Expect(f.effects()).To(HaveExactElements("create", "delete"))
}

func TestABadOrDryCreateMakesNothing(t *testing.T) {
	f := start(t)
	f.inject(protocol.DiskFault{Call: "*", Delay: time.Nanosecond, AfterEffect: true})
	for code, edit := range map[string]func(*sdk.CreateVolumeInput){
		"DryRunOperation":             func(in *sdk.CreateVolumeInput) { in.DryRun = new(true) },
		"InvalidParameterValue":       func(in *sdk.CreateVolumeInput) { in.DryRun, in.Iops = new(true), new(int32(math.MaxInt32)) },
		"InvalidZone.NotFound":        func(in *sdk.CreateVolumeInput) { in.AvailabilityZone = new("a") },
		"MissingParameter":            func(in *sdk.CreateVolumeInput) { in.AvailabilityZone = nil },
		"InvalidSnapshot.NotFound":    func(in *sdk.CreateVolumeInput) { in.SnapshotId = new("snap-0") },
		"InvalidParameterCombination": func(in *sdk.CreateVolumeInput) { in.MultiAttachEnabled = new(true) },
		"UnknownVolumeType":           func(in *sdk.CreateVolumeInput) { in.VolumeType = "gp9" },
	} {
		request := volumeFor("data")
		edit(request)
		f.Expect(errOf(f.CreateVolume(f.ctx, request))).To(beRefused(code))
	}
	f.Expect(errOf(f.TerminateInstances(f.ctx, &sdk.TerminateInstancesInput{InstanceIds: []string{a1}, DryRun: new(true)}))).
		To(beRefused("DryRunOperation"))
	f.Expect(f.effects()).To(BeEmpty())
	f.Expect(f.journal()).To(HaveEach(HaveField("Faults", BeEmpty())))
}

func TestAVolumeGrowsOnceItOptimizes(t *testing.T) {
	f := start(t)
	id := f.available("data")
	grow := func(size int32) error {
		return errOf(f.ModifyVolume(f.ctx, &sdk.ModifyVolumeInput{VolumeId: &id, Size: &size}))
	}
	ask := &sdk.DescribeVolumesModificationsInput{VolumeIds: []string{id}}
	f.Expect(errOf(f.DescribeVolumesModifications(f.ctx, ask))).To(beRefused("InvalidVolumeModification.NotFound"))
	f.Expect(grow(3)).To(Succeed())
	f.Expect(*f.volume(id).Size).To(BeEquivalentTo(1))
	f.pass(10 * time.Second)
	f.Expect(f.DescribeVolumesModifications(f.ctx, ask)).To(HaveField("VolumesModifications", HaveExactElements(And(
		HaveField("ModificationState", types.VolumeModificationStateOptimizing), HaveField("TargetSize", new(int32(3)))))))
	f.Expect(backend.List(f.dir)).To(HaveExactElements(HaveField("Size", int64(3<<30))))
	f.Expect(grow(4)).To(beRefused("IncorrectModificationState"))
	f.pass(time.Hour)
	f.Expect(grow(2)).To(beRefused("InvalidParameterValue"))
	f.Expect(grow(4)).To(Succeed())
}

func TestASnapshotRestoresInAnotherZoneOnceItIsComplete(t *testing.T) {
	f := start(t)
	id := f.available("data")
	snapshot, err := f.CreateSnapshot(f.ctx, &sdk.CreateSnapshotInput{VolumeId: &id})
	f.Expect(err).NotTo(HaveOccurred())
	restore := &sdk.CreateVolumeInput{AvailabilityZoneId: new("use1-az2"), SnapshotId: snapshot.SnapshotId}
	f.Expect(errOf(f.CreateVolume(f.ctx, restore))).To(beRefused("IncorrectState"))
	f.pass(time.Minute)
	f.Expect(f.DescribeSnapshots(f.ctx, &sdk.DescribeSnapshotsInput{})).
		To(HaveField("Snapshots", HaveExactElements(HaveField("State", types.SnapshotStateCompleted))))
	f.Expect(f.CreateVolume(f.ctx, restore)).To(And(HaveField("AvailabilityZone", new(zoneB)), HaveField("Size", new(int32(1)))))
	f.Expect(f.CopyVolumes(f.ctx, &sdk.CopyVolumesInput{SourceVolumeId: &id})).
		To(HaveField("Volumes", HaveExactElements(HaveField("SourceVolumeId", &id))))
	f.Expect(errOf(f.DeleteSnapshot(f.ctx, &sdk.DeleteSnapshotInput{SnapshotId: snapshot.SnapshotId}))).To(Succeed())
	f.Expect(f.effects()).To(HaveExactElements("create", "snapshot", "create", "create", "deleteSnapshot"))
}

func TestARestartKeepsWhatWasUnderWay(t *testing.T) {
	f := start(t)
	id := f.available("data")
	f.Expect(f.attach(id, a1, "/dev/xvdaa")).To(Succeed())
	f.cloud.Close()
	f.serve(t)
	f.Expect(f.state(id)).To(Equal("in-use attaching"))
	f.pass(time.Minute)
	f.Expect(f.state(id)).To(Equal("in-use attached"))
}

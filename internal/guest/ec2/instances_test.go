//go:build linux

package ec2_test

import (
	"runtime"
	"testing"
	"time"

	sdk "github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"
	. "github.com/onsi/gomega"
	"github.com/samber/lo"

	"github.com/kubewedge/wedge/internal/protocol"
)

var ownType = types.InstanceType(protocol.CloudInstanceType(runtime.GOARCH))

func (f *fixture) template() {
	f.Expect(errOf(f.CreateLaunchTemplate(f.ctx, &sdk.CreateLaunchTemplateInput{
		LaunchTemplateName: new("nodes"),
		LaunchTemplateData: &types.RequestLaunchTemplateData{ImageId: new(protocol.CloudImage)},
	}))).To(Succeed())
}

func fleetIn(count int32, zones ...string) *sdk.CreateFleetInput {
	return &sdk.CreateFleetInput{
		Type: types.FleetTypeInstant, TagSpecifications: tagged(types.ResourceTypeInstance, "pool", "default"),
		TargetCapacitySpecification: &types.TargetCapacitySpecificationRequest{
			TotalTargetCapacity: &count, DefaultTargetCapacityType: types.DefaultTargetCapacityTypeSpot,
		},
		LaunchTemplateConfigs: []types.FleetLaunchTemplateConfigRequest{{
			LaunchTemplateSpecification: &types.FleetLaunchTemplateSpecificationRequest{
				LaunchTemplateName: new("nodes"), Version: new("$Latest"),
			},
			Overrides: lo.Map(zones, func(zone string, _ int) types.FleetLaunchTemplateOverridesRequest {
				return types.FleetLaunchTemplateOverridesRequest{InstanceType: ownType, SubnetId: new(protocol.CloudSubnet(zone))}
			}),
		}},
	}
}

func (f *fixture) terminate(id string) {
	f.Expect(f.TerminateInstances(f.ctx, &sdk.TerminateInstancesInput{InstanceIds: []string{id}})).To(HaveField(
		"TerminatingInstances", HaveExactElements(HaveField("CurrentState.Name", types.InstanceStateNameShuttingDown))))
}

func (f *fixture) expectState(id, state string) {
	f.Expect(f.instance(id).State.Name).To(BeEquivalentTo(state))
}

func TestAFleetOrdersAMachineWhoseEndFreesItsVolumes(t *testing.T) {
	f := start(t)
	f.Expect(errOf(f.CreateFleet(f.ctx, fleetIn(1, zoneA)))).To(beRefused("InvalidLaunchTemplateName.NotFoundException"))
	f.template()
	fleet, err := f.CreateFleet(f.ctx, fleetIn(1, zoneB, zoneA))
	f.Expect(err).NotTo(HaveOccurred())
	f.Expect(fleet.Instances).To(HaveExactElements(HaveField("LaunchTemplateAndOverrides.Overrides.AvailabilityZone", new(zoneA))))
	id := fleet.Instances[0].InstanceIds[0]
	f.Expect(f.effects()).To(BeEmpty())
	volume := f.available("data")
	f.expectState(id, "pending")
	f.Expect(f.attach(volume, id, "/dev/xvdaa")).To(beRefused("IncorrectState"))

	order, _ := lo.Find(f.journal(), func(line protocol.DiskCall) bool { return line.Order != nil })
	machine := order.Order.Instance
	f.Expect(machine).To(And(HaveField("ID", id), HaveField("Zone", zoneA), HaveField("Tags", HaveKey("pool"))))
	machine.Node = "fleet-1"
	f.report(machine, protocol.InstanceRunning)
	f.Expect(f.instance(id)).To(And(HaveField("SpotInstanceRequestId", Not(BeNil())), HaveField("NetworkInterfaces",
		HaveExactElements(HaveField("PrivateIpAddresses", HaveExactElements(HaveField("PrivateIpAddress", new("10.0.0.9"))))))))
	f.Expect(f.attach(volume, id, "/dev/xvdaa")).To(Succeed())
	f.pass(time.Minute)

	f.terminate(id)
	f.terminate(id)
	f.report(machine, protocol.InstanceStopped)
	f.expectState(id, "shutting-down")
	f.Expect(f.state(volume)).To(Equal("in-use attached"))
	f.report(machine, protocol.InstanceTerminated)
	f.Expect(f.state(volume)).To(Equal("available"))
	f.Expect(f.effects()).To(HaveExactElements("create", "launch", "attach fleet-1", "terminate fleet-1", "detach fleet-1"))
	f.pass(59 * time.Minute)
	f.expectState(id, "terminated")
	f.pass(time.Minute)
	f.Expect(errOf(f.instances(id))).To(beRefused("InvalidInstanceID.NotFound"))
}

func TestAnInstanceThatEndsBeforeItsLaunchHasNoMachine(t *testing.T) {
	f := start(t)
	launched, err := f.RunInstances(f.ctx, &sdk.RunInstancesInput{
		MinCount: new(int32(1)), MaxCount: new(int32(1)), ImageId: new(protocol.CloudImage), InstanceType: ownType,
		SubnetId: new(protocol.CloudSubnet(zoneB)),
	})
	f.Expect(err).NotTo(HaveOccurred())
	f.Expect(launched.Instances).To(HaveExactElements(HaveField("Placement.AvailabilityZone", new(zoneB))))
	f.terminate(*launched.Instances[0].InstanceId)
	f.pass(time.Minute)
	f.expectState(*launched.Instances[0].InstanceId, "terminated")
	f.Expect(f.effects()).To(BeEmpty())
}

func TestAStoppedInstanceKeepsItsVolumes(t *testing.T) {
	f, ids, machine := start(t), []string{a1}, protocol.Instance{ID: a1, Node: "a-1", Zone: zoneA}
	volume := f.attached("data", a1, "/dev/xvdaa")
	f.Expect(errOf(f.StopInstances(f.ctx, &sdk.StopInstancesInput{InstanceIds: ids}))).To(Succeed())
	f.Expect(errOf(f.StartInstances(f.ctx, &sdk.StartInstancesInput{InstanceIds: ids}))).To(beRefused("IncorrectInstanceState"))
	f.report(machine, protocol.InstanceStopped)
	f.Expect(f.state(volume)).To(Equal("in-use attached"))
	f.Expect(errOf(f.StartInstances(f.ctx, &sdk.StartInstancesInput{InstanceIds: ids}))).To(Succeed())
	f.expectState(a1, "pending")
	f.Expect(f.effects()).To(HaveExactElements("create", "attach a-1", "stop a-1", "start a-1"))
}

func TestATemplatesNameIsTakenUntilItIsDeleted(t *testing.T) {
	f, name := start(t), new("nodes")
	f.template()
	again := &sdk.CreateLaunchTemplateInput{LaunchTemplateName: name, LaunchTemplateData: &types.RequestLaunchTemplateData{}}
	f.Expect(errOf(f.CreateLaunchTemplate(f.ctx, again))).To(beRefused("InvalidLaunchTemplateName.AlreadyExistsException"))
	f.Expect(errOf(f.DeleteLaunchTemplate(f.ctx, &sdk.DeleteLaunchTemplateInput{LaunchTemplateName: name}))).To(Succeed())
	f.Expect(errOf(f.DescribeLaunchTemplates(f.ctx, &sdk.DescribeLaunchTemplatesInput{LaunchTemplateNames: []string{*name}}))).
		To(beRefused("InvalidLaunchTemplateName.NotFoundException"))
}

func TestAFleetStopsAtTheQuota(t *testing.T) {
	f := start(t)
	f.template()
	f.Expect(f.CreateFleet(f.ctx, fleetIn(1_000_000, zoneA))).To(And(
		HaveField("Instances", HaveExactElements(HaveField("InstanceIds", HaveLen(29)))),
		HaveField("Errors", HaveExactElements(HaveField("ErrorCode", new("VcpuLimitExceeded"))))))
}

func TestTagsChangeOnAllResourcesOrNone(t *testing.T) {
	f, tags := start(t), tagged("", "team", "storage")[0].Tags
	tag := func(ids ...string) error {
		return errOf(f.CreateTags(f.ctx, &sdk.CreateTagsInput{Resources: ids, Tags: tags}))
	}
	f.Expect(tag(a1, "i-0")).To(beRefused("InvalidInstanceID.NotFound"))
	f.Expect(f.instance(a1).Tags).NotTo(ContainElement(tags[0]))
	f.Expect(tag(a1, a2)).To(Succeed())
	for id, value := range map[string]*string{a1: nil, a2: new("other")} {
		request := &sdk.DeleteTagsInput{Resources: []string{id}, Tags: []types.Tag{{Key: new("team"), Value: value}}}
		f.Expect(errOf(f.DeleteTags(f.ctx, request))).To(Succeed())
	}
	f.Expect(f.instance(a1).Tags).To(And(HaveLen(1), Not(ContainElement(tags[0]))))
	f.Expect(f.instance(a2).Tags).To(ContainElement(tags[0]))
}

func TestAnInstanceWithNoTagsTakesOneAfterARestart(t *testing.T) {
	f := start(t)
	launched, err := f.RunInstances(f.ctx, &sdk.RunInstancesInput{
		MinCount: new(int32(1)), MaxCount: new(int32(1)), ImageId: new(protocol.CloudImage), InstanceType: ownType,
	})
	f.Expect(err).NotTo(HaveOccurred())
	f.cloud.Close()
	f.serve(t)
	ids, tags := []string{*launched.Instances[0].InstanceId}, tagged("", "team", "storage")[0].Tags
	f.Expect(errOf(f.CreateTags(f.ctx, &sdk.CreateTagsInput{Resources: ids, Tags: tags}))).To(Succeed())
}

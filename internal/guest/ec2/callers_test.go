//go:build linux

package ec2_test

import (
	"slices"
	"testing"

	sdk "github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"
	. "github.com/onsi/gomega"

	"github.com/kubewedge/wedge/internal/protocol"
)

// These calls have the filters and parameters that the real programs give, and the replies the fields that they need.

func TestKarpenterStartsAndFindsItsNodeClassValid(t *testing.T) {
	f, dry := start(t), new(true)
	f.Expect(errOf(f.DescribeInstanceTypes(f.ctx, &sdk.DescribeInstanceTypesInput{DryRun: dry}))).To(beRefused("DryRunOperation"))
	f.Expect(f.DescribeInstanceTypes(f.ctx, &sdk.DescribeInstanceTypesInput{MaxResults: new(int32(100)), Filters: slices.Concat(
		filter("supported-virtualization-type", "hvm"), filter("processor-info.supported-architecture", "x86_64", "arm64"),
	)})).To(HaveField("InstanceTypes", HaveEach(And(
		HaveField("SupportedUsageClasses", HaveLen(2)), HaveField("ProcessorInfo.SupportedArchitectures", HaveLen(1)),
		HaveField("NetworkInfo.DefaultNetworkCardIndex", new(int32(0))),
		HaveField("NetworkInfo.Ipv4AddressesPerInterface", Not(BeNil()))))))
	offerings := &sdk.DescribeInstanceTypeOfferingsInput{LocationType: "availability-zone", MaxResults: new(int32(1000))}
	f.Expect(f.DescribeInstanceTypeOfferings(f.ctx, offerings)).To(HaveField("InstanceTypeOfferings", HaveLen(6*18)))
	image := &sdk.DescribeImagesInput{Filters: append(filter("image-id", protocol.CloudImage), filter("state", "available")...)}
	f.Expect(f.DescribeImages(f.ctx, image)).To(HaveField("Images", HaveExactElements(
		HaveField("CreationDate", new("2020-01-01T00:00:00Z")))))
	for _, name := range []string{"instance-status.status", "system-status.status", "event.code"} {
		f.Expect(f.DescribeInstanceStatus(f.ctx, &sdk.DescribeInstanceStatusInput{Filters: filter(name, "impaired")})).
			To(HaveField("InstanceStatuses", BeEmpty()))
	}

	f.template()
	fleet := fleetIn(1, protocol.CloudZones...)
	fleet.DryRun, fleet.TagSpecifications = dry, tagged(types.ResourceTypeInstance, "karpenter.sh/nodepool", "")
	f.Expect(errOf(f.CreateFleet(f.ctx, fleet))).To(beRefused("DryRunOperation"))
	// Karpenter 1.6 tries its permission with a template that it has never made.
	fleet.LaunchTemplateConfigs[0].LaunchTemplateSpecification.LaunchTemplateName = new("never-made")
	f.Expect(errOf(f.CreateFleet(f.ctx, fleet))).To(beRefused("DryRunOperation"))
	f.Expect(errOf(f.RunInstances(f.ctx, &sdk.RunInstancesInput{
		DryRun: dry, MinCount: new(int32(1)), MaxCount: new(int32(1)), InstanceType: ownType,
		LaunchTemplate:    &types.LaunchTemplateSpecification{LaunchTemplateName: new("nodes"), Version: new("$Latest")},
		NetworkInterfaces: []types.InstanceNetworkInterfaceSpecification{{SubnetId: new(protocol.CloudSubnet(zoneB))}},
	}))).To(beRefused("DryRunOperation"))
	f.Expect(f.instances()).To(HaveLen(3))
}

func TestKarpenterFindsWhatItHasLaunchedAndSeesNoDrift(t *testing.T) {
	f, fleet := start(t), fleetIn(1, zoneB)
	f.template()
	override := &fleet.LaunchTemplateConfigs[0].Overrides[0]
	override.AvailabilityZone, override.ImageId, override.Priority = new(zoneB), new(protocol.CloudImage), new(0.096)
	fleet.TargetCapacitySpecification.DefaultTargetCapacityType = "on-demand"
	fleet.TagSpecifications = tagged(types.ResourceTypeInstance,
		"karpenter.sh/nodepool", "default", "eks:eks-cluster-name", protocol.CloudCluster)
	f.Expect(f.CreateFleet(f.ctx, fleet)).To(HaveField("Instances", HaveExactElements(And(HaveField("InstanceType", ownType),
		HaveField("LaunchTemplateAndOverrides.Overrides.ImageId", override.ImageId),
		HaveField("LaunchTemplateAndOverrides.Overrides.SubnetId", override.SubnetId)))))
	f.Expect(f.DescribeInstances(f.ctx, &sdk.DescribeInstancesInput{MaxResults: new(int32(1000)), Filters: slices.Concat(
		filter("tag-key", "karpenter.sh/nodepool"), filter("tag:eks:eks-cluster-name", protocol.CloudCluster),
		filter("instance-state-name", "pending", "running", "shutting-down"),
	)})).To(HaveField("Reservations", HaveExactElements(HaveField("Instances", HaveExactElements(And(
		HaveField("SubnetId", override.SubnetId), HaveField("SpotInstanceRequestId", BeNil()),
		HaveField("SecurityGroups", HaveExactElements(HaveField("GroupId", new(protocol.CloudSecurityGroup))))))))))
}

func TestTheCloudControllerFindsANodesAddressAndZone(t *testing.T) {
	f := start(t)
	f.Expect(f.instance(b1)).To(And(HaveField("Placement.AvailabilityZone", new(zoneB)),
		HaveField("NetworkInterfaces", HaveExactElements(HaveField("Status", types.NetworkInterfaceStatusInUse)))))
	f.Expect(f.DescribeAvailabilityZones(f.ctx, nil)).To(HaveField("AvailabilityZones",
		ContainElement(And(HaveField("ZoneName", new(zoneB)), HaveField("ZoneId", new("use1-az2"))))))
	f.Expect(f.DescribeInstanceTopology(f.ctx, &sdk.DescribeInstanceTopologyInput{InstanceIds: []string{b1}})).
		To(HaveField("Instances", BeEmpty()))
}

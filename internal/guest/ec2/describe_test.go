//go:build linux

package ec2_test

import (
	"fmt"
	"math/rand/v2"
	"net/url"
	"testing"
	"time"

	sdk "github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"
	"github.com/aws/aws-sdk-go-v2/service/iam"
	"github.com/aws/aws-sdk-go-v2/service/ssm"
	"github.com/aws/aws-sdk-go-v2/service/sts"
	. "github.com/onsi/gomega"
	"github.com/samber/lo"

	"github.com/kubewedge/wedge/internal/guest/disk/backend"
	"github.com/kubewedge/wedge/internal/guest/ec2"
	"github.com/kubewedge/wedge/internal/protocol"
)

func filter(name string, values ...string) []types.Filter {
	return []types.Filter{{Name: &name, Values: values}}
}

func TestAnUnknownIDFailsTheWholeCallAndIsTheOnlyOneNamed(t *testing.T) {
	f := start(t)
	f.Expect(errOf(f.instances(a1, "i-0dead", a2))).To(And(
		beRefused("InvalidInstanceID.NotFound"), MatchError(ContainSubstring("i-0dead")), Not(MatchError(ContainSubstring(a1)))))
	f.Expect(f.DescribeInstances(f.ctx, &sdk.DescribeInstancesInput{Filters: filter("instance-id", a1, "i-0dead")})).
		To(HaveField("Reservations", HaveLen(1)), "a filter is no list of ids")
}

func TestFiltersAndPages(t *testing.T) {
	f := start(t)
	ids := lo.Times(12, func(i int) string { return f.available(fmt.Sprint("data.", i)) })
	for value, want := range map[string]int{"data.1": 1, "data.?": 10, "*1*": 3, "dataX1": 0, `data.\*`: 0} {
		request := &sdk.DescribeVolumesInput{Filters: filter("tag:kubernetes.io/created-for/pvc/name", value)}
		f.Expect(f.DescribeVolumes(f.ctx, request)).To(HaveField("Volumes", HaveLen(want)), value)
	}
	var seen []string
	for pages := sdk.NewDescribeVolumesPaginator(f.Client, &sdk.DescribeVolumesInput{MaxResults: new(int32(5))}); pages.HasMorePages(); {
		page, err := pages.NextPage(f.ctx)
		f.Expect(err).NotTo(HaveOccurred())
		f.Expect(len(page.Volumes)).To(BeNumerically("<=", 5))
		for _, v := range page.Volumes {
			seen = append(seen, *v.VolumeId)
			f.Expect(errOf(f.DeleteVolume(f.ctx, &sdk.DeleteVolumeInput{VolumeId: v.VolumeId}))).To(Succeed())
		}
		f.pass(time.Minute)
	}
	f.Expect(seen).To(Equal(ids))
	for code, request := range map[string]*sdk.DescribeInstancesInput{
		"InvalidParameterCombination": {InstanceIds: []string{a1}, MaxResults: new(int32(5))},
		"InvalidParameterValue":       {MaxResults: new(int32(4))},
		"InvalidPaginationToken":      {NextToken: new("5")},
	} {
		f.Expect(errOf(f.DescribeInstances(f.ctx, request))).To(beRefused(code))
	}
}

func TestWhatTheStandInLacksIsItsOwnFailure(t *testing.T) {
	f := start(t)
	f.Expect(errOf(f.RebootInstances(f.ctx, &sdk.RebootInstancesInput{InstanceIds: []string{a1}}))).NotTo(Succeed())
	f.Expect(errOf(f.DescribeVolumes(f.ctx, &sdk.DescribeVolumesInput{Filters: filter("size", "1")}))).NotTo(Succeed())
	f.Expect(errOf(ssm.NewFromConfig(f.config).GetParameter(f.ctx, &ssm.GetParameterInput{Name: new("x")}))).NotTo(Succeed())
	unable := func(what string) OmegaMatcher {
		return And(HaveField("Unable", true), HaveField("Error", ContainSubstring(what)))
	}
	f.Expect(f.journal()).To(HaveExactElements(unable("ec2:RebootInstances"), unable(`"size"`), unable("GetParameter")))
}

func TestTheAccountHasWhatKarpenterLooksFor(t *testing.T) {
	f, discovery := start(t), filter("tag:karpenter.sh/discovery", protocol.CloudCluster)
	f.Expect(f.DescribeSubnets(f.ctx, &sdk.DescribeSubnetsInput{Filters: discovery})).To(HaveField("Subnets", ContainElement(And(
		HaveField("SubnetId", new(protocol.CloudSubnet(zoneB))), HaveField("AvailabilityZoneId", new("use1-az2"))))))
	f.Expect(f.DescribeSecurityGroups(f.ctx, &sdk.DescribeSecurityGroupsInput{Filters: discovery})).
		To(HaveField("SecurityGroups", HaveExactElements(HaveField("GroupId", new(protocol.CloudSecurityGroup)))))
	f.Expect(f.DescribeImages(f.ctx, &sdk.DescribeImagesInput{Filters: filter("name", "wed*"), Owners: []string{"self"}})).
		To(HaveField("Images", HaveExactElements(HaveField("ImageId", new(protocol.CloudImage)))))
	f.Expect(f.DescribeInstanceTypes(f.ctx, &sdk.DescribeInstanceTypesInput{InstanceTypes: []types.InstanceType{"m5.xlarge"}})).
		To(HaveField("InstanceTypes", HaveExactElements(And(
			HaveField("VCpuInfo.DefaultVCpus", new(int32(4))), HaveField("MemoryInfo.SizeInMiB", new(int64(16384))),
			HaveField("NetworkInfo.NetworkCards", HaveExactElements(HaveField("MaximumNetworkInterfaces", new(int32(4)))))))))
	f.Expect(f.DescribeSpotPriceHistory(f.ctx, &sdk.DescribeSpotPriceHistoryInput{})).
		To(HaveField("SpotPriceHistory", HaveEach(HaveField("Timestamp", Not(BeNil())))))
	f.Expect(f.DescribeInstanceStatus(f.ctx, &sdk.DescribeInstanceStatusInput{Filters: filter("system-status.status", "ok")})).
		To(HaveField("InstanceStatuses", HaveLen(3)))
	f.Expect(iam.NewFromConfig(f.config).ListInstanceProfiles(f.ctx, &iam.ListInstanceProfilesInput{})).
		To(HaveField("InstanceProfiles", HaveExactElements(HaveField("InstanceProfileName", new(protocol.CloudInstanceProfile)))))
	f.Expect(errOf(iam.NewFromConfig(f.config).GetInstanceProfile(f.ctx, &iam.GetInstanceProfileInput{InstanceProfileName: new("x")}))).
		To(beRefused("NoSuchEntity"))
	f.Expect(sts.NewFromConfig(f.config).GetCallerIdentity(f.ctx, nil)).To(HaveField("Account", new(protocol.CloudAccount)))
}

func TestTheStepKnowsEveryAction(t *testing.T) {
	NewWithT(t).Expect(ec2.Actions()).To(ConsistOf(protocol.CloudCalls))
}

// Whatever is asked, in whatever order, EC2 and the backend agree on where each disk is, and no call is beyond the stand-in.
func TestRandomCallsKeepEC2AndTheBackendAgreed(t *testing.T) {
	for seed := range uint64(3) {
		f, random := start(t), rand.New(rand.NewPCG(seed, 0))
		ids := []string{f.available("a"), f.available("b"), f.available("c"), "vol-0", ""}
		pick := func(from ...string) []string { return []string{from[random.IntN(len(from))]} }
		for range 300 {
			_, _ = f.cloud.Answer("ec2", url.Values{
				"Action":   pick("AttachVolume", "AttachVolume", "DetachVolume", "ModifyVolume", "CreateSnapshot", "DescribeVolumes"),
				"VolumeId": pick(ids...), "InstanceId": pick(a1, a2, b1, "", "i-0"), "Device": pick("xvdb", "/dev/xvdaa", "", "?"),
				"Force": pick("true", "false"), "Size": pick("", "2", "-1", "x"), "MaxResults": pick("", "5", "1e9"),
			})
			f.pass(time.Duration(random.IntN(1500)) * time.Millisecond)
		}
		f.pass(time.Hour)
		disks, err := backend.List(f.dir)
		f.Expect(err).NotTo(HaveOccurred())
		for _, disk := range disks {
			nodes := lo.Map(f.volume(disk.ID).Attachments, func(a types.VolumeAttachment, _ int) string {
				return map[string]string{a1: "a-1", a2: "a-2"}[*a.InstanceId]
			})
			f.Expect(nodes).To(ConsistOf(disk.AttachedTo), "seed %d", seed)
		}
		f.Expect(f.journal()).To(HaveEach(HaveField("Unable", false)))
		f.Expect(f.effects()).To(ContainElement(HavePrefix("attach")))
	}
}

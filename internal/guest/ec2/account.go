package ec2

import (
	"runtime"
	"strings"
	"time"

	"github.com/samber/lo"

	"github.com/kubewedge/wedge/internal/protocol"
)

// This file has what the account holds from its start, and no call changes.

func ownTags() Tags { return Tags{"kubernetes.io/cluster/" + protocol.CloudCluster: "owned"} }

var (
	discoveryTags = lo.Assign(ownTags(), Tags{"karpenter.sh/discovery": protocol.CloudCluster})
	longAgo       = time.Date(2020, 1, 1, 0, 0, 0, 0, time.UTC)
)

var subnets = kind[Zone]{
	param: "SubnetId", set: "subnetSet", notFound: "InvalidSubnetID.NotFound", noun: "subnet ID",
	id:   func(z Zone) string { return protocol.CloudSubnet(z.Name) },
	tags: func(Zone) Tags { return discoveryTags },
	filters: map[string]func(Zone) []string{
		"subnet-id":         is(func(z Zone) string { return protocol.CloudSubnet(z.Name) }),
		"availability-zone": is(func(z Zone) string { return z.Name }),
		"vpc-id":            always[Zone](protocol.CloudVPC),
	},
}

func describeSubnets(r *request) (any, error) {
	return subnets.describeAs(r, r.cloud.options.Zones, func(z Zone) any {
		return struct {
			ID     string `xml:"subnetId"`
			VPC    string `xml:"vpcId"`
			Zone   string `xml:"availabilityZone"`
			ZoneID string `xml:"availabilityZoneId"`
			State  string `xml:"state"`
			Free   int    `xml:"availableIpAddressCount"`
			Public bool   `xml:"mapPublicIpOnLaunch"`
			Tags   Tags   `xml:"tagSet"`
		}{subnets.id(z), protocol.CloudVPC, z.Name, z.ID, available, 4091, false, discoveryTags}
	})
}

type securityGroup struct {
	ID   string `xml:"groupId"`
	Name string `xml:"groupName"`
	VPC  string `xml:"vpcId"`
	Tags Tags   `xml:"tagSet"`
}

var ownGroup = securityGroup{protocol.CloudSecurityGroup, protocol.CloudCluster, protocol.CloudVPC, discoveryTags}

func describeSecurityGroups(r *request) (any, error) {
	return kind[securityGroup]{
		param: "GroupId", set: "securityGroupInfo", notFound: "InvalidGroup.NotFound", noun: "security group",
		id:   func(g securityGroup) string { return g.ID },
		tags: func(g securityGroup) Tags { return g.Tags },
		filters: map[string]func(securityGroup) []string{
			"group-id": always[securityGroup](ownGroup.ID), "group-name": always[securityGroup](ownGroup.Name),
			"vpc-id": always[securityGroup](ownGroup.VPC),
		},
	}.describe(r, []securityGroup{ownGroup})
}

type image struct {
	ID           string    `xml:"imageId"`
	Name         string    `xml:"name"`
	Architecture string    `xml:"architecture"`
	State        string    `xml:"imageState"`
	Owner        string    `xml:"imageOwnerId"`
	Created      time.Time `xml:"creationDate"`
	RootDevice   string    `xml:"rootDeviceName"`
	Tags         Tags      `xml:"tagSet"`
}

// ownImages has one, for the processor that the nodes really have.
var ownImages = []image{{
	protocol.CloudImage, protocol.CloudCluster, lo.Ternary(runtime.GOARCH == "arm64", "arm64", "x86_64"),
	available, protocol.CloudAccount, longAgo, rootDevice, discoveryTags,
}}

var images = kind[image]{
	param: "ImageId", set: "imagesSet", notFound: "InvalidAMIID.NotFound", noun: "image id",
	id:   func(i image) string { return i.ID },
	tags: func(i image) Tags { return i.Tags },
	filters: map[string]func(image) []string{
		"image-id": is(func(i image) string { return i.ID }), "name": is(func(i image) string { return i.Name }),
		"architecture": is(func(i image) string { return i.Architecture }), "state": always[image](available),
	},
}

func describeImages(r *request) (any, error) {
	if owners := r.list("Owner"); len(owners) > 0 && !lo.Some(owners, []string{"self", protocol.CloudAccount}) {
		return images.describe(r, nil)
	}
	return images.describe(r, ownImages)
}

const iamARN = "arn:aws:iam::" + protocol.CloudAccount

func getCallerIdentity(*request) (any, error) {
	return struct{ Account, Arn string }{protocol.CloudAccount, iamARN + ":user/" + protocol.CloudCluster}, nil
}

type profile struct {
	InstanceProfileName, Arn, Path string
	CreateDate                     time.Time
	Role                           string `xml:"Roles>member>RoleName"`
}

var ownProfile = profile{
	protocol.CloudInstanceProfile, iamARN + ":instance-profile/" + protocol.CloudInstanceProfile, "/", longAgo,
	protocol.CloudInstanceProfile,
}

func getInstanceProfile(r *request) (any, error) {
	if name := r.required("InstanceProfileName"); name != ownProfile.InstanceProfileName {
		return nil, refuse("NoSuchEntity", "Instance Profile %s cannot be found.", name)
	}
	return struct{ InstanceProfile profile }{ownProfile}, nil
}

func listInstanceProfiles(r *request) (any, error) {
	var reply struct {
		Profiles    []profile `xml:"InstanceProfiles>member"`
		IsTruncated bool
	}
	if strings.HasPrefix(ownProfile.Path, r.text("PathPrefix")) {
		reply.Profiles = []profile{ownProfile}
	}
	return reply, nil
}

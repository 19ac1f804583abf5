package ec2

import (
	"strings"
	"time"

	"github.com/samber/lo"

	"github.com/kubewedge/wedge/internal/protocol"
)

var instances = kind[*Instance]{
	param: "InstanceId", set: "reservationSet",
	notFound: "InvalidInstanceID.NotFound", noun: "instance ID", idsOrPages: true,
	id:   func(i *Instance) string { return i.ID },
	tags: func(i *Instance) Tags { return i.Tags },
	filters: map[string]func(*Instance) []string{
		"instance-id":         is(func(i *Instance) string { return i.ID }),
		"instance-state-name": is(func(i *Instance) string { return i.State }),
		"instance-type":       is(func(i *Instance) string { return i.Type }),
		"availability-zone":   is(func(i *Instance) string { return i.Zone }),
		"private-ip-address":  is(func(i *Instance) string { return i.Address }),
		"private-dns-name":    is((*Instance).dnsName),
		"subnet-id":           is(func(i *Instance) string { return protocol.CloudSubnet(i.Zone) }),
		"vpc-id":              always[*Instance](protocol.CloudVPC),
	},
}

var stateCodes = map[string]int{
	protocol.InstancePending: 0, protocol.InstanceRunning: 16, protocol.InstanceShuttingDown: 32,
	protocol.InstanceTerminated: 48, protocol.InstanceStopping: 64, protocol.InstanceStopped: 80,
}

type instanceState struct {
	Code int    `xml:"code"`
	Name string `xml:"name"`
}

func (i *Instance) state() instanceState { return instanceState{stateCodes[i.State], i.State} }

func (i *Instance) dnsName() string {
	if i.Address == "" {
		return ""
	}
	return "ip-" + strings.ReplaceAll(i.Address, ".", "-") + ".ec2.internal"
}

type reservation struct {
	Owner     string         `xml:"ownerId"`
	Instances []instanceView `xml:"instancesSet>item"`
}

type instanceView struct {
	ID         string        `xml:"instanceId"`
	State      instanceState `xml:"instanceState"`
	Type       string        `xml:"instanceType"`
	Image      string        `xml:"imageId"`
	Launched   time.Time     `xml:"launchTime"`
	Zone       string        `xml:"placement>availabilityZone"`
	ZoneID     string        `xml:"placement>availabilityZoneId"`
	Lifecycle  string        `xml:"instanceLifecycle,omitempty"`
	Spot       string        `xml:"spotInstanceRequestId,omitempty"`
	RootDevice string        `xml:"rootDeviceName"`
	Tags       Tags          `xml:"tagSet"`
	// A terminated instance has none of the rest.
	VPC        string             `xml:"vpcId,omitempty"`
	Subnet     string             `xml:"subnetId,omitempty"`
	Address    string             `xml:"privateIpAddress,omitempty"`
	DNSName    string             `xml:"privateDnsName"`
	Groups     []securityGroup    `xml:"groupSet>item"`
	Interfaces []networkInterface `xml:"networkInterfaceSet>item"`
	Mappings   []mapping          `xml:"blockDeviceMapping>item"`
}

type networkInterface struct {
	ID      string `xml:"networkInterfaceId"`
	Status  string `xml:"status"`
	Index   int    `xml:"attachment>deviceIndex"`
	Address string `xml:"privateIpAddressesSet>item>privateIpAddress"`
}

type mapping struct {
	Device string    `xml:"deviceName"`
	Volume string    `xml:"ebs>volumeId"`
	Status string    `xml:"ebs>status"`
	Time   time.Time `xml:"ebs>attachTime"`
}

func (r *request) view(i *Instance) instanceView {
	view := instanceView{
		ID: i.ID, State: i.state(), Type: i.Type, Image: protocol.CloudImage, Launched: i.Launched,
		Zone: i.Zone, ZoneID: zones.get(r.cloud.options.Zones, i.Zone).ID, RootDevice: rootDevice, Tags: i.Tags,
	}
	if i.Spot {
		view.Lifecycle, view.Spot = "spot", "sir"+strings.TrimPrefix(i.ID, "i")
	}
	if i.State == protocol.InstanceTerminated {
		return view
	}
	view.VPC, view.Subnet, view.Groups = protocol.CloudVPC, protocol.CloudSubnet(i.Zone), []securityGroup{ownGroup}
	if view.Address, view.DNSName = i.Address, i.dnsName(); i.Address != "" {
		view.Interfaces = []networkInterface{{"eni" + strings.TrimPrefix(i.ID, "i"), inUse, 0, i.Address}}
	}
	for _, a := range r.attachmentsOf(i.ID) {
		// An instance's mappings have no state busy.
		status := lo.Ternary(a.State == busy, detaching, a.State)
		view.Mappings = append(view.Mappings, mapping{a.Device, a.Volume, status, a.Time})
	}
	return view
}

func describeInstances(r *request) (any, error) {
	return instances.describeAs(r, r.Instances, func(i *Instance) any {
		return reservation{protocol.CloudAccount, []instanceView{r.view(i)}}
	})
}

// describeInstanceStatus has no failed checks and no scheduled events.
func describeInstanceStatus(r *request) (any, error) {
	checks := func(i *Instance) string {
		return lo.Ternary(i.State == protocol.InstanceRunning, "ok", "not-applicable")
	}
	listed := func(i *Instance) bool { return i.State == protocol.InstanceRunning || r.flag("IncludeAllInstances") }
	statuses := instances
	statuses.set = "instanceStatusSet"
	statuses.filters = lo.Assign(instances.filters, map[string]func(*Instance) []string{
		"instance-status.status": is(checks), "system-status.status": is(checks), "event.code": always[*Instance](),
	})
	return statuses.describeAs(r, r.Instances, func(i *Instance) any {
		if !listed(i) {
			return nil
		}
		return struct {
			ID       string        `xml:"instanceId"`
			Zone     string        `xml:"availabilityZone"`
			State    instanceState `xml:"instanceState"`
			Instance string        `xml:"instanceStatus>status"`
			System   string        `xml:"systemStatus>status"`
		}{i.ID, i.Zone, i.state(), checks(i), checks(i)}
	})
}

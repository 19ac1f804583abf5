package ec2

import (
	"cmp"
	"slices"
	"strconv"

	"github.com/samber/lo"

	"github.com/kubewedge/wedge/internal/protocol"
)

// mostInstances is the account's quota. Each is a real node, so a runaway autoscaler must meet a limit.
const mostInstances = 32

var errQuota = Error{"VcpuLimitExceeded", "The account has as many instances as its quota allows."}

// A pool is one way to launch an instance.
type pool struct {
	Template string `xml:"launchTemplateSpecification>launchTemplateName"`
	Type     string `xml:"overrides>instanceType"`
	Zone     string `xml:"overrides>availabilityZone"`
	Subnet   string `xml:"overrides>subnetId"`
	Image    string `xml:"overrides>imageId"`

	tags            Tags
	priority, price float64
}

// pool checks what a part of the request makes of a template, in the zone that one of the places names.
func (r *request) pool(t *Template, overrides params, places ...params) (p pool, err error) {
	for _, place := range append(places, overrides) {
		zone, err := r.cloud.zoneOf(place)
		if err != nil {
			return p, err
		}
		p.Zone = cmp.Or(p.Zone, zone.Name)
	}
	p.Zone, p.Template = cmp.Or(p.Zone, r.cloud.options.Zones[0].Name), t.Name
	p.Subnet, p.tags = protocol.CloudSubnet(p.Zone), lo.Assign(t.InstanceTags, r.tagsFor("instance"))
	p.Type, p.Image = cmp.Or(overrides.text("InstanceType"), t.Type), cmp.Or(overrides.text("ImageId"), t.Image)
	p.priority, _ = strconv.ParseFloat(overrides.text("Priority"), 64) // Most have none.
	if _, err := images.known(r, ownImages, []string{p.Image}); err != nil {
		return p, err
	}
	found, err := instanceTypes.known(r, allTypes, []string{p.Type})
	if err != nil {
		return p, err
	}
	if p.price = found[0].price; found[0].Architecture != ownImages[0].Architecture {
		return p, refuse(invalidValue, "The architecture of %s is not that of %s.", p.Type, p.Image)
	}
	return p, nil
}

func (r *request) room() int {
	return mostInstances - lo.CountBy(r.Instances, func(i *Instance) bool { return i.State != protocol.InstanceTerminated })
}

func (r *request) launch(in pool, count int, spot bool) []*Instance {
	return lo.Times(max(0, min(count, r.room())), func(int) *Instance {
		i := &Instance{Launched: r.cloud.now(), Spot: spot, Next: r.after(launchTime)}
		i.ID, i.State, i.Zone, i.Type, i.Tags = r.NewID("i"), protocol.InstancePending, in.Zone, in.Type, lo.Assign(in.tags)
		r.Instances = append(r.Instances, i)
		return i
	})
}

func runInstances(r *request) (_ any, err error) {
	template := &Template{}
	if named := r.in("LaunchTemplate"); named.text("LaunchTemplateId")+named.text("LaunchTemplateName") != "" {
		if template, err = r.template(named); err != nil {
			return nil, err
		}
	}
	least, most := r.number("MinCount"), r.number("MaxCount")
	if least < 1 || most < least {
		return nil, refuse(invalidValue, "MinCount must be at least 1, and at most MaxCount.")
	}
	in, err := r.pool(template, r.params, append(r.each("NetworkInterface"), r.in("Placement"))...)
	if err := cmp.Or(err, r.mayProceed()); err != nil {
		return nil, err
	}
	if least > r.room() {
		return nil, errQuota
	}
	launched := r.launch(in, most, r.text("InstanceMarketOptions.MarketType") == "spot")
	return reservation{protocol.CloudAccount, lo.Map(launched, func(i *Instance, _ int) instanceView { return r.view(i) })}, nil
}

// poolCodes are the errors that a fleet reports for each of its pools, inside a successful reply.
var poolCodes = []string{
	"InsufficientInstanceCapacity", "UnfulfillableCapacity", "InsufficientFreeAddressesInSubnet", "Unsupported",
	"MaxSpotInstanceCountExceeded", "ReservationCapacityExceeded", "SpotMaxPriceTooLow", errQuota.Code,
}

func (r *request) inReply(fault protocol.DiskFault) bool {
	return r.name == "CreateFleet" && slices.Contains(poolCodes, fault.Code)
}

type fleetPart struct {
	Pool      pool     `xml:"launchTemplateAndOverrides"`
	Lifecycle string   `xml:"lifecycle"`
	Code      string   `xml:"errorCode,omitempty"`
	Message   string   `xml:"errorMessage,omitempty"`
	Type      string   `xml:"instanceType,omitempty"`
	Instances []string `xml:"instanceIds>item"`
}

// createFleet launches in the first pool that has capacity, by priority and then by price.
func createFleet(r *request) (any, error) {
	if kind := cmp.Or(r.text("Type"), "maintain"); kind != "instant" {
		return nil, errLacks("fleets of the type %s", kind)
	}
	target := r.in("TargetCapacitySpecification")
	target.required("TotalTargetCapacity")
	wanted, lifecycle := target.number("TotalTargetCapacity"), target.required("DefaultTargetCapacityType")
	pools, err := r.pools()
	if err := cmp.Or(err, r.mayProceed()); err != nil {
		return nil, err
	}
	reply := struct {
		ID       string      `xml:"fleetId"`
		Errors   []fleetPart `xml:"errorSet>item"`
		Launched []fleetPart `xml:"fleetInstanceSet>item"`
	}{ID: r.NewID("fleet")}
	for _, in := range pools {
		if wanted == 0 {
			break
		}
		lack, part := errQuota, fleetPart{Pool: in, Lifecycle: lifecycle}
		if fault, caught := lo.Find(r.faults, func(f protocol.DiskFault) bool {
			return r.inReply(f) && cmp.Or(f.Cloud.Zone, in.Zone) == in.Zone
		}); caught {
			lack = errorOf(fault)
		} else if launched := r.launch(in, wanted, lifecycle == "spot"); len(launched) > 0 {
			part.Type, part.Instances = in.Type, lo.Map(launched, func(i *Instance, _ int) string { return i.ID })
			reply.Launched, wanted = append(reply.Launched, part), wanted-len(launched)
		}
		if wanted > 0 {
			reply.Errors = append(reply.Errors, fleetPart{Pool: in, Lifecycle: lifecycle, Code: lack.Code, Message: lack.Message})
		}
	}
	return reply, nil
}

func (r *request) pools() (all []pool, err error) {
	configs := r.each("LaunchTemplateConfigs")
	if len(configs) == 0 {
		r.required("LaunchTemplateConfigs")
	}
	for _, config := range configs {
		template, err := r.template(config.in("LaunchTemplateSpecification"))
		if err != nil {
			return nil, err
		}
		overrides := config.each("Overrides")
		if len(overrides) == 0 {
			overrides = []params{config}
		}
		for _, override := range overrides {
			p, err := r.pool(template, override)
			if err != nil {
				return nil, err
			}
			all = append(all, p)
		}
	}
	slices.SortStableFunc(all, func(a, b pool) int {
		return cmp.Or(cmp.Compare(a.priority, b.priority), cmp.Compare(a.price, b.price), cmp.Compare(a.Zone, b.Zone))
	})
	return all, nil
}

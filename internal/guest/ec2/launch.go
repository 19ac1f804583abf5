package ec2

import (
	"cmp"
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
	exists := func(i *Instance) bool { return i.State != protocol.InstanceTerminated }
	return mostInstances - lo.CountBy(r.Instances, exists)
}

func (r *request) launch(in pool, count int, spot bool) []*Instance {
	return lo.Times(max(0, min(count, r.room())), func(int) *Instance {
		i := &Instance{Launched: r.cloud.now(), Spot: spot}
		i.Instance = protocol.Instance{
			ID: r.newID("i"), State: protocol.InstancePending, Zone: in.Zone, Type: in.Type, Tags: lo.Assign(in.tags),
		}
		i.Next, r.Instances = r.afterOn(i, launchTime), append(r.Instances, i)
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
	views := lo.Map(launched, func(i *Instance, _ int) instanceView { return r.view(i) })
	return reservation{protocol.CloudAccount, views}, nil
}

package ec2

import (
	"cmp"
	"fmt"

	"github.com/samber/lo"

	"github.com/kubewedge/wedge/internal/protocol"
)

// A Zone is an availability zone, or a zone of another type.
type Zone struct {
	Name string `xml:"zoneName"`
	ID   string `xml:"zoneId"`
	Type string `xml:"zoneType"`
	// Empty zones offer no instance types.
	Empty bool `xml:"-"`
}

func ownZones() []Zone {
	return lo.Map(protocol.CloudZones, func(name string, i int) Zone {
		return Zone{Name: name, ID: fmt.Sprint("use1-az", i+1), Type: "availability-zone"}
	})
}

// zoneSet is the one list that has no pages.
const zoneSet = "availabilityZoneInfo"

var zones = kind[Zone]{
	param: "ZoneName", set: zoneSet, notFound: invalidValue, noun: "zone",
	id: func(z Zone) string { return z.Name },
	filters: map[string]func(Zone) []string{
		"zone-name": is(func(z Zone) string { return z.Name }), "zone-id": is(func(z Zone) string { return z.ID }),
		"zone-type": is(func(z Zone) string { return z.Type }), "state": always[Zone](available),
		"region-name": always[Zone](protocol.CloudRegion), "opt-in-status": always[Zone]("opt-in-not-required"),
	},
}

func describeZones(r *request) (any, error) {
	ids := r.list("ZoneId")
	named := lo.Filter(r.cloud.options.Zones, func(z Zone, _ int) bool {
		return len(ids) == 0 || lo.Contains(ids, z.ID)
	})
	return zones.describeAs(r, named, func(z Zone) any {
		return struct {
			Zone
			State  string `xml:"zoneState"`
			Region string `xml:"regionName"`
		}{z, available, protocol.CloudRegion}
	})
}

// zoneOf gives the zone that a part of a request names, itself or by its subnet, or else the zero one.
func (c *Cloud) zoneOf(p params) (Zone, error) {
	name, id, subnet := p.text("AvailabilityZone"), p.text("AvailabilityZoneId"), p.text("SubnetId")
	zone, found := lo.Find(c.options.Zones, func(z Zone) bool {
		if subnet != "" {
			return protocol.CloudSubnet(z.Name) == subnet
		}
		return z.Name == name || z.ID == id
	})
	switch {
	case name != "" && id != "":
		return Zone{}, refuse(invalidCombination, "Give either AvailabilityZone or AvailabilityZoneId.")
	case !found && subnet != "":
		return Zone{}, refuse(subnets.notFound, "The subnet ID '%s' does not exist", subnet)
	case !found && name+id != "":
		return Zone{}, refuse("InvalidZone.NotFound", "The zone '%s' does not exist.", name+id)
	case cmp.Or(name, zone.Name) != zone.Name:
		return Zone{}, refuse(invalidValue, "The subnet '%s' is not in the zone %s.", subnet, name)
	}
	return zone, nil
}

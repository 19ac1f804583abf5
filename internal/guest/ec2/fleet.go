package ec2

import (
	"cmp"
	"slices"

	"github.com/samber/lo"

	"github.com/kubewedge/wedge/internal/protocol"
)

// poolCodes are the errors that a fleet reports for each of its pools, inside a successful reply.
var poolCodes = []string{
	"InsufficientInstanceCapacity", "UnfulfillableCapacity", "InsufficientFreeAddressesInSubnet", "Unsupported",
	"MaxSpotInstanceCountExceeded", "ReservationCapacityExceeded", "SpotMaxPriceTooLow", errQuota.Code,
}

func (r *request) inReply(fault protocol.DiskFault) bool {
	return r.name == "CreateFleet" && !fault.AfterEffect && slices.Contains(poolCodes, fault.Code)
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
	}{ID: r.newID("fleet")}
	for _, in := range pools {
		if wanted == 0 {
			break
		}
		lack, part := errQuota, fleetPart{Pool: in, Lifecycle: lifecycle}
		if fault, caught := r.feel(func(f protocol.DiskFault) bool {
			return r.inReply(f) && cmp.Or(f.Cloud.Zone, in.Zone) == in.Zone
		}); caught {
			lack = errorOf(fault)
		} else if launched := r.launch(in, wanted, lifecycle == "spot"); len(launched) > 0 {
			part.Type, part.Instances = in.Type, lo.Map(launched, func(i *Instance, _ int) string { return i.ID })
			reply.Launched, wanted = append(reply.Launched, part), wanted-len(launched)
		}
		if wanted > 0 {
			failed := fleetPart{Pool: in, Lifecycle: lifecycle, Code: lack.Code, Message: lack.Message}
			reply.Errors = append(reply.Errors, failed)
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

package ec2

import (
	"cmp"
	"slices"
	"strings"

	"github.com/samber/lo"

	"github.com/kubewedge/wedge/internal/protocol"
)

// tagClaim is where the EBS driver notes whose volume it makes.
const tagClaim = "kubernetes.io/created-for/pvc/name"

// amongFaults carries a call out between the faults that come before its effect and those that come after.
func (r *request) amongFaults(call *protocol.DiskCall) (reply string, err error) {
	if err := r.cloud.Edit(func(s *State) error { r.describeCall(s, call); return nil }); err != nil {
		return "", err
	}
	if r.faults, err = r.cloud.backend.Meet(call); err != nil {
		return "", err
	}
	if err := failure(lo.Reject(r.faults, func(f protocol.DiskFault, _ int) bool { return r.inReply(f) })); err != nil {
		return "", err
	}
	if reply, err = r.carryOut(); err != nil {
		return "", err
	}
	call.Disk, call.Cloud.Done = cmp.Or(call.Disk, r.made), true
	later, err := r.cloud.backend.Meet(call)
	if err == nil {
		err = failure(later)
		call.TookEffect = err != nil
	}
	return reply, err
}

func failure(faults []protocol.DiskFault) error {
	for _, fault := range faults {
		if fault.Code != "" {
			return errorOf(fault)
		}
	}
	return nil
}

func errorOf(fault protocol.DiskFault) Error {
	return Error{fault.Code, cmp.Or(fault.Error, "an injected fault")}
}

// describeCall finds what the call concerns, for the faults to pick it by and for the journal.
func (r *request) describeCall(s *State, call *protocol.DiskCall) {
	var ids []string
	for _, name := range []string{"VolumeId", "SourceVolumeId", "SnapshotId", "InstanceId", "ResourceId"} {
		ids = lo.Compact(append(append(ids, r.text(name)), r.list(name)...))
	}
	lists := func(prefix string) bool { return len(ids) == 0 && strings.HasPrefix(r.name, prefix) }
	var of protocol.CloudCall
	for _, v := range s.Volumes {
		if slices.Contains(ids, v.ID) || lists("DescribeVolume") {
			of.Disks, of.Claims = append(of.Disks, v.ID), append(of.Claims, v.Tags[tagClaim])
			of.Zones = append(of.Zones, v.Zone)
			// A detach need not name its instance.
			if r.text("InstanceId") == "" {
				for _, a := range v.Attachments {
					of.Nodes = append(of.Nodes, lo.FromPtr(instances.get(s.Instances, a.Instance)).Node)
				}
			}
		}
	}
	for _, snapshot := range s.Snapshots {
		if r.name != "CreateVolume" && slices.Contains(ids, snapshot.ID) || lists("DescribeSnapshots") {
			of.Disks, of.Claims = append(of.Disks, snapshot.Volume), append(of.Claims, snapshot.Claim)
		}
	}
	for _, i := range s.Instances {
		if slices.Contains(ids, i.ID) || lists("DescribeInstances") || lists("DescribeInstanceStatus") {
			of.Nodes, of.Zones = append(of.Nodes, i.Node), append(of.Zones, i.Zone)
		}
	}
	of.Claims, of.Zones = append(of.Claims, r.tagsFor("volume")[tagClaim]), append(of.Zones, r.zonesNamed()...)
	call.Disk, call.Claim, call.Node, call.Zone = tidy(&of.Disks), tidy(&of.Claims), tidy(&of.Nodes), tidy(&of.Zones)
	call.Cloud = &of
}

// tidy leaves each name once, and returns the only one if there is just one.
func tidy(names *[]string) string {
	if *names = lo.Uniq(lo.Compact(*names)); len(*names) == 1 {
		return (*names)[0]
	}
	return ""
}

// zonesNamed are those in which the call would make something.
func (r *request) zonesNamed() []string {
	places := append(r.each("NetworkInterface"), r.params, r.in("Placement"))
	for _, config := range r.each("LaunchTemplateConfigs") {
		places = append(places, config.each("Overrides")...)
	}
	return lo.Map(places, func(place params, _ int) string {
		zone, _ := r.cloud.zoneOf(place) // The action refuses a wrong one.
		return zone.Name
	})
}

// forgets reports whether a fault hides the volume or the instance from this call.
func (r *request) forgets(resource any) bool {
	return slices.ContainsFunc(r.faults, func(f protocol.DiskFault) bool {
		switch it := resource.(type) {
		case *Volume:
			return f.Cloud.Forget && (f.Disk == it.ID || f.Claim != "" && f.Claim == it.Tags[tagClaim])
		case *Instance:
			// Of two machines with one name, the fault is for the old one.
			first, _ := lo.Find(r.Instances, func(other *Instance) bool { return other.Node == f.Node })
			return f.Cloud.Forget && f.Node != "" && first == it
		}
		return false
	})
}

package ec2

import (
	"slices"
	"strings"

	"github.com/samber/lo"

	"github.com/kubewedge/wedge/internal/protocol"
)

// tagClaim is where the EBS driver notes whose volume it makes.
const tagClaim = "kubernetes.io/created-for/pvc/name"

// describeCall finds what the call concerns, for the faults to pick it by and for the journal.
func (r *request) describeCall(s *State, call *protocol.DiskCall) {
	var ids []string
	for _, name := range []string{"VolumeId", "SourceVolumeId", "SnapshotId", "InstanceId", "ResourceId"} {
		ids = lo.Compact(append(append(ids, r.text(name)), r.list(name)...))
	}
	lists := func(prefix string) bool { return len(ids) == 0 && strings.HasPrefix(r.name, prefix) }
	// A volume that has gone is still the concern of a call that names it, which a stale read may answer.
	of := protocol.CloudCall{DryRun: r.flag("DryRun")}
	of.Disks = lo.Filter(ids, func(id string, _ int) bool { return strings.HasPrefix(id, "vol-") })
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

package ec2

import (
	"cmp"

	"github.com/samber/lo"

	"github.com/kubewedge/wedge/internal/protocol"
)

var volumes = kind[*Volume]{
	param: "VolumeId", set: "volumeSet", notFound: "InvalidVolume.NotFound", noun: "volume", idsOrPages: true,
	id:   func(v *Volume) string { return v.ID },
	tags: func(v *Volume) Tags { return v.Tags },
	filters: map[string]func(*Volume) []string{
		"volume-id":         is(func(v *Volume) string { return v.ID }),
		"status":            is(func(v *Volume) string { return v.State }),
		"availability-zone": is(func(v *Volume) string { return v.Zone }),
		"volume-type":       is(func(v *Volume) string { return v.Type }),
		"snapshot-id":       is(func(v *Volume) string { return v.Snapshot }),
		"attachment.instance-id": func(v *Volume) []string {
			return lo.Map(v.Attachments, func(a *Attachment, _ int) string { return a.Instance })
		},
		"attachment.status": func(v *Volume) []string {
			return lo.Map(v.Attachments, func(a *Attachment, _ int) string { return a.State })
		},
	},
}

func describeVolumes(r *request) (any, error) { return volumes.describe(r, r.Volumes) }

func describeVolumeStatus(r *request) (any, error) {
	type detail struct {
		Name   string `xml:"name"`
		Status string `xml:"status"`
	}
	type status struct {
		ID      string   `xml:"volumeId"`
		Zone    string   `xml:"availabilityZone"`
		Status  string   `xml:"volumeStatus>status"`
		Details []detail `xml:"volumeStatus>details>item"`
	}
	statuses := volumes
	statuses.set = "volumeStatusSet"
	return statuses.describeAs(r, r.Volumes, func(v *Volume) any {
		return status{v.ID, v.Zone, "ok", []detail{{"io-enabled", "passed"}, {"initialization-state", completed}}}
	})
}

func createVolume(r *request) (any, error) {
	zone, err := r.cloud.zoneOf(r.params)
	if err != nil {
		return nil, err
	}
	if zone.Name == "" {
		r.required("AvailabilityZone")
	}
	v := &Volume{Zone: zone.Name, ZoneID: zone.ID, Encrypted: r.flag("Encrypted"), Key: r.text("KmsKeyId")}
	if r.text("SnapshotId") == "" {
		r.required("Size")
		return v, r.addVolume(v, 0)
	}
	from, err := snapshots.find(r, r.Snapshots, "SnapshotId")
	if err != nil {
		return nil, err
	}
	if v.Snapshot = from.ID; from.State != completed {
		return nil, refuse(incorrectState, "Snapshot is in invalid state - %s", from.State)
	}
	return v, r.addVolume(v, from.Size)
}

func copyVolume(r *request) (any, error) {
	from, err := volumes.find(r, r.Volumes, "SourceVolumeId")
	if err != nil {
		return nil, err
	}
	if err := from.checkUsable(); err != nil {
		return nil, err
	}
	v := &Volume{Zone: from.Zone, ZoneID: from.ZoneID, Encrypted: from.Encrypted, Key: from.Key, Source: from.ID}
	return struct {
		Volume *Volume `xml:"volumeSet>item"`
	}{v}, r.addVolume(v, from.Size)
}

func (r *request) addVolume(v *Volume, sourceSize int) (err error) {
	v.MultiAttach, v.Tags = r.flag("MultiAttachEnabled"), r.tagsFor("volume")
	if v.Shape, err = r.shape(Shape{Size: sourceSize, Type: "gp2"}, v.MultiAttach); err != nil {
		return err
	}
	if err := r.mayProceed(); err != nil {
		return err
	}
	v.ID, v.State, v.Created, v.Next = r.newID("vol"), creating, r.cloud.now(), r.after(volumeTime)
	line := v.line(protocol.DiskCreate)
	line.Bytes = v.bytes()
	if err := r.cloud.backend.Make(line, cmp.Or(v.Snapshot, v.Source), v.MultiAttach); err != nil {
		return err
	}
	r.Volumes, r.made = append(r.Volumes, v), v.ID
	return nil
}

// deleteVolume destroys the disk at once, or a volume that is being deleted would pass for a leak.
func deleteVolume(r *request) (any, error) {
	v, err := volumes.find(r, r.Volumes, "VolumeId")
	if err != nil {
		return nil, err
	}
	if err := v.checkDelete(); err != nil {
		return nil, err
	}
	v.State, v.Next = deleting, r.after(volumeTime)
	return done{true}, r.cloud.backend.Apply(v.line(protocol.DiskDelete))
}

func (v *Volume) checkDelete() error {
	if len(v.Attachments) > 0 {
		return refuse("VolumeInUse", "Volume %s is currently attached to %s", v.ID, v.Attachments[0].Instance)
	}
	return v.checkUsable()
}

func (c *Cloud) advanceVolume(v *Volume) {
	if v.State == deleting {
		c.state.Volumes = without(c.state.Volumes, v)
	} else {
		v.State = available
	}
}

func (v *Volume) checkUsable() error {
	if v.State == creating || v.State == deleting {
		return refuse(incorrectState, "Volume '%s' is in the '%s' state.", v.ID, v.State)
	}
	return nil
}

// line is the journal's for a change to the volume's disk.
func (v *Volume) line(call string) protocol.DiskCall {
	return protocol.DiskCall{Call: call, Disk: v.ID, Zone: v.Zone, Claim: v.Tags[tagClaim]}
}

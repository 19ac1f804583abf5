package ec2

import (
	"cmp"

	"github.com/kubewedge/wedge/internal/protocol"
)

var snapshots = kind[*Snapshot]{
	param: "SnapshotId", set: "snapshotSet", notFound: "InvalidSnapshot.NotFound", noun: "snapshot", idsOrPages: true,
	id:   func(s *Snapshot) string { return s.ID },
	tags: func(s *Snapshot) Tags { return s.Tags },
	filters: map[string]func(*Snapshot) []string{
		"snapshot-id": is(func(s *Snapshot) string { return s.ID }),
		"volume-id":   is(func(s *Snapshot) string { return s.Volume }),
		"status":      is(func(s *Snapshot) string { return s.State }),
	},
}

func describeSnapshots(r *request) (any, error) { return snapshots.describe(r, r.Snapshots) }

func createSnapshot(r *request) (any, error) {
	tags := r.tagsFor("snapshot")
	v, err := volumes.find(r, r.Volumes, "VolumeId")
	if err != nil {
		return nil, err
	}
	if err := cmp.Or(v.checkUsable(), r.mayProceed()); err != nil {
		return nil, err
	}
	s := &Snapshot{
		ID: r.newID("snap"), Volume: v.ID, Size: v.Size, State: pending, Started: r.cloud.now(), Tags: tags,
		Description: r.text("Description"), Owner: protocol.CloudAccount, Claim: v.Tags[tagClaim],
		Next: r.after(snapshotTime),
	}
	if err := r.cloud.backend.Apply(s.line(protocol.DiskSnapshot)); err != nil {
		return nil, err
	}
	r.Snapshots = append(r.Snapshots, s)
	return s, nil
}

func deleteSnapshot(r *request) (any, error) {
	s, err := snapshots.find(r, r.Snapshots, "SnapshotId")
	if err != nil {
		return nil, err
	}
	r.Snapshots = without(r.Snapshots, s)
	return done{true}, r.cloud.backend.Apply(s.line(protocol.DiskDeleteSnapshot))
}

func (s *Snapshot) line(call string) protocol.DiskCall {
	return protocol.DiskCall{Call: call, Disk: s.Volume, Snapshot: s.ID, Claim: s.Claim}
}

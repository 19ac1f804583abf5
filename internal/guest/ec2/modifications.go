package ec2

import (
	"cmp"
	"slices"
	"time"

	"github.com/samber/lo"

	"github.com/kubewedge/wedge/internal/protocol"
)

const (
	modifying  = "modifying"
	optimizing = "optimizing"

	modifyTime   = 2 * time.Second
	optimizeTime = time.Minute
	// A volume can be modified so many times in a day.
	modificationsPerDay = 4
)

// A modification is a volume's latest.
type modification struct {
	State            string
	Original, Target Shape
	// Starts has that of each so far.
	Starts []time.Time
	Next   *transition
}

func modifyVolume(r *request) (any, error) {
	v, err := volumes.find(r, r.Volumes, "VolumeId")
	if err != nil {
		return nil, err
	}
	target, err := r.shape(v.Shape, v.MultiAttach)
	if err := cmp.Or(err, v.checkUsable(), r.mayProceed()); err != nil {
		return nil, err
	}
	last, now := lo.FromPtr(v.Modification), r.cloud.now()
	today := slices.DeleteFunc(slices.Clone(last.Starts), func(t time.Time) bool { return now.Sub(t) > 24*time.Hour })
	switch {
	case last.Next != nil:
		return nil, refuse("IncorrectModificationState", "Volume %s is still %s.", v.ID, last.State)
	case len(today) >= modificationsPerDay:
		return nil, refuse("VolumeModificationRateExceeded", "Volume %s has been modified too often in 24 hours.", v.ID)
	}
	v.Modification = &modification{modifying, v.Shape, target, append(today, now), r.after(modifyTime)}
	return struct {
		Modification any `xml:"volumeModification"`
	}{modificationOf(v)}, nil
}

// advanceModification gives the volume its new size as it begins to optimize.
func (c *Cloud) advanceModification(v *Volume) error {
	m := v.Modification
	if m.State == optimizing {
		m.State = completed
		return nil
	}
	v.Shape, m.State, m.Next = m.Target, optimizing, c.after(optimizeTime)
	if v.Size == m.Original.Size || v.State == deleting {
		return nil
	}
	line := v.line(protocol.DiskExpand)
	line.Bytes = v.bytes()
	return c.backend.Apply(line)
}

func describeModifications(r *request) (any, error) {
	if _, err := volumes.known(r, r.Volumes, r.list("VolumeId")); err != nil {
		return nil, err
	}
	modified := volumes
	modified.set, modified.noun = "volumeModificationSet", "modification"
	modified.notFound = "InvalidVolumeModification.NotFound"
	all := lo.Filter(r.Volumes, func(v *Volume, _ int) bool { return v.Modification != nil })
	return modified.describeAs(r, all, modificationOf)
}

func modificationOf(v *Volume) any {
	m := v.Modification
	return struct {
		Volume       string    `xml:"volumeId"`
		State        string    `xml:"modificationState"`
		Start        time.Time `xml:"startTime"`
		OriginalSize int       `xml:"originalSize"`
		OriginalType string    `xml:"originalVolumeType"`
		Size         int       `xml:"targetSize"`
		Type         string    `xml:"targetVolumeType"`
		IOPS         int       `xml:"targetIops,omitempty"`
		Throughput   int       `xml:"targetThroughput,omitempty"`
	}{
		v.ID, m.State, m.Starts[len(m.Starts)-1], m.Original.Size, m.Original.Type,
		m.Target.Size, m.Target.Type, m.Target.IOPS, m.Target.Throughput,
	}
}

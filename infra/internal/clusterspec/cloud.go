package clusterspec

import (
	"errors"
	"fmt"
	"slices"

	"github.com/samber/lo"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/kubewedge/wedge/infra"
	"github.com/kubewedge/wedge/internal/protocol"
)

// SystemZone is where the system node's instance is. An instance cannot be in no zone.
var SystemZone = protocol.CloudZones[len(protocol.CloudZones)-1]

// Zones maps a scenario's zones to those of the stand-in for EC2. The zero value has none yet.
type Zones map[string]string

// Real gives the zone a its namesake us-east-1a if that is free, and any other name the last free zone.
func (z *Zones) Real(name string) (string, error) {
	if zone, known := (*z)[name]; known || name == "" {
		return zone, nil
	}
	free := lo.Without(protocol.CloudZones, lo.Values(*z)...)
	i := slices.IndexFunc(free, func(zone string) bool { return zone == name || zone == protocol.CloudRegion+name })
	if i < 0 {
		free = lo.Without(free, SystemZone)
		i = len(free) - 1
	}
	if i < 0 {
		return "", fmt.Errorf("the stand-in for EC2 has no zone left to stand for zone %q: %w",
			name, errors.ErrUnsupported)
	}
	*z = lo.Assign(*z, Zones{name: free[i]})
	return free[i], nil
}

// Place returns the groups in their real zones.
func (z *Zones) Place(groups []infra.NodeGroup) (placed []infra.NodeGroup, err error) {
	placed = slices.Clone(groups)
	for i := 0; i < len(placed) && err == nil; i++ {
		placed[i].Zone, err = z.Real(placed[i].Zone)
	}
	return placed, err
}

// InstanceLabels are those that a kubelet on EKS has from its instance. A node that is none has none.
func InstanceLabels(instance *protocol.Instance) labels.Set {
	if instance == nil {
		return nil
	}
	return labels.Set{
		corev1.LabelTopologyRegion: protocol.CloudRegion, corev1.LabelTopologyZone: instance.Zone,
		corev1.LabelInstanceTypeStable: instance.Type,
	}
}

// Package local runs real Kubernetes in Linux namespaces, with no Docker and no
// virtual machine. It needs root.
//
// Its clusters are each an [infra.Terminator], [infra.PowerSwitch],
// [infra.Scaler], [infra.Partitioner], [infra.ControlPlaneHost],
// [infra.ImageLoader] and [infra.Upgrader], and on request an [infra.Clock].
package local

import (
	"github.com/kubewedge/wedge/infra"
	"github.com/kubewedge/wedge/internal/guest/clock"
)

// New returns the provider, which is also an [infra.Inventory]. Its method
// ClockAvailable() error says why it cannot offer [infra.Clock] on this host.
func New() infra.Provider { return provider{} }

type provider struct{}

var _ infra.Inventory = provider{}

func (provider) Name() string { return "local" }

func (provider) ClockAvailable() error { return clock.Available() }

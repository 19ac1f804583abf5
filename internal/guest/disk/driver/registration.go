//go:build linux

package driver

import (
	"context"
	"log/slog"

	registration "k8s.io/kubelet/pkg/apis/pluginregistration/v1"

	"github.com/kubewedge/wedge/internal/guest/api"
)

// A Registrar tells the kubelet where the node service is, as node-driver-registrar does.
type Registrar struct {
	registration.UnimplementedRegistrationServer
	Socket string
}

func (r *Registrar) GetInfo(context.Context, *registration.InfoRequest) (*registration.PluginInfo, error) {
	return &registration.PluginInfo{
		Type:              registration.CSIPlugin,
		Name:              api.DiskDriverName,
		Endpoint:          r.Socket,
		SupportedVersions: []string{"1.0.0"},
	}, nil
}

func (r *Registrar) NotifyRegistrationStatus(_ context.Context, s *registration.RegistrationStatus) (*registration.RegistrationStatusResponse, error) {
	slog.Info("the kubelet answered", "registered", s.GetPluginRegistered(), "error", s.GetError())
	return &registration.RegistrationStatusResponse{}, nil
}

//go:build linux

// Package driver is the disk service's CSI driver.
package driver

import (
	"context"
	"errors"
	"log/slog"
	"net"

	"github.com/container-storage-interface/spec/lib/go/csi"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/kubewedge/wedge/internal/guest/disk/registrar"
	"github.com/kubewedge/wedge/internal/protocol"
)

// NewServer returns a server with the identity service, to which the caller
// adds a Controller or a Node.
func NewServer() *grpc.Server {
	server := grpc.NewServer(grpc.UnaryInterceptor(logFailure))
	csi.RegisterIdentityServer(server, identity{})
	return server
}

func logFailure(ctx context.Context, request any, info *grpc.UnaryServerInfo, handle grpc.UnaryHandler) (any, error) {
	response, err := handle(ctx, request)
	if err != nil {
		slog.Warn("call failed", "method", info.FullMethod, "error", err)
	}
	return response, err
}

type identity struct {
	csi.UnimplementedIdentityServer
}

func (identity) GetPluginInfo(context.Context, *csi.GetPluginInfoRequest) (*csi.GetPluginInfoResponse, error) {
	return &csi.GetPluginInfoResponse{Name: protocol.DiskDriverName, VendorVersion: "1"}, nil
}

func (identity) Probe(context.Context, *csi.ProbeRequest) (*csi.ProbeResponse, error) {
	return &csi.ProbeResponse{}, nil
}

func (identity) GetPluginCapabilities(context.Context, *csi.GetPluginCapabilitiesRequest) (*csi.GetPluginCapabilitiesResponse, error) {
	service := func(kind csi.PluginCapability_Service_Type) *csi.PluginCapability {
		return &csi.PluginCapability{Type: &csi.PluginCapability_Service_{Service: &csi.PluginCapability_Service{Type: kind}}}
	}
	return &csi.GetPluginCapabilitiesResponse{Capabilities: []*csi.PluginCapability{
		service(csi.PluginCapability_Service_CONTROLLER_SERVICE),
		service(csi.PluginCapability_Service_VOLUME_ACCESSIBILITY_CONSTRAINTS),
		{Type: &csi.PluginCapability_VolumeExpansion_{
			VolumeExpansion: &csi.PluginCapability_VolumeExpansion{Type: csi.PluginCapability_VolumeExpansion_ONLINE},
		}},
	}}, nil
}

func errMissing(fields string) error {
	return status.Errorf(codes.InvalidArgument, "the request needs %s", fields)
}

// Register tells the kubelet of the node service at socket, until the context ends. After a refusal it listens anew.
func Register(ctx context.Context, socket string, listenInRegistry func() (net.Listener, error)) error {
	for {
		listener, err := listenInRegistry()
		if err != nil {
			return err
		}
		if err := registrar.Serve(ctx, listener, protocol.DiskDriverName, socket); !errors.Is(err, registrar.ErrRefused) {
			return err
		}
	}
}

// Package registrar tells a kubelet of a CSI driver's node service, as node-driver-registrar does.
package registrar

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"

	"google.golang.org/grpc"
	registration "k8s.io/kubelet/pkg/apis/pluginregistration/v1"
)

// ErrRefused means that the kubelet would not register the driver. Most kubelets try each socket only once.
var ErrRefused = errors.New("the kubelet refused the driver")

// Serve answers the kubelet on a socket in its registry, until the context ends or the kubelet refuses.
// The endpoint is the path at which the kubelet finds the node service.
func Serve(ctx context.Context, listener net.Listener, driver, endpoint string) error {
	r := &registrar{driver: driver, endpoint: endpoint, ended: make(chan error, 1)}
	server := grpc.NewServer()
	registration.RegisterRegistrationServer(server, r)
	// Closing the listener removes the socket, by which the kubelet knows that the driver has gone.
	defer listener.Close()
	defer server.GracefulStop()
	go func() { r.end(server.Serve(listener)) }()
	select {
	case <-ctx.Done():
		return nil
	case err := <-r.ended:
		return err
	}
}

type registrar struct {
	registration.UnimplementedRegistrationServer
	driver, endpoint string
	ended            chan error
}

func (r *registrar) end(err error) {
	select {
	case r.ended <- err:
	default:
	}
}

func (r *registrar) GetInfo(context.Context, *registration.InfoRequest) (*registration.PluginInfo, error) {
	return &registration.PluginInfo{
		Type: registration.CSIPlugin, Name: r.driver, Endpoint: r.endpoint, SupportedVersions: []string{"1.0.0"},
	}, nil
}

func (r *registrar) NotifyRegistrationStatus(
	_ context.Context, s *registration.RegistrationStatus,
) (*registration.RegistrationStatusResponse, error) {
	slog.Info("the kubelet answered", "registered", s.GetPluginRegistered(), "error", s.GetError())
	if !s.GetPluginRegistered() {
		r.end(fmt.Errorf("%w: %s", ErrRefused, s.GetError()))
	}
	return &registration.RegistrationStatusResponse{}, nil
}

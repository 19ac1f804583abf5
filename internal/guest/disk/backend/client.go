//go:build linux

package backend

import (
	"context"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/backoff"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/credentials/insecure"
	"google.golang.org/grpc/metadata"
	"google.golang.org/grpc/status"

	"github.com/kubewedge/wedge/internal/guest/loop"
	"github.com/kubewedge/wedge/internal/protocol"
)

// A Client calls a backend's NodeServer or AdminServer. Its Target is host:port or unix:PATH.
type Client struct{ Target, Token string }

// Register is Backend.Register.
func (c Client) Register(ctx context.Context, node Node) error {
	return c.call(ctx, methodRegister, node, &protocol.None{})
}

// Device is Backend.Device.
func (c Client) Device(ctx context.Context, id, node string) (ref loop.Ref, err error) {
	err = c.call(ctx, methodDevice, deviceRequest{Disk: id, Node: node}, &ref)
	return ref, err
}

// Format is Backend.Format.
func (c Client) Format(ctx context.Context, id, node, kind string) error {
	return c.call(ctx, methodFormat, deviceRequest{Disk: id, Node: node, Filesystem: kind}, &protocol.None{})
}

// GrowUnmounted is Backend.GrowUnmounted.
func (c Client) GrowUnmounted(ctx context.Context, id, node string) error {
	return c.call(ctx, methodGrow, deviceRequest{Disk: id, Node: node}, &protocol.None{})
}

// Begin is Backend.Begin.
func (c Client) Begin(ctx context.Context, call protocol.DiskCall) (begun protocol.DiskCall, err error) {
	err = c.call(ctx, methodBegin, call, &begun)
	return begun, err
}

// End is Backend.End.
func (c Client) End(ctx context.Context, call protocol.DiskCall) error {
	return c.call(ctx, methodEnd, call, &protocol.None{})
}

// Call is Backend.Call.
func (c Client) Call(ctx context.Context, request protocol.DiskRequest) (calls []protocol.DiskCall, err error) {
	err = c.call(ctx, methodCall, request, &calls)
	return calls, err
}

// Inject is Backend.Inject.
func (c Client) Inject(ctx context.Context, faults []protocol.DiskFault) error {
	return c.call(ctx, methodInject, faults, &protocol.None{})
}

// Report is Cloud.Report.
func (c Client) Report(ctx context.Context, instance protocol.Instance) error {
	return c.call(ctx, methodReport, instance, &protocol.None{})
}

// call connects each time: calls are rare, and the backend may have restarted between two.
func (c Client) call(ctx context.Context, method string, in, out any) error {
	// By default gRPC gives a handshake 20 s, which a very slow machine may exceed. The caller's context bounds it.
	patient := grpc.ConnectParams{Backoff: backoff.DefaultConfig, MinConnectTimeout: time.Hour}
	conn, err := grpc.NewClient(c.Target, grpc.WithConnectParams(patient),
		grpc.WithTransportCredentials(insecure.NewCredentials()), grpc.WithNoProxy(), grpc.WithDisableServiceConfig())
	if err != nil {
		return err
	}
	defer conn.Close()
	ctx = metadata.AppendToOutgoingContext(ctx, tokenKey, c.Token)
	err = conn.Invoke(ctx, method, in, out, grpc.ForceCodec(jsonCodec{}))
	if status.Code(err) == codes.Unavailable {
		return status.Errorf(codes.Unavailable, "the disk backend does not answer: %s", status.Convert(err).Message())
	}
	return err
}

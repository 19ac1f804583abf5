//go:build linux

package backend

import (
	"cmp"
	"crypto/subtle"
	"encoding/json"
	"strings"

	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/metadata"
	"google.golang.org/grpc/status"

	"github.com/kubewedge/wedge/internal/protocol"
)

// The backend's own calls are gRPC with JSON messages, so its errors keep their codes and no code is generated.
const (
	methodRegister = "/backend/Register"
	methodDevice   = "/backend/Device"
	methodFormat   = "/backend/Format"
	methodGrow     = "/backend/GrowUnmounted"
	methodBegin    = "/backend/Begin"
	methodEnd      = "/backend/End"
	methodCall     = "/backend/Call"
	methodInject   = "/backend/Inject"
	methodReport   = "/backend/Report"
	tokenKey       = "token"
)

type jsonCodec struct{}

func (jsonCodec) Name() string                       { return "json" }
func (jsonCodec) Marshal(v any) ([]byte, error)      { return json.Marshal(v) }
func (jsonCodec) Unmarshal(data []byte, v any) error { return json.Unmarshal(data, v) }

type deviceRequest struct{ Disk, Node, Filesystem string }

// NodeServer serves the nodes that present the token.
func (b *Backend) NodeServer(token string) *grpc.Server {
	return newServer(token, map[string]handler{
		methodRegister: handleAction(b.Register),
		methodDevice:   handle(func(r deviceRequest) (any, error) { return b.Device(r.Disk, r.Node) }),
		methodFormat:   handleAction(func(r deviceRequest) error { return b.Format(r.Disk, r.Node, r.Filesystem) }),
		methodGrow:     handleAction(func(r deviceRequest) error { return b.GrowUnmounted(r.Disk, r.Node) }),
		methodBegin:    handle(b.Begin),
		methodEnd:      handleAction(b.End),
	})
}

// A Cloud keeps its own record of the backend's disks and nodes, so it is told what else changes them.
type Cloud interface {
	// Settle follows a change to the faults.
	Settle() error
	// Call takes the place of the backend's own, which it calls.
	Call(protocol.DiskRequest) ([]protocol.DiskCall, error)
	Report(protocol.Instance) error
}

// AdminServer takes the empty token, so it belongs on a socket that only root can reach.
func (b *Backend) AdminServer(cloud Cloud) *grpc.Server {
	return newServer("", map[string]handler{
		methodInject: handleAction(func(faults []protocol.DiskFault) error {
			return cmp.Or(b.Inject(faults), cloud.Settle())
		}),
		methodCall: handle(cloud.Call),
		methodReport: handleAction(func(i protocol.Instance) error {
			return cmp.Or(b.Register(Node{Name: i.Node, Zone: i.Zone, AttachLimit: i.AttachLimit}), cloud.Report(i))
		}),
	})
}

type handler func(grpc.ServerStream) error

func handleAction[In any](fn func(In) error) handler {
	return handle(func(in In) (protocol.None, error) { return protocol.None{}, fn(in) })
}

func handle[In, Out any](fn func(In) (Out, error)) handler {
	return func(call grpc.ServerStream) error {
		var in In
		if err := call.RecvMsg(&in); err != nil {
			return err
		}
		out, err := fn(in)
		if err != nil {
			return err
		}
		return call.SendMsg(out)
	}
}

func newServer(token string, handlers map[string]handler) *grpc.Server {
	dispatch := func(_ any, call grpc.ServerStream) error {
		shown := strings.Join(metadata.ValueFromIncomingContext(call.Context(), tokenKey), ",")
		if subtle.ConstantTimeCompare([]byte(shown), []byte(token)) != 1 {
			return status.Error(codes.Unauthenticated, "the disk backend does not know this token")
		}
		method, _ := grpc.MethodFromServerStream(call)
		if handlers[method] == nil {
			return status.Errorf(codes.Unimplemented, "%s is not served here", method)
		}
		return handlers[method](call)
	}
	return grpc.NewServer(grpc.ForceServerCodec(jsonCodec{}), grpc.UnknownServiceHandler(dispatch))
}

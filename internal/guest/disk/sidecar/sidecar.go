// Package sidecar stands in for the CSI sidecars that are published only as images.
// Each speaks CSI to any driver, and takes the flags that drivers' charts give the real one.
package sidecar

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"net"
	"net/http"
	"strings"
	"time"

	"github.com/container-storage-interface/spec/lib/go/csi"
	"google.golang.org/grpc"
	"google.golang.org/grpc/backoff"
	"google.golang.org/grpc/credentials/insecure"

	"github.com/kubewedge/wedge/internal/protocol"
)

// A sidecar declares its own flags, and returns what runs once they are parsed and the driver has answered.
type sidecar func(*flag.FlagSet) func(context.Context, driver) error

var sidecars = map[string]sidecar{
	protocol.SidecarAttacher: attach, protocol.SidecarRegistrar: register, protocol.SidecarLiveness: probeLiveness,
}

type driver struct {
	*grpc.ClientConn
	name string
}

// Run runs the sidecar that the first argument names, until the context ends.
func Run(ctx context.Context, args []string) error {
	if len(args) == 0 || sidecars[args[0]] == nil {
		return fmt.Errorf("name a sidecar: %s, %s or %s",
			protocol.SidecarAttacher, protocol.SidecarRegistrar, protocol.SidecarLiveness)
	}
	flags := flag.NewFlagSet("wedge's "+args[0], flag.ContinueOnError)
	address := flags.String("csi-address", "/run/csi/socket", "the driver's socket")
	ignore(flags, "v", "logging-format", "metrics-address", "metrics-path")
	run := sidecars[args[0]](flags)
	if err := flags.Parse(args[1:]); err != nil {
		return err
	}
	if flags.NArg() > 0 {
		return fmt.Errorf("%s takes only flags, not %q", flags.Name(), flags.Arg(0))
	}
	retries := backoff.DefaultConfig
	retries.BaseDelay, retries.MaxDelay = 100*time.Millisecond, time.Second
	conn, err := grpc.NewClient("unix:"+strings.TrimPrefix(*address, "unix:"),
		grpc.WithTransportCredentials(insecure.NewCredentials()),
		grpc.WithConnectParams(grpc.ConnectParams{Backoff: retries, MinConnectTimeout: 20 * time.Second}))
	if err != nil {
		return err
	}
	defer conn.Close()
	// The driver's container may start after this one.
	info, err := csi.NewIdentityClient(conn).GetPluginInfo(ctx, &csi.GetPluginInfoRequest{}, grpc.WaitForReady(true))
	if err == nil {
		err = run(ctx, driver{conn, info.GetName()})
	}
	if ctx.Err() != nil {
		return nil
	}
	return err
}

// ignore accepts flags that change nothing which a trial could see. Any other unknown flag is an error.
func ignore(flags *flag.FlagSet, names ...string) {
	for _, name := range names {
		flags.String(name, "", "accepted and ignored")
	}
}

// probe says why the driver is not ready, or returns nil.
func (d driver) probe(ctx context.Context, timeout time.Duration) error {
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	answer, err := csi.NewIdentityClient(d).Probe(ctx, &csi.ProbeRequest{})
	if ready := answer.GetReady(); ready != nil && !ready.GetValue() {
		return errNotReady
	}
	return err
}

var errNotReady = errors.New("the driver is not ready")

// serveHealth answers a kubelet's probes in the background, until the context ends. With no address it does nothing.
func serveHealth(ctx context.Context, address string, check func(context.Context) error) error {
	if address == "" {
		return nil
	}
	listener, err := net.Listen("tcp", address)
	if err != nil {
		return err
	}
	context.AfterFunc(ctx, func() { listener.Close() })
	go func() {
		// A server that has ended fails the probes.
		_ = http.Serve(listener, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if err := check(r.Context()); err != nil {
				http.Error(w, err.Error(), http.StatusInternalServerError)
			}
		}))
	}()
	return nil
}

func alwaysWell(context.Context) error { return nil }

package sidecar

import (
	"cmp"
	"context"
	"errors"
	"flag"
	"net"
	"os"
	"path/filepath"
	"time"

	"github.com/kubewedge/wedge/internal/guest/disk/registrar"
)

// register is node-driver-registrar. Like that, it exits if the kubelet refuses, and waits for its container's restart.
func register(flags *flag.FlagSet) func(context.Context, driver) error {
	endpoint := flags.String("kubelet-registration-path", "", "the driver's socket, as the kubelet finds it")
	registry := flags.String("plugin-registration-path", "/registration", "the kubelet's folder for registrations")
	health := flags.String("http-endpoint", "", "the address of the health check")
	mode := flags.String("mode", "registration", "kubelet-registration-probe only succeeds, for the probes of older charts")
	ignore(flags, "timeout")
	return func(ctx context.Context, d driver) error {
		if *mode == "kubelet-registration-probe" {
			return nil
		}
		if *endpoint == "" {
			return errors.New("give --kubelet-registration-path")
		}
		socket := filepath.Join(*registry, d.name+"-reg.sock")
		if err := os.RemoveAll(socket); err != nil {
			return err
		}
		listener, err := net.Listen("unix", socket)
		if err != nil {
			return err
		}
		defer listener.Close()
		registered := func(context.Context) error {
			_, err := os.Stat(socket)
			return err
		}
		if err := serveHealth(ctx, *health, registered); err != nil {
			return err
		}
		return registrar.Serve(ctx, listener, d.name, *endpoint)
	}
}

// probeLiveness is livenessprobe, which turns a kubelet's probe into the driver's Probe call.
func probeLiveness(flags *flag.FlagSet) func(context.Context, driver) error {
	timeout := flags.Duration("probe-timeout", time.Second, "how long the driver may take to answer")
	port := flags.String("health-port", "9808", "the port of the health check")
	address := flags.String("http-endpoint", "", "the address of the health check, in place of the port")
	return func(ctx context.Context, d driver) error {
		check := func(ctx context.Context) error { return d.probe(ctx, *timeout) }
		if err := serveHealth(ctx, cmp.Or(*address, ":"+*port), check); err != nil {
			return err
		}
		<-ctx.Done()
		return nil
	}
}

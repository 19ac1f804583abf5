//go:build linux

package main

import (
	"context"
	"flag"
	"log"

	"golang.org/x/sync/errgroup"

	"github.com/kubewedge/wedge/internal/guest/agent"
	"github.com/kubewedge/wedge/internal/guest/boot"
	"github.com/kubewedge/wedge/internal/guest/localdisk"
	"github.com/kubewedge/wedge/internal/guest/logind"
	"github.com/kubewedge/wedge/internal/guest/partition"
	"github.com/kubewedge/wedge/internal/guest/power"
	"github.com/kubewedge/wedge/internal/guest/proxy"
	"github.com/kubewedge/wedge/internal/guest/remote"
	"github.com/kubewedge/wedge/internal/guest/supervisor"
	"github.com/kubewedge/wedge/internal/protocol"
)

const (
	servicesDir   = "/var/lib/wedge/services"
	systemdSocket = "/run/systemd/private"
)

func serve(ctx context.Context, args []string) error {
	flags := flag.NewFlagSet("serve", flag.ContinueOnError)
	booted := flags.Bool("booted", false, "this is a machine that `wedge-agent init` made")
	if err := flags.Parse(args); err != nil {
		return err
	}
	services := supervisor.New(supervisor.Options{LogDir: protocol.LogDir, StateDir: servicesDir})
	defer services.Close()

	server := agent.NewServer()
	supervisor.Register(server, services)
	proxy.Register(server, services)
	partition.Register(server)
	localdisk.Register(server)
	bus := &logind.Bus{Systemd: systemdSocket}
	power.Register(server, bus, services)

	group, ctx := errgroup.WithContext(ctx)
	if *booted {
		boot.Register(server)
		commands, err := agent.Listen(ctx, remote.Socket)
		if err != nil {
			return err
		}
		group.Go(func() error { return remote.Serve(ctx, commands) })
	}
	calls, err := agent.Listen(ctx, agent.Socket)
	if err != nil {
		return err
	}
	// A kubelet looks for logind only once, as it starts.
	kubelets, err := agent.Listen(ctx, protocol.LogindSocket)
	if err != nil {
		return err
	}
	group.Go(func() error { return bus.Serve(ctx, kubelets) })
	if err := services.Restore(ctx); err != nil {
		log.Print(err)
	}
	group.Go(func() error { return server.Serve(ctx, calls) })
	return group.Wait()
}

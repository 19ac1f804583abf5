//go:build linux

package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io/fs"
	"log"
	"net"
	"net/http"
	"net/netip"
	"os"
	"path/filepath"

	"github.com/container-storage-interface/spec/lib/go/csi"
	"golang.org/x/sync/errgroup"
	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials/insecure"

	"github.com/kubewedge/wedge/internal/guest/disk/attacher"
	"github.com/kubewedge/wedge/internal/guest/disk/backend"
	"github.com/kubewedge/wedge/internal/guest/disk/driver"
	"github.com/kubewedge/wedge/internal/guest/ec2"
	"github.com/kubewedge/wedge/internal/guest/reconcile"
	"github.com/kubewedge/wedge/internal/protocol"
)

func hub(ctx context.Context, args []string) error {
	flags := flag.NewFlagSet("hub", flag.ContinueOnError)
	listen := flags.String("listen", "", "host:port at which nodes reach the backend")
	listenEC2 := flags.String("ec2", "", "host:port at which to stand in for EC2, if any")
	if err := parse(flags, args); err != nil {
		return err
	}
	token := os.Getenv(protocol.DiskTokenVariable)
	if *listen == "" || token == "" {
		return fmt.Errorf("hub needs --listen and $%s", protocol.DiskTokenVariable)
	}
	nodes, err := net.Listen("tcp", *listen)
	if err != nil {
		return err
	}
	defer nodes.Close()
	disks, err := backend.Open(protocol.DiskStateDir)
	if err != nil {
		return err
	}
	defer disks.Close()
	cloud, err := ec2.Open(disks, ec2.Options{Dir: protocol.DiskStateDir, Log: log.Default()})
	if err != nil {
		return err
	}
	defer cloud.Close()
	parts := []func() error{func() error { return disks.NodeServer(token).Serve(nodes) }}
	if *listenEC2 != "" {
		callers, err := net.Listen("tcp", *listenEC2)
		if err != nil {
			return err
		}
		defer callers.Close()
		watch, err := cloud.WatchMetadata(netip.MustParseAddr(protocol.MetadataAddress))
		if err != nil {
			return err
		}
		defer watch.Close()
		parts = append(parts, func() error { return http.Serve(callers, cloud) })
	}
	admin, err := listenUnix(adminSocket)
	if err != nil {
		return err
	}
	defer admin.Close()
	// Last, since this is the socket that `ready` waits for.
	controller, err := listenUnix(controllerSocket)
	if err != nil {
		return err
	}
	defer controller.Close()

	server := driver.NewServer()
	csi.RegisterControllerServer(server, &driver.Controller{Backend: disks})
	return firstToEnd(ctx, append(parts,
		func() error { return disks.AdminServer(cloud).Serve(admin) },
		func() error { return server.Serve(controller) },
	)...)
}

func attach(ctx context.Context, args []string) error {
	flags := flag.NewFlagSet("attacher", flag.ContinueOnError)
	kubeconfig := flags.String("kubeconfig", "", "the attacher's kubeconfig")
	if err := parse(flags, args); err != nil {
		return err
	}
	client, err := reconcile.Connect(*kubeconfig)
	if err != nil {
		return err
	}
	conn, err := grpc.NewClient("unix:"+controllerSocket, grpc.WithTransportCredentials(insecure.NewCredentials()))
	if err != nil {
		return err
	}
	defer conn.Close()
	return firstToEnd(ctx, func() error { return attacher.Run(ctx, client, csi.NewControllerClient(conn)) })
}

func node(ctx context.Context, args []string) error {
	var self backend.Node
	flags := flag.NewFlagSet("node", flag.ContinueOnError)
	address := flags.String("backend", "", "the backend's host:port")
	flags.StringVar(&self.Name, "name", "", "this node's name")
	flags.StringVar(&self.Zone, "zone", "", "this node's zone")
	flags.IntVar(&self.AttachLimit, "attach-limit", 0, "how many disks this node takes; 0 for no limit")
	if err := parse(flags, args); err != nil {
		return err
	}
	token := os.Getenv(protocol.DiskTokenVariable)
	if *address == "" || self.Name == "" || self.Zone == "" || self.AttachLimit < 0 || token == "" {
		return fmt.Errorf("node needs --backend, --name, --zone, $%s and an --attach-limit of 0 or more", protocol.DiskTokenVariable)
	}
	service, err := listenUnix(filepath.Join(protocol.KubeletDir, "plugins", protocol.DiskDriverName, "csi.sock"))
	if err != nil {
		return err
	}
	defer service.Close()

	server := driver.NewServer()
	csi.RegisterNodeServer(server, &driver.Node{Self: self, Backend: backend.Client{Target: *address, Token: token}})
	listenInRegistry := func() (net.Listener, error) {
		return listenUnix(filepath.Join(protocol.KubeletDir, "plugins_registry", protocol.DiskDriverName+"-reg.sock"))
	}
	group, ctx := errgroup.WithContext(ctx)
	context.AfterFunc(ctx, server.Stop)
	group.Go(func() error { return server.Serve(service) })
	group.Go(func() error { return driver.Register(ctx, service.Addr().String(), listenInRegistry) })
	return group.Wait()
}

// listenUnix replaces the socket of a predecessor that was killed.
func listenUnix(path string) (net.Listener, error) {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return nil, err
	}
	if err := os.Remove(path); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	return net.Listen("unix", path)
}

// firstToEnd waits for no part to wind down: a delayed call could take hours,
// and the process is about to exit.
func firstToEnd(ctx context.Context, parts ...func() error) error {
	ended := make(chan error, len(parts))
	for _, part := range parts {
		go func() { ended <- part() }()
	}
	select {
	case <-ctx.Done():
		return nil
	case err := <-ended:
		return err
	}
}

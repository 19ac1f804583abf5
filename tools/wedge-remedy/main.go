//go:build linux

// Command wedge-remedy runs one of the reference remedies, or one of the
// known-bad ones that prove the rules.
package main

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"maps"
	"net"
	"net/http"
	"os"
	"os/signal"
	"slices"
	"strings"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/spf13/pflag"

	"github.com/kubewedge/wedge/internal/guest/reconcile"
)

type options struct {
	remedy     string
	kubeconfig string
	delay      time.Duration
	health     string
	node       string
	// These two are external-provisioner's.
	csiAddress, defaultFSType string
}

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	err := run(ctx, os.Args[1:])
	stop()
	if err != nil {
		fmt.Fprintln(os.Stderr, "wedge-remedy:", err)
		os.Exit(1)
	}
}

// run runs the remedy that args name until the context ends.
func run(ctx context.Context, args []string) error {
	o, err := parse(args)
	if err != nil {
		return err
	}
	client, err := reconcile.Connect(o.kubeconfig)
	if err != nil {
		return err
	}
	var isReady atomic.Bool
	if o.health != "" {
		listener, err := net.Listen("tcp", o.health)
		if err != nil {
			return err
		}
		defer listener.Close()
		go serveReadiness(listener, &isReady)
	}
	err = remedies[o.remedy](ctx, client, o, func() {
		slog.Info("ready", "remedy", o.remedy, "delay", o.delay)
		isReady.Store(true)
	})
	if ctx.Err() != nil {
		return nil
	}
	return err
}

func parse(args []string) (options, error) {
	var o options
	flags := pflag.NewFlagSet("wedge-remedy", pflag.ContinueOnError)
	flags.Usage = func() {}
	flags.StringVar(&o.kubeconfig, "kubeconfig", "", "for use outside a pod")
	flags.DurationVar(&o.delay, "delay", 0, "how long to wait before acting")
	flags.StringVar(&o.health, "health", "", "host:port at which to serve /readyz")
	flags.StringVar(&o.node, "node", "", "the node that "+scrubDisks+" runs on")
	flags.StringVar(&o.csiAddress, "csi-address", "/run/csi/socket", "the driver's socket, for "+noUnpinProvisioner)
	flags.StringVar(&o.defaultFSType, "default-fstype", "", "the filesystem of new volumes, for "+noUnpinProvisioner)

	// A stand-in for external-provisioner gets its name last, and passes over the flags it has no use for.
	if i := slices.Index(args, noUnpinProvisioner); i >= 0 {
		args = slices.Concat(args[i:i+1], args[:i], args[i+1:])
		flags.ParseErrorsAllowlist.UnknownFlags = true
	}
	err := flags.Parse(args)
	if o.remedy = flags.Arg(0); err == nil {
		err = o.check(flags.NArg())
	}
	if err != nil {
		return o, fmt.Errorf("%w\n\nusage: wedge-remedy REMEDY [FLAGS]\n\nremedies:\n  %s\n\nflags:\n%s",
			err, strings.Join(slices.Sorted(maps.Keys(remedies)), "\n  "), flags.FlagUsages())
	}
	return o, nil
}

func (o options) check(arguments int) error {
	switch {
	case arguments != 1:
		return errors.New("name one remedy")
	case remedies[o.remedy] == nil:
		return fmt.Errorf("there is no remedy %q", o.remedy)
	case o.delay < 0:
		return fmt.Errorf("the delay %v is negative", o.delay)
	case o.remedy == scrubDisks && o.node == "":
		return errors.New(scrubDisks + " needs --node")
	}
	return nil
}

func serveReadiness(listener net.Listener, isReady *atomic.Bool) {
	mux := http.NewServeMux()
	mux.HandleFunc("GET /readyz", func(w http.ResponseWriter, _ *http.Request) {
		if !isReady.Load() {
			http.Error(w, "starting", http.StatusServiceUnavailable)
		}
	})
	if err := (&http.Server{Handler: mux, ReadHeaderTimeout: time.Minute}).Serve(listener); !errors.Is(err, net.ErrClosed) {
		slog.Error("no longer serving /readyz", "error", err)
	}
}

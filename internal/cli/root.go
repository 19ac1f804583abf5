// Package cli is wedge's command line, which parses flags and prints. Package run does the work.
package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"syscall"

	"github.com/go-logr/logr"
	"github.com/samber/lo"
	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
	"k8s.io/klog/v2"

	"github.com/kubewedge/wedge/internal/base/exit"
	"github.com/kubewedge/wedge/internal/base/suggest"
	"github.com/kubewedge/wedge/internal/cache/binaries"
	"github.com/kubewedge/wedge/internal/kube/kubeversion"
	"github.com/kubewedge/wedge/internal/run"
	"github.com/kubewedge/wedge/internal/run/console"
	"github.com/kubewedge/wedge/internal/run/worker"
)

// Context readies this process for a run, and ends at the first Ctrl-C, which stops the work and cleans up.
// A second leaves that to the workers, and on EKS to the watchdog.
func Context() (context.Context, context.CancelFunc) {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	context.AfterFunc(ctx, stop)
	// Ctrl-C also ends the reader of a pipe, and the next line of progress must not cut the clean-up short.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
	return ctx, stop
}

// Main runs the command line.
func Main() exit.Code {
	ctx, stop := Context()
	defer stop()
	klog.SetLogger(logr.Discard())

	err := run.Catch(func() error { return Root().ExecuteContext(ctx) })
	code, marked := errors.AsType[exit.Code](err)
	switch {
	case err == nil && ctx.Err() != nil:
		code, err = exit.NoAnswer, fmt.Errorf("interrupted: %w", context.Cause(ctx))
	case err == nil:
		return exit.OK
	case !marked && ctx.Err() != nil:
		code = exit.NoAnswer
	case !marked:
		code = exit.Usage
	}
	if err != error(code) && !errors.Is(err, syscall.EPIPE) {
		fmt.Fprintln(os.Stderr, "wedge:", err)
	}
	return code
}

// Root returns the tree of commands.
func Root() *cobra.Command {
	root := &cobra.Command{
		Use:           "wedge",
		Short:         "Break real Kubernetes clusters in the ways that leave pods and volumes stuck",
		Version:       binaries.WedgeVersion(),
		SilenceUsage:  true,
		SilenceErrors: true,
	}
	root.SetFlagErrorFunc(flagError)
	work := func(cmd *cobra.Command, _ []string) error { return worker.Main(cmd.Context()) }
	root.AddCommand(
		runCommand(),
		exploreCommand(),
		compareCommand(),
		bisectCommand(),
		upgradeCommand(),
		reportCommand(),
		listCommand(),
		explainCommand(),
		validateCommand(),
		diagnoseCommand(),
		reproCommand(),
		collectCommand(),
		clusterCommand(),
		sweepCommand(),
		nodeImageCommand(),
		doctorCommand(),
		initCommand(),
		versionCommand(),
		tokenCommand(),
		&cobra.Command{Use: worker.Command, Hidden: true, RunE: work},
	)
	completeFlags(root)
	return root
}

// addOutput adds -o, which offers text, json, and whatever more the command prints.
func addOutput(cmd *cobra.Command, more ...string) *console.Console {
	out, formats := &console.Console{Streams: cmd}, append([]string{"text", "json"}, more...)
	console.AddEnum(cmd.Flags(), &out.Format, "output", "o", "the format to print", formats...)
	return out
}

// completeFlags offers their values to the flags of a command, and of those under it.
func completeFlags(cmd *cobra.Command) {
	versions := lo.Map(kubeversion.Known(), func(v kubeversion.Version, _ int) string { return v.String() })
	cmd.Flags().VisitAll(func(flag *pflag.Flag) {
		var complete cobra.CompletionFunc
		switch enum, isEnum := flag.Value.(*console.Enum); {
		case isEnum:
			complete = cobra.FixedCompletions(enum.Valid, cobra.ShellCompDirectiveNoFileComp)
		case flag.Name == "k8s" || flag.Name == "from" || flag.Name == "to":
			complete = cobra.FixedCompletions(versions, cobra.ShellCompDirectiveNoFileComp)
		case flag.Name == "with":
			complete = completeComponents
		case flag.Name == "baseline":
			complete = cobra.FixedCompletions(nil, cobra.ShellCompDirectiveFilterDirs)
		default:
			return
		}
		_ = cmd.RegisterFlagCompletionFunc(flag.Name, complete) // It fails only for an unknown flag.
	})
	for _, child := range cmd.Commands() {
		completeFlags(child)
	}
}

func flagError(cmd *cobra.Command, err error) error {
	if unknown, ok := errors.AsType[*pflag.NotExistError](err); ok && unknown.GetSpecifiedShortnames() == "" {
		var names []string
		cmd.Flags().VisitAll(func(flag *pflag.Flag) { names = append(names, "--"+flag.Name) })
		return suggest.Unknown("flag", "--"+unknown.GetSpecifiedName(), names)
	}
	return fmt.Errorf("%w; see %s --help", err, cmd.CommandPath())
}

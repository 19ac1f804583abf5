// Package worker runs a trial in a process of its own. Ginkgo runs one suite per
// process, and a crash or a leak then costs one trial, not the run.
package worker

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"runtime"
	"sync"
	"syscall"
	"time"

	"github.com/onsi/ginkgo/v2"
	"github.com/onsi/ginkgo/v2/extensions/globals"

	"github.com/kubewedge/wedge/internal/base/fsutil"
	"github.com/kubewedge/wedge/internal/outcome/results"
	"github.com/kubewedge/wedge/internal/run/provider"
	"github.com/kubewedge/wedge/internal/trial"
	"github.com/kubewedge/wedge/internal/trial/spec"
)

// Command is the hidden subcommand that calls Main.
const Command = "worker"

// An Order is what a worker reads on its standard input. The input then stays
// open, and its end tells the worker to stop, even if the parent was killed.
type Order struct {
	Request  trial.Request
	Provider provider.Choice
}

// A message is one line from the worker, on messageFD. Exactly one field is set.
type message struct {
	Progress string         `json:",omitempty"`
	Booted   bool           `json:",omitempty"`
	Result   *results.Trial `json:",omitempty"`
}

const messageFD = 3

// Main is the worker process.
func Main(ctx context.Context) error {
	syscall.CloseOnExec(messageFD)
	// A dead parent must not keep the worker from cleaning up.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
	out := &sender{json: json.NewEncoder(os.NewFile(messageFD, "messages"))}
	input := bufio.NewReader(os.Stdin)
	var order Order
	if err := json.NewDecoder(input).Decode(&order); err != nil {
		return fmt.Errorf("this command is for wedge's own use: %w", err)
	}
	// The parent does this too, if it is still alive.
	defer func() { _ = fsutil.GiveTreeToSudoer(order.Request.Dir) }()
	ctx, stop := context.WithCancelCause(ctx)
	go func() {
		_, _ = io.Copy(io.Discard, input)
		stop(errors.New("the run was stopped"))
	}()

	p, err := order.Provider.Open()
	if err != nil {
		return err
	}
	t, err := trial.Open(order.Request, p, out)
	if err != nil {
		return err
	}
	// The cluster is made and deleted outside the suite, whose clean-up is cut short after an interrupt.
	t.OnClusterUp = sync.OnceFunc(func() { out.send(message{Booted: true}) })
	_ = t.Boot(ctx)
	t.OnClusterUp()
	runSuite(ctx, t, order.Request)
	result, err := t.Close(ctx)
	if err != nil {
		result.HarnessError = err.Error()
	}
	result.WorkerMiB = PeakMiB()
	out.send(message{Result: &result})
	return nil
}

func runSuite(ctx context.Context, t *trial.Trial, request trial.Request) {
	// This program may be a test binary, whose own specs must not run here.
	globals.Reset()
	ginkgo.It(request.Result.Title(), spec.Labels(request.Scenario), func(interruptible ginkgo.SpecContext) {
		ctx, cancel := context.WithCancel(ctx)
		defer context.AfterFunc(interruptible, cancel)()
		spec.Assert(spec.Play(ctx, t))
	}, ginkgo.GracePeriod(time.Hour))
	suite, reporter := ginkgo.GinkgoConfiguration()
	suite.Timeout, suite.FailOnEmpty, suite.RandomSeed = 7*24*time.Hour, true, request.Result.Seed
	reporter.NoColor, reporter.Verbose = true, true
	ginkgo.RunSpecs(verdictInResult{}, "wedge", suite, reporter)
}

// verdictInResult stands in for a *testing.T. The result says more than pass or fail.
type verdictInResult struct{}

func (verdictInResult) Fail() {}

// PeakMiB is the most memory that this process has had resident.
func PeakMiB() int {
	var usage syscall.Rusage
	if syscall.Getrusage(syscall.RUSAGE_SELF, &usage) != nil {
		return 0
	}
	if runtime.GOOS == "darwin" { // which counts bytes, where Linux counts KiB
		return int(usage.Maxrss >> 20)
	}
	return int(usage.Maxrss >> 10)
}

package scenarios

import (
	"cmp"
	"context"
	"errors"
	"regexp"
	"time"

	"github.com/samber/lo"

	"github.com/kubewedge/wedge/infra"
	"github.com/kubewedge/wedge/internal/base/patience"
	"github.com/kubewedge/wedge/internal/kube"
	"github.com/kubewedge/wedge/internal/machine/testbed"
)

// Exec runs a command in a pod, beside a claim, or as root on a node. It lands if the command ends as expected.
type Exec struct {
	// Pod picks the pod to run in. For a ledger, which has no shell, a pod with the same claims stands in.
	Pod *Choice `yaml:"pod,omitempty"`
	// Container is the one that kubectl would choose by default.
	Container string `yaml:"container,omitempty"`
	// Claim runs the command in a pod of its own, which has the node's programs and this claim at /volumes/CLAIM.
	Claim  string `yaml:"claim,omitempty"`
	Target `yaml:",inline"`
	// Command is the program and its arguments. No shell reads them, unless the program is one.
	Command []string `yaml:"command"`
	// Status is the exit status that is expected. The default is 0.
	Status int `yaml:"status,omitempty"`
	// AnyStatus accepts every exit status.
	AnyStatus bool `yaml:"anyStatus,omitempty"`
	// Output is a regular expression that the standard output, or else the standard error, must match.
	Output string `yaml:"output,omitempty"`
	// As keeps what the command left, for conditions to read as outputs.NAME.
	As string `yaml:"as,omitempty"`
	// Background lands once the command has started. It runs until it ends, or the step is undone.
	Background bool `yaml:"background,omitempty"`
	// Every runs the command again after each such pause, to keep its output up to date, until the step is undone.
	Every time.Duration `yaml:"every,omitempty"`
}

// commandTimeout bounds a command that a step waits for.
const commandTimeout = 10 * time.Minute

func (e *Exec) check(v *validator, at string) {
	switch {
	case lo.Count([]bool{e.Pod != nil, e.Claim != "", e.Target != Target{}}, true) != 1:
		v.fail(at, "say where to run it, with one of pod, claim or a node")
	case e.Pod != nil:
		pick{kind: "pod", Choice: *e.Pod}.check(v, at+".pod")
	case e.Claim != "":
		v.knownClaim(at+".claim", e.Claim)
	default:
		e.Target.check(v, at)
	}
	if e.Container != "" && e.Pod == nil {
		v.fail(at+".container", "applies only to a pod")
	}
	v.required(at+".command", lo.FirstOrEmpty(e.Command))
	v.placeholders(at+".command", lo.ToAnySlice(e.Command))
	v.placeholders(at+".output", e.Output)
	pattern, _ := substitute(e.Output, func(placeholder, string) (string, error) { return "x", nil })
	_, err := regexp.Compile(pattern)
	v.report(at+".output", err)
	if v.upTo(at+".status", e.Status, 255); e.AnyStatus && e.Status != 0 {
		v.fail(at, "give only one of status and anyStatus")
	}
	if e.Background && (e.Every != 0 || e.Output != "" || e.Status != 0) {
		v.fail(at+".background", "does not go with every, output or status; give as, and wait for outputs.NAME")
	}
	if e.Every != 0 && (e.As == "" || e.Every < time.Second) {
		v.fail(at+".every", "needs as, and a pause of at least 1s")
	}
	if e.As != "" {
		v.identifier(at+".as", e.As)
		v.outputs = append(v.outputs, e.As)
	}
}

func (e *Exec) conditions() []Condition { return []Condition{lo.FromPtr(e.Pod).Where} }

func (e *Exec) needs(in *Injector) error {
	pod := lo.FromPtr(e.Pod)
	switch inLedger := pod.Workload == defaultWorkload && !isAgent(e.Command); {
	case e.Claim != "" || inLedger:
		return cmp.Or(in.canSee(pod.Where), in.MayLeaveNamespace(nodePrograms))
	case e.Pod != nil:
		return cmp.Or(in.canSee(pod.Where), pick{kind: "pod", Choice: pod}.needs(in))
	case e.Background:
		return testbed.Needs[infra.ControlPlaneHost](in.Cluster, "leave a command running on a node")
	}
	// Nothing could undo what a command does to someone else's machine.
	return cmp.Or(testbed.Needs[infra.Executor](in.Cluster, "run a command on a node"),
		in.MayLeaveNamespace("a command on a node"))
}

func (*Exec) undoable() {}

// leavesNothing is true if there is nothing to undo. Kubernetes has no way to end a command in a pod.
func (e *Exec) leavesNothing() bool { return e.Every == 0 && (!e.Background || e.Pod != nil) }

// A site is where commands run.
type site struct {
	name string
	// run calls started once the command has been handed over. Its error means that it was not seen to end.
	run func(ctx context.Context, command []string, started func()) (kube.Output, error)
	// leave ends what runs there, if it can, and removes what was made for it.
	leave func(ctx context.Context) error
}

func (e *Exec) inject(ctx context.Context, in *Injector) (confirm, error) {
	in.onUndo(nil)
	expanded, err := in.expandAll(ctx, lo.ToAnySlice(e.Command))
	if err != nil {
		return nil, err
	}
	command, _ := lo.FromAnySlice[string](expanded.([]any))
	pattern, err := substitute(e.Output, func(p placeholder, name string) (string, error) {
		value, err := p.value(ctx, in, name)
		return regexp.QuoteMeta(value), err
	})
	if err != nil {
		return nil, err
	}
	where, err := e.site(ctx, in, command)
	if err != nil {
		return nil, err
	}
	if e.Background {
		return e.startInBackground(ctx, in, where, command)
	}
	running, cancel := patience.Within(ctx, commandTimeout)
	defer cancel()
	output, err := where.run(running, command, func() {})
	if err == nil {
		err = cmp.Or(e.keep(in, output), e.accept(output, pattern))
	}
	proof := proven("%s ended with status %d %s%s", command[0], output.Status, where.name, quote(output))
	if err == nil && e.Every > 0 {
		e.repeat(ctx, in, where, command)
		return proof, nil
	}
	return proof, errors.Join(err, where.leave(ctx))
}

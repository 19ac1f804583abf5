package scenarios

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/kubewedge/wedge/internal/base/patience"
	"github.com/kubewedge/wedge/internal/machine/pace"
	"github.com/kubewedge/wedge/internal/machine/testbed"
	"github.com/kubewedge/wedge/internal/model/history"
)

const (
	// injectTimeout allows for a cloud to boot a machine.
	injectTimeout  = 20 * time.Minute
	confirmTimeout = 2 * time.Minute
)

// ErrRefused means that admission control turned a step away. The steps after it are not run.
var ErrRefused = errors.New("refused at admission")

// An Injector runs the steps of one trial. wedge makes it, and a spec reaches it through e2e.Trial.
// Steps know a cluster's abilities, never its provider. It is not safe for concurrent use.
type Injector struct {
	*testbed.Testbed
	Workloads Deployer
	Pace      *pace.Pacer
	// Deadline is the scenario's. It bounds the wait for a condition, and for proof.
	Deadline time.Duration
	// Random picks among nodes that serve equally well.
	Random *rand.Rand
	// Control is set for a scenario's harmless variant, whose point may be that no call meets a fault.
	Control bool
	// Components are those under test, once they are installed.
	Components []Component

	heals     []func(context.Context) error
	lastLooks []func(context.Context)
	// faults are those that an undo step can lift, and undo is that of the running step.
	faults faults
	undo   undo
	// picks has what the steps' ways of naming an object have come to mean.
	picks picks
	// hosts has the node that Target.Hosting has come to mean, by workload.
	hosts      map[string]string
	holds      holds
	diskFaults diskFaults
	// traps counts the faults that land only when a call runs into them. The history knows each by its number.
	traps int
	// triggers are the when steps that are under way.
	triggers []*trigger
}

// A Deployer keeps the workloads of one trial, and tells its history how many pods are wanted.
type Deployer interface {
	// Deploy creates a workload, and those of its claims that do not exist yet.
	Deploy(ctx context.Context, w Workload) error
	// DeployPod adds a workload of one idle pod on a node, as edit leaves it.
	DeployPod(ctx context.Context, name, node string, edit func(*corev1.PodSpec)) error
	// Controller names the one object that runs a workload's pods.
	Controller(workload string) (kind, name string, err error)
	// Delete removes a workload's controllers, and leaves its claims.
	Delete(ctx context.Context, workload string) error
	// Create makes an object that is part of no workload.
	Create(ctx context.Context, object runtime.Object) error
	// Class names the class under test, and makes it if need be.
	Class(ctx context.Context) (string, error)
	// AgentImage is the name under which the nodes have wedge's own image.
	AgentImage() string
	// Probe starts a pod on a node, waits until it is ready, and deletes it. Health ignores it.
	Probe(ctx context.Context, node string, await Await) error
}

// Check says why the cluster cannot run one of the scenario's steps.
// It looks only at the cluster's abilities, so the cluster need not exist yet.
func (in *Injector) Check(s *Scenario) error {
	if err := in.canSee(s.judged()...); err != nil {
		return err
	}
	for _, a := range actionsOf[needer](s) {
		if err := a.needs(in); err != nil {
			return err
		}
	}
	return nil
}

// Prepare does what the scenario's steps want done before there is a workload to disturb. Call Check first.
func (in *Injector) Prepare(ctx context.Context, s *Scenario) error {
	for _, a := range actionsOf[preparer](s) {
		if err := a.prepare(ctx, in); err != nil {
			return err
		}
	}
	return nil
}

// Run carries out the steps in order, and records each.
func (in *Injector) Run(ctx context.Context, steps []Step) error {
	for _, step := range steps {
		if err := in.record(ctx, step.Name(), step.actions()[step.Name()]); err != nil {
			return err
		}
	}
	return nil
}

func (in *Injector) record(ctx context.Context, name string, a action) error {
	note := func(status history.StepStatus, detail string, fault int) {
		in.History.Append(history.Record{Step: &history.Step{Name: name, Status: status, Detail: detail, Fault: fault}})
	}
	note(history.Started, "", 0)
	outer, leave := in.undo, in.faults.begin(name, a)
	proof, err := in.run(ctx, a)
	if err == nil {
		leave(in.undo)
	}
	in.undo = outer
	switch t, isTrap := a.(trap); {
	case err == nil && isTrap && !in.Control && t.journalNumber(in) != 0:
		note(history.Armed, proof, t.journalNumber(in))
	case err == nil:
		note(history.Landed, proof, 0)
	case errors.Is(err, errors.ErrUnsupported) || ctx.Err() != nil:
		return err
	case denial(err) != "":
		note(history.Refused, denial(err), 0)
		return fmt.Errorf("%w: %w", ErrRefused, err)
	default:
		note(history.Failed, err.Error(), 0)
		return fmt.Errorf("%s did not land: %w", name, err)
	}
	return nil
}

func (in *Injector) run(ctx context.Context, a action) (proof string, err error) {
	if a == nil {
		return "", errors.New("a step must have exactly one field set")
	}
	// A spec may bring steps that Check has not seen.
	if n, ok := a.(needer); ok {
		if err := n.needs(in); err != nil {
			return "", err
		}
	}
	injecting := ctx
	if _, ok := a.(openEnded); !ok {
		var cancel context.CancelFunc
		injecting, cancel = patience.Within(ctx, injectTimeout)
		defer cancel()
	}
	confirm, err := a.inject(injecting, in)
	if err != nil {
		return "", err
	}
	confirming, cancel := patience.Within(ctx, min(confirmTimeout, in.Deadline))
	defer cancel()
	return confirm(confirming)
}

// An Await lets time pass until nothing is pending.
type Await = func(ctx context.Context, pending func(*history.View) string) error

// onHeal is for what would keep the trial from cleaning up. Deleting the cluster sees to the rest.
func (in *Injector) onHeal(heal func(context.Context) error) { in.heals = append(in.heals, heal) }

// Heal undoes the faults, last first, even after an interrupt.
func (in *Injector) Heal(ctx context.Context) (err error) {
	ctx, cancel := patience.Within(context.WithoutCancel(ctx), confirmTimeout)
	defer cancel()
	for _, heal := range slices.Backward(in.heals) {
		err = errors.Join(err, heal(ctx))
	}
	in.heals = nil
	return err
}

var denied = regexp.MustCompile(`denied (the )?request`)

// denial returns the words of a webhook or an admission policy that has refused a request, or "".
func denial(err error) string {
	if status, ok := errors.AsType[*apierrors.StatusError](err); ok && denied.MatchString(status.ErrStatus.Message) {
		return status.ErrStatus.Message
	}
	return ""
}

// proven is for a step whose inject succeeds only once it has landed.
func proven(format string, args ...any) confirm {
	return func(context.Context) (string, error) { return fmt.Sprintf(format, args...), nil }
}

// once gives the proof when the history shows it. Until then, pending says what is missing.
func (in *Injector) once(proof string, pending func(*history.View) string) confirm {
	return func(ctx context.Context) (string, error) { return proof, in.Pace.Await(ctx, pending) }
}

// allOf wants each of the proofs in turn.
func allOf(confirms ...confirm) confirm {
	return func(ctx context.Context) (_ string, err error) {
		proofs := make([]string, len(confirms))
		for i := 0; i < len(confirms) && err == nil; i++ {
			proofs[i], err = confirms[i](ctx)
		}
		return strings.Join(proofs, "; "), err
	}
}

// poll is for what cannot be watched, such as the state of an agent.
func (in *Injector) poll(ctx context.Context, pending func() (why string, err error)) error {
	last := "nothing was seen"
	err := in.Pace.Poll(ctx, 250*time.Millisecond, func() (bool, error) {
		why, err := pending()
		last = cmp.Or(why, last)
		return why == "", err
	})
	if ctx.Err() != nil {
		return fmt.Errorf("%s: %w", last, context.Cause(ctx))
	}
	return err
}

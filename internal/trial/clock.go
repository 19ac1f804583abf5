package trial

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/samber/lo"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/kubewedge/wedge/infra"
	"github.com/kubewedge/wedge/internal/component"
	"github.com/kubewedge/wedge/internal/machine/pace"
	"github.com/kubewedge/wedge/internal/outcome/results"
	"github.com/kubewedge/wedge/internal/protocol"
)

// AutoRate is the most that --clock auto speeds time up by. Above it, the API server's
// watches would end within a second, which wedge's own client takes for a failure.
const AutoRate = 250

// SetClock speeds the trial up, unless that is known to change its answer. A rate of zero is auto.
func (r *Request) SetClock(rate int, unavailable error, with []*component.Component) {
	if rate == 1 {
		return
	}
	uncovered := results.Uncovered{Scenario: r.Scenario.Requires.RealTime+r.appBackend != ""}
	why := cmp.Or(r.Scenario.Requires.RealTime, r.appBackend)
	for _, c := range with {
		if outside := outsideBackend(c); outside != "" {
			why, uncovered.Components = cmp.Or(why, outside), append(uncovered.Components, c.Name)
		}
	}
	if why != "" {
		r.Result.Uncovered = &uncovered
	}
	if unavailable != nil {
		why = unavailable.Error()
	}
	if r.Result.RealTime = why; why == "" {
		r.Result.Clock = min(cmp.Or(rate, AutoRate), AutoRate)
	}
}

// outsideBackend says so if a call to a backend may be in flight while the whole cluster seems idle.
func outsideBackend(c *component.Component) string {
	if len(c.Backends) == 0 || c.FastClock {
		return ""
	}
	return fmt.Sprintf("%s %s talks to %s, which is not on the faster clock",
		strings.ToLower(c.Kind), c.Name, c.Backends[0].Address)
}

// keepTimeWith keeps to real time for a component that starts programs later. If they
// were not Go, the cluster's timestamps would by then lie in their future.
func (t *Trial) keepTimeWith(c *component.Component, installed *component.Installation) {
	if job := installed.CronJob(); job != "" && !c.FastClock && t.result.Fast() {
		t.injector.Pace.InRealTime()
		t.result.RealTime = fmt.Sprintf("component %s has the CronJob %s, which may not be Go", c.Name, job)
		t.neverSkipped(c.Name)
	}
}

func (t *Trial) noteRealTime() {
	reason, component := t.injector.Pace.RealTime()
	if t.result.RealTime = cmp.Or(t.result.RealTime, reason); component != "" {
		t.neverSkipped(component)
	}
}

// neverSkipped makes the result one of real time, which is then compared with others of its kind.
func (t *Trial) neverSkipped(component string) {
	t.result.Clock, t.result.Uncovered = 1, &results.Uncovered{Components: []string{component}}
}

// ownerOf is called by one goroutine at a time.
func (t *Trial) ownerOf(process infra.Outsider) pace.Owner {
	name, owner := process.Owner, pace.Owner{Name: "a machine"}
	if pod := t.podOf(process.Pod); pod != nil {
		name, owner.Name = pod.Labels[component.Label], "pod "+pod.Namespace+"/"+pod.Name
	}
	all := lo.Compact(append(slices.Clone(t.components), t.app))
	owns := func(c *component.Component) bool {
		return c.Name == name || c.Provisioner != nil && name == protocol.Provisioner
	}
	if c, found := lo.Find(all, owns); found {
		owner = pace.Owner{Name: strings.ToLower(c.Kind) + " " + c.Name, Reactive: c.FastClock}
		owner.Component = lo.Ternary(c == t.app, "", c.Name)
	}
	return owner
}

// podOf asks once about each pod, which may be in a namespace that the history leaves out.
func (t *Trial) podOf(uid string) *corev1.Pod {
	if pod, known := t.pods[uid]; known || uid == "" {
		return pod
	}
	pods, err := t.testbed.Client.CoreV1().Pods("").List(t.watching, metav1.ListOptions{})
	if err != nil {
		return nil
	}
	t.pods[uid] = nil
	for _, pod := range pods.Items {
		t.pods[string(pod.UID)] = &pod
	}
	return t.pods[uid]
}

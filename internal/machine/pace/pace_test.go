package pace

import (
	"cmp"
	"context"
	"io"
	"slices"
	"testing"
	"testing/synctest"
	"time"

	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/kubewedge/wedge/infra"
	"github.com/kubewedge/wedge/internal/base/patience"
	"github.com/kubewedge/wedge/internal/model/history"
	"github.com/kubewedge/wedge/internal/model/state"
)

const rate = 200

// A fixture is a pacer with a clock that does as it is told. It must be made in a synctest bubble.
type fixture struct {
	*WithT
	*Pacer
	infra.Clock
	t     *testing.T
	began time.Time
	// The cluster is busy until then, and has the outsider from and to those times.
	busyUntil, from, to time.Duration
	jumps               []time.Duration
	// timer ends each jump that would be longer, if it is set.
	timer time.Duration
}

func newFixture(t *testing.T, owner Owner) *fixture {
	f := &fixture{WithT: NewWithT(t), t: t, began: time.Now()}
	f.Pacer = New(history.NewRecorder(io.Discard), f, rate, func(infra.Outsider) Owner { return owner })
	f.history.Append(history.Record{Phase: history.Observing})
	return f
}

func (f *fixture) Idle() (bool, []infra.Outsider) {
	var outsiders []infra.Outsider
	if now := time.Since(f.began); f.from <= now && now < f.to {
		outsiders = []infra.Outsider{{PID: 7, Program: "python3"}}
	}
	return time.Since(f.began) >= f.busyUntil, outsiders
}

func (f *fixture) Advance(most time.Duration) time.Duration {
	f.jumps = append(f.jumps, most)
	return min(most, cmp.Or(f.timer, most))
}

// wait returns the real time in which so much cluster time passes.
func (f *fixture) wait(d time.Duration) time.Duration {
	began, end := time.Now(), f.history.Now()+d
	f.Expect(f.Until(f.t.Context(), end, func(_ *history.View, now time.Duration) bool { return now >= end })).To(Succeed())
	f.Expect(f.history.Now()).To(BeNumerically("~", end, realTick), "nothing is skipped beyond the limit")
	return time.Since(began)
}

func TestOnlyWaitingIsSkipped(t *testing.T) {
	const wait = 400 * time.Second
	for name, c := range map[string]struct {
		owner               Owner
		busyUntil, from, to time.Duration
		pinned, named       bool
		want                time.Duration
	}{
		"an idle cluster":      {want: wait / rate},
		"one at work":          {busyUntil: time.Minute, want: time.Minute + wait/rate},
		"a call by wedge":      {pinned: true, want: wait},
		"a mount":              {to: time.Second, want: time.Second + wait/rate},
		"a script that ends":   {to: 20 * time.Second, want: 20*time.Second + wait/rate, named: true},
		"a server":             {to: time.Hour, want: wait, named: true},
		"one that only reacts": {owner: Owner{Reactive: true}, to: time.Hour, want: reaction + wait/reactiveRate},
		"a component that is not Go, and is down for a while": {
			owner: Owner{Component: "remedy"}, to: 20 * time.Second, want: wait, named: true,
		},
		"a tool that a component starts later": {
			owner: Owner{Component: "remedy"}, from: time.Second, to: 21 * time.Second, want: 20*time.Second + wait/rate, named: true,
		},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				f := newFixture(t, c.owner)
				f.busyUntil, f.from, f.to = c.busyUntil, c.from, c.to
				if c.pinned {
					defer f.InRealTime()()
				}
				f.Expect(f.wait(wait)).To(BeNumerically("~", c.want, time.Second))
				reason, _ := f.RealTime()
				f.Expect(reason != "").To(Equal(c.named), reason)
			})
		})
	}
}

func TestStridesStartSmallAfterAChange(t *testing.T) {
	node := func(beat int64, ready corev1.ConditionStatus) *corev1.Node {
		conditions := []corev1.NodeCondition{{Status: ready, LastHeartbeatTime: metav1.Unix(beat, 0)}}
		return &corev1.Node{Status: corev1.NodeStatus{Conditions: conditions}}
	}
	synctest.Test(t, func(t *testing.T) {
		f := newFixture(t, Owner{})
		for i, c := range []struct {
			object state.Object
			want   time.Duration
		}{
			{&corev1.Pod{}, shortestStride}, {&corev1.Event{}, longStride},
			{node(1, "True"), shortestStride}, {node(2, "True"), longStride}, {node(3, "False"), shortestStride},
		} {
			f.jumps = nil
			f.history.Append(history.Record{Object: &history.Change{Object: c.object}})
			f.wait(calm + longStride)
			f.Expect(f.jumps[0]).To(And(BeNumerically("<=", c.want), BeNumerically(">=", c.want/2)), "change %d", i)
		}
	})
}

// The garbage collector of pods looks every 20 s for a node that it put in quarantine for 40 s.
func TestATimerThatIsSetAgainFiresAfterOneThatCoversTheSameTime(t *testing.T) {
	NewWithT(t).Expect(2 * firesAfter(20*time.Second, mediumStride)).To(BeNumerically(">", firesAfter(40*time.Second, mediumStride)))
}

func firesAfter(period, stride time.Duration) time.Duration { return (period/stride + 1) * stride }

func TestKubernetesLoopsAreSlowedByLessThanAnEighth(t *testing.T) {
	for _, stride := range []time.Duration{mediumStride, longStride} {
		for _, period := range []time.Duration{5 * time.Second, 10 * time.Second, 20 * time.Second, time.Minute} {
			NewWithT(t).Expect(firesAfter(period, stride)).To(BeNumerically("<", period+period/8), "%s at %s", period, stride)
		}
	}
}

func TestAStrideEndsJustAfterEachWholeMinuteOfStillness(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		f := newFixture(t, Owner{})
		f.wait(17 * time.Second)
		f.history.Append(history.Record{Object: &history.Change{Object: &corev1.Pod{}}})
		changed := f.history.Now()
		for _, timeout := range []time.Duration{5 * time.Minute, 6 * time.Minute, 10 * time.Minute} {
			due := changed + timeout + aftermath/2
			f.Expect(f.Until(t.Context(), noLimit, func(_ *history.View, now time.Duration) bool { return now >= due })).To(Succeed())
			f.Expect(f.history.Now() - due).To(BeNumerically("<", aftermath))
			f.Expect(f.jumps[len(f.jumps)-1]).To(BeNumerically("~", longestStride, shortestStride))
		}
	})
}

func TestAStrideThatATimerCutsShortIsFinished(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		f := newFixture(t, Owner{})
		f.timer = time.Second
		f.wait(calm / 2)
		whole := slices.IndexFunc(f.jumps, func(most time.Duration) bool { return most > mediumStride-shortestStride })
		for i, most := range f.jumps[whole : whole+9] {
			f.Expect(most).To(BeNumerically("~", mediumStride-time.Duration(i%3)*f.timer, shortestStride), "jump %d", i)
		}
	})
}

func TestASleeperWakesOnTime(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		f, woke := newFixture(t, Owner{}), make(chan time.Duration, 1)
		go func() {
			f.Expect(f.history.Sleep(t.Context(), 45*time.Second)).To(Succeed())
			woke <- f.history.Now()
		}()
		f.wait(time.Minute)
		f.Expect(<-woke).To(BeNumerically("~", 45*time.Second, time.Millisecond))
	})
}

func TestAWaitGivesUpAtTheSameClusterTimeWhetherItSkipsOrNot(t *testing.T) {
	for _, outsiderUntil := range []time.Duration{0, time.Hour} {
		synctest.Test(t, func(t *testing.T) {
			f := newFixture(t, Owner{})
			f.to = outsiderUntil
			ctx, cancel := patience.Within(patience.OnClock(t.Context(), f.history.Sleep), 2*time.Minute)
			defer cancel()
			f.Expect(f.Await(ctx, func(*history.View) string { return "never" })).To(MatchError(context.DeadlineExceeded))
			f.Expect(f.history.Now()).To(BeNumerically("~", 2*time.Minute, realTick))

			f.Expect(f.UntilQuiet(t.Context(), 5*time.Minute, func(*history.View) bool { return false })).To(Succeed())
			f.Expect(f.history.Now()).To(BeNumerically("~", 7*time.Minute, longestStride))
		})
	}
}

func TestNoStrideIsLongerThanAProbesPeriod(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		f, probed := newFixture(t, Owner{}), corev1.Container{StartupProbe: &corev1.Probe{PeriodSeconds: 2}}
		pod := &corev1.Pod{Spec: corev1.PodSpec{NodeName: "a-1", Containers: []corev1.Container{probed}}}
		f.history.Append(history.Record{Object: &history.Change{Object: pod}})
		f.wait(2 * calm)
		f.Expect(slices.Max(f.jumps)).To(And(BeNumerically("<=", 2*time.Second), BeNumerically(">", time.Second)))

		// A startup probe is not made again once it has passed.
		pod = pod.DeepCopy()
		pod.Status.ContainerStatuses = []corev1.ContainerStatus{{Started: new(true)}}
		f.history.Append(history.Record{Object: &history.Change{Object: pod}})
		f.wait(4 * calm)
		f.Expect(slices.Max(f.jumps)).To(BeNumerically(">", 4*time.Second))
	})
}

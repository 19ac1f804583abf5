package observe

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"regexp"
	"slices"
	"strconv"
	"sync/atomic"
	"time"

	"github.com/samber/lo"
	corev1 "k8s.io/api/core/v1"

	"github.com/kubewedge/wedge/internal/base/patience"
	"github.com/kubewedge/wedge/internal/kube"
	"github.com/kubewedge/wedge/internal/model/history"
	"github.com/kubewedge/wedge/internal/model/redact"
)

const commandTimeout = 15 * time.Second

var (
	// A record is nine digits, which fit a column of text or of integers and need no quotes. They start at
	// random, so that what an earlier trial left in a backend outside the cluster passes for none of this one's.
	firstRecord = 100_000_000 + rand.IntN(800_000_000)
	recordsMade atomic.Int64

	digits    = regexp.MustCompile(`\d+`)
	noProgram = regexp.MustCompile(`exec: ".*": .*(not found|no such file|permission denied)|` +
		`executable file .* not found`)
)

func nextRecord() int { return firstRecord + int(recordsMade.Add(1)) }

// attempt writes a record, or reads all if it is zero, and puts what came of that in the history.
func (w *writer) attempt(ctx context.Context, pod *corev1.Pod, record int) {
	attempt := &history.Write{
		Workload: w.workload, Pod: pod.Name, PodUID: string(pod.UID), Node: pod.Spec.NodeName,
		Claims: slices.Sorted(slices.Values(history.ClaimsOf(pod))), Began: w.history.Now(), Record: record,
	}
	command := w.commands.Read
	if record != 0 {
		command = w.commands.Command(record)
	}
	named := func(c corev1.Container) bool { return c.Name == w.commands.Container }
	containers := slices.Concat(pod.Spec.Containers, pod.Spec.InitContainers)
	if name := w.commands.Container; name != "" && !slices.ContainsFunc(containers, named) {
		attempt.Ended, attempt.Error = history.NoCommand, "could not start: the pod has no container "+name
		w.history.Append(history.Record{Write: attempt})
		return
	}
	running, cancel := patience.Within(patience.OnClock(ctx, w.history.Sleep), commandTimeout)
	defer cancel()
	output, err := w.exec(running, pod, command)
	if ctx.Err() != nil && err != nil {
		return
	} else if err != nil {
		err = cmp.Or(context.Cause(running), err)
	}
	if attempt.Ended, attempt.Error = ending(output, err); record == 0 && attempt.Ended == history.Done {
		attempt.Found = recordsIn(output.Stdout, firstRecord+1, firstRecord+int(recordsMade.Load()))
	}
	w.history.Append(history.Record{Write: attempt})
}

// ending also completes the sentence "the command ...".
func ending(output kube.Output, err error) (history.Ending, string) {
	switch {
	case errors.Is(err, context.DeadlineExceeded):
		return history.TimedOut, fmt.Sprint("did not end within ", commandTimeout)
	case err != nil && noProgram.MatchString(err.Error()):
		return history.NoCommand, "could not start: " + noProgram.FindString(err.Error())
	case err != nil:
		return history.Unreached, "got no answer: " + err.Error()
	case output.Status == 0:
		return history.Done, ""
	}
	why := fmt.Sprint("exited with ", output.Status)
	if said := quote(cmp.Or(output.Stderr, output.Stdout)); said != "" {
		why += ": " + said
	}
	// These are a shell's statuses for a program that it cannot run, and cannot find.
	if output.Status == 126 || output.Status == 127 {
		return history.NoCommand, why
	}
	return history.Declined, why
}

// quote redacts before it cuts, since the end of a key is not known for one without its beginning.
func quote(output string) string {
	return history.LastLines(redact.Text(output[max(0, len(output)-16<<10):]))
}

// recordsIn finds the numbers from first to last, whatever quotes, padding, columns or other rows surround them.
func recordsIn(output string, first, last int) history.Runs {
	var found []int
	for _, word := range digits.FindAllString(output, -1) {
		if n, err := strconv.Atoi(word); err == nil && first <= n && n <= last {
			found = append(found, n)
		}
	}
	return history.RunsOf(found)
}

// watchSetUp gives up on commands that do not work, without waiting for the set-up to time out.
func (w *writer) watchSetUp(ctx context.Context) {
	firstWrites := 0
	for ready, over := time.Now(), false; !over && ctx.Err() == nil; {
		var failed string
		changed := w.history.Read(func(v *history.View, _ time.Duration) {
			why := v.WhyNoWrites(w.workload)
			starting := func(workload string) bool { return v.WhyPodsUnwell(workload) != "" }
			app, settingUp, before := lo.FromPtr(v.Apps[w.workload]), v.Phase == history.SettingUp, firstWrites
			firstWrites = lo.SumBy(app.Replicas, func(r *history.Replica) int {
				return min(r.Acknowledged, history.FirstWrites)
			})
			// An app that a step deploys may be meant to fail, but not for want of a program.
			switch over = !settingUp && app.Proven(); {
			case over || why == "" || lo.SomeBy(lo.Keys(v.Workloads), starting):
				ready = time.Now()
			case app.Hopeless():
				failed = why
			case !settingUp || firstWrites > before:
				ready = time.Now()
			case time.Since(ready) > setUpPatience:
				failed = fmt.Sprintf("%s (there was no progress for %s; a slow starter needs a readiness probe)",
					why, setUpPatience)
			}
		})
		if failed != "" {
			w.history.Append(history.Record{Abort: &history.Abort{Cause: history.Precondition, Reason: failed}})
			return
		}
		select {
		case <-changed:
		case <-time.After(writePeriod):
		case <-ctx.Done():
		}
	}
}

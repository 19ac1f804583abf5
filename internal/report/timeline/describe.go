package timeline

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/samber/lo"
	corev1 "k8s.io/api/core/v1"

	"github.com/kubewedge/wedge/internal/model/failure"
	"github.com/kubewedge/wedge/internal/model/history"
	"github.com/kubewedge/wedge/internal/protocol"
)

// describe puts a record in words, and says whether it belongs in the log.
func describe(r history.Record) (text string, notable bool) {
	switch {
	case r.Step != nil:
		return join(r.Step.Name+" "+string(r.Step.Status), r.Step.Detail), r.Step.Status != history.Started
	case r.Abort != nil:
		return join("no answer", r.Abort.Reason), true
	case r.Machine != nil:
		return fmt.Sprintf("machine %s is %s", r.Machine.Node, r.Machine.State), true
	case r.Disk != nil:
		disk := lo.Ternary(r.Disk.Disk == "", "", " of disk "+r.Disk.Disk)
		call := strings.TrimSpace(r.Disk.Call + disk + " " + r.Disk.Node)
		if r.Disk.Mounted {
			call += ", which had it mounted"
		}
		if r.Disk.ByStep {
			call += ", by a step"
		}
		return join(call, r.Disk.Error), r.Disk.Error != "" || r.Disk.Mounted || r.Disk.ByStep
	case r.Reclaim != nil:
		return join(r.Reclaim.Volume+" "+ofReclaim(r.Reclaim.Reclaim).Label, r.Reclaim.Output), true
	case r.Ledger != nil:
		return describeLedger(r.Ledger), r.Ledger.Kind == protocol.LedgerFailed
	case r.Write != nil:
		return describeWrite(r.Write), r.Write.Ended != history.Done
	case r.Request != nil:
		return r.Request.String(), true
	case r.Call != nil:
		return r.Call.String() + lo.Ternary(r.Call.Held, " is held", " succeeded"), true
	case r.Output != nil:
		return join("container "+r.Output.Container+" printed", r.Output.Output), false
	case r.Survey != nil && r.Survey.Output != nil:
		ran := r.Survey.Output
		said := history.LastLines(ran.Stdout + "\n" + ran.Stderr)
		return join(fmt.Sprintf("command %s exited with %d", ran.Name, ran.Status), said), false
	case r.Check != nil:
		return join(r.Check.Rule+" "+ofCheck(r.Check).Label, r.Check.Message), true
	case r.Backend != nil:
		return fmt.Sprintf("disks left in the backend: %d", len(r.Backend.Disks)), false
	case r.Object != nil:
		if e, ok := r.Object.Object.(*corev1.Event); ok {
			text = fmt.Sprintf("%s %s: %s: %s", e.InvolvedObject.Kind, e.InvolvedObject.Name, e.Reason, e.Message)
			bears := e.InvolvedObject.Namespace != "" || failure.WarnsOfStorage(e)
			return text, e.Type == corev1.EventTypeWarning && bears
		}
		return r.Object.Object.GetName() + lo.Ternary(r.Object.Deleted, " was deleted", " changed"), false
	default:
		return join("record", string(r.Phase)), false
	}
}

// topicOf is the same for records that say one thing in many wordings, of which the log has the first. It may be empty.
func topicOf(r history.Record) string {
	switch {
	case r.Request != nil:
		return fmt.Sprint("fault ", r.Request.Fault)
	case r.Write != nil:
		return fmt.Sprint(r.Write.PodUID, r.Write.Ended, r.Write.Record == 0)
	}
	return ""
}

func describeWrite(w *history.Write) string {
	who := fmt.Sprintf("%s on %s", w.Pod, w.Node)
	switch {
	case w.Acknowledged():
		return fmt.Sprintf("%s acknowledged record %d", who, w.Record)
	case w.Ended == history.Done:
		return fmt.Sprintf("%s was read, and held %d of wedge's records", who, w.Found.Count())
	}
	return fmt.Sprintf("the %s command in %s %s", lo.Ternary(w.Record == 0, "read", "write"), who, w.Error)
}

func describeLedger(l *history.Ledger) string {
	who := fmt.Sprintf("%s on %s", l.Pod, l.Node)
	switch l.Kind {
	case protocol.LedgerAck:
		return fmt.Sprintf("%s wrote record %d to %s", who, l.Record, l.Claim)
	case protocol.LedgerRead:
		var runs []string
		for _, run := range l.Found {
			runs = append(runs, fmt.Sprintf("records %d-%d of %s", run.First, run.Last, run.Claim))
		}
		return fmt.Sprintf("%s read %s and found %s", who, l.Claim, cmp.Or(strings.Join(runs, ", "), "nothing"))
	default:
		return join(who+" failed", l.Error)
	}
}

func join(text, detail string) string { return lo.Ternary(detail == "", text, text+": "+detail) }

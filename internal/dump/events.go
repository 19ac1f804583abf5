package dump

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/kubewedge/wedge/internal/failure"
	"github.com/kubewedge/wedge/internal/state"
)

const (
	age = `(?:(?:\d+[ydhms])+|<unknown>|<invalid>)`
	// repeatedAge captures the age of an event's last occurrence and of its first.
	repeatedAge = `(` + age + `)(?:\s+\(x\d+\s+over\s+(` + age + `)\))?`
)

var (
	agePart = regexp.MustCompile(`(\d{1,6})([ydhms])`)
	units   = map[string]time.Duration{"y": 365 * 24 * time.Hour, "d": 24 * time.Hour, "h": time.Hour, "m": time.Minute, "s": time.Second}
)

// ago reads one of kubectl's ages, such as 2d3h. An unknown age counts as none.
func ago(text string) metav1.Time {
	var total time.Duration
	for _, part := range agePart.FindAllStringSubmatch(text, 4) {
		count, _ := strconv.Atoi(part[1]) // It has at most six digits.
		total += time.Duration(min(int64(count), int64(20*units["y"]/units[part[2]]))) * units[part[2]]
	}
	return metav1.NewTime(pasted.Add(-total))
}

// A describedEvent is a row of an Events table.
type describedEvent struct{ kind, reason, last, first, message string }

// The source is such as "kubelet, node-1" before 1.19, and may be blank.
var eventRow = regexp.MustCompile(`^(Normal|Warning)\s+(\w+)\s+` + repeatedAge + `\s+(?:[a-z][-\w./]*(?:,\s+\S+)?\s+)?(.*)$`)

func parseEvent(text string) (describedEvent, bool) {
	found := eventRow.FindStringSubmatch(text)
	if found == nil {
		return describedEvent{}, false
	}
	return describedEvent{found[1], found[2], found[3], found[4], found[5]}, true
}

func (s *store) putEvents(kind, namespace, name string, rows []describedEvent) error {
	for _, row := range rows {
		event := &corev1.Event{Type: row.kind, Reason: row.reason, Message: row.message, LastTimestamp: ago(row.last), FirstTimestamp: ago(row.last)}
		if row.first != "" {
			event.FirstTimestamp = ago(row.first)
		}
		// Names in the order of the input settle which of two events of one age is the later.
		event.Name, event.Namespace = fmt.Sprintf("%s.%08d", name, s.objects), namespace
		event.InvolvedObject = corev1.ObjectReference{Kind: kind, Name: name}
		if about, _ := state.KindNamed(kind); about.Namespaced {
			event.InvolvedObject.Namespace = namespace
		}
		if err := s.put(event, Row); err != nil {
			return err
		}
	}
	return nil
}

// Unnamed stands for a pod whose events were pasted without its name.
const Unnamed = "(unnamed)"

const maxLoose = 10_000

func (s *scanner) looseEvent(text string) (bool, error) {
	event, ok := parseEvent(text)
	if ok {
		s.loose = append(s.loose, event)
	}
	if len(s.loose) > maxLoose {
		return ok, s.adoptLoose()
	}
	return ok, nil
}

var quoted = regexp.MustCompile(`(?:Multi-Attach error|Waiting for detach) for volume ".*|0/\d+ nodes are available: .*|\d+ node\(s\) (?:had volume node affinity conflict|didn't match PersistentVolume's node affinity).*`)

// quotedMessage takes an event's message that someone has quoted on its own.
func (s *scanner) quotedMessage(text string) {
	message := strings.TrimRight(quoted.FindString(text), "`")
	if message == "" {
		return
	}
	reason := "FailedScheduling"
	if failure.IsBlockedAttach(message) {
		reason = "FailedAttachVolume"
	}
	s.quotes = append(s.quotes[:min(len(s.quotes), maxLoose)], describedEvent{kind: corev1.EventTypeWarning, reason: reason, message: message})
}

var (
	assigned = regexp.MustCompile(`^Successfully assigned (\S+)/(\S+) to `)
	forPod   = regexp.MustCompile(`for pod "([-.a-z0-9]+)_([-a-z0-9]+)\(`)
)

// adoptLoose files the loose events under the pod that one of them names.
func (s *scanner) adoptLoose() error {
	rows, namespace, name := s.loose, s.namespace, ""
	s.loose = nil
	for _, row := range rows {
		if found := assigned.FindStringSubmatch(row.message); found != nil {
			namespace, name = found[1], found[2]
		} else if found := forPod.FindStringSubmatch(row.message); found != nil {
			namespace, name = found[2], found[1]
		}
	}
	if name == "" {
		s.nameless = append(s.nameless[:min(len(s.nameless), maxLoose)], rows...)
		return nil
	}
	return s.putEvents("Pod", namespace, name, rows)
}

// adoptNameless gives the events of no pod to the only one that waits, if
// there is one. Quotes in prose may tell of last week, so they count only where
// the input has no events and does not show every pod to have started.
func (s *store) adoptNameless() error {
	var pods []*corev1.Pod
	for _, next := range s.homeless {
		if pod, ok := next.object.(*corev1.Pod); ok && next.detail != Manifest {
			pods = append(pods, pod)
		}
	}
	for _, pod := range s.dump.State.Pods {
		pods = append(pods, pod)
	}
	waiting := only(pods, failure.Waiting)
	rows := s.nameless
	if len(rows) == 0 && !s.dump.Has("Event") && (len(pods) == 0 || len(waiting) > 0) {
		rows = s.quotes
	}
	namespace, name := "", Unnamed
	if len(waiting) == 1 {
		namespace, name = waiting[0].Namespace, waiting[0].Name
	}
	return s.putEvents("Pod", namespace, name, rows)
}

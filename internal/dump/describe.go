package dump

import (
	"regexp"
	"slices"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/kubewedge/wedge/internal/state"
)

// A field is one line of `kubectl describe`. Pastes lose their indentation, so
// only order and wording say what a line belongs to.
type field struct {
	// key is empty on a line that continues a list, or is a row of a table.
	key, value string
	text       string
}

var fieldKey = regexp.MustCompile(`^([A-Z][-A-Za-z0-9 ]{0,40}):(?:\s+|$)`)

func parseField(text string) field {
	if found := fieldKey.FindStringSubmatch(text[:min(len(text), 200)]); found != nil {
		return field{found[1], strings.TrimSpace(text[len(found[0]):]), text}
	}
	return field{value: text, text: text}
}

// A description is the lines about one object.
type description []field

func (d description) index(key string) int {
	return slices.IndexFunc(d, func(f field) bool { return f.key == key })
}

func (d description) has(keys ...string) bool {
	return slices.ContainsFunc(d, func(f field) bool { return slices.Contains(keys, f.key) })
}

// get returns the first value of a key.
func (d description) get(key string) string {
	if i := d.index(key); i >= 0 && !isNone(d[i].value) {
		return d[i].value
	}
	return ""
}

func isNone(value string) bool { return value == "<none>" || value == "<unset>" || value == "<nil>" }

// after returns the lines that follow a key.
func (d description) after(key string) description {
	if i := d.index(key); i >= 0 {
		return d[i+1:]
	}
	return nil
}

// before returns the lines up to the first of some keys.
func (d description) before(keys ...string) description {
	if i := slices.IndexFunc(d, func(f field) bool { return slices.Contains(keys, f.key) }); i >= 0 {
		return d[:i]
	}
	return d
}

// list returns a key's value and the lines that continue it.
func (d description) list(key string) []string {
	var values []string
	if value := d.get(key); value != "" {
		values = append(values, value)
	}
	for _, f := range d.after(key) {
		if f.key != "" {
			break
		}
		values = append(values, f.value)
	}
	return values
}

// pairs reads KEY=VALUE lines, and the KEY: VALUE lines of annotations.
func (d description) pairs(key string) map[string]string {
	var pairs map[string]string
	values := d.list(key)
	for i, value := range values {
		cut := strings.IndexAny(value, "=:")
		if cut <= 0 || strings.Contains(value[:cut], " ") {
			continue
		}
		if pairs == nil {
			pairs = map[string]string{}
		}
		pairs[value[:cut]] = strings.TrimSpace(value[cut+1:])
		// kubectl moves a long annotation's value to the next line.
		if cut == len(value)-1 && value[cut] == ':' && i+1 < len(values) {
			pairs[value[:cut]] = values[i+1]
		}
	}
	return pairs
}

var lasts = regexp.MustCompile(`^Terminating(?: \(lasts (\S+)\))?`)

func (d description) meta() metav1.ObjectMeta {
	meta := metav1.ObjectMeta{
		Name: d.get("Name"), Namespace: d.get("Namespace"), Labels: d.pairs("Labels"), Annotations: d.pairs("Annotations"),
		Finalizers: strings.Fields(strings.Trim(d.get("Finalizers"), "[]")), CreationTimestamp: parseTime(d.get("CreationTimestamp")),
	}
	if found := lasts.FindStringSubmatch(d.get("Status")); found != nil {
		meta.DeletionTimestamp = new(ago(found[1]))
	} else if stamp := parseTime(d.get("Deletion Timestamp")); !stamp.IsZero() {
		meta.DeletionTimestamp = &stamp
	}
	if kind, name, ok := strings.Cut(d.get("Controlled By"), "/"); ok {
		meta.OwnerReferences = []metav1.OwnerReference{{Kind: kind, Name: name, Controller: new(true)}}
	}
	return meta
}

func parseTime(text string) metav1.Time {
	for _, layout := range []string{time.RFC1123Z, time.RFC3339} {
		if t, err := time.Parse(layout, strings.Join(strings.Fields(text), " ")); err == nil {
			return metav1.NewTime(t)
		}
	}
	return metav1.Time{}
}

// opensDescription tells an object's first line from the Name of something inside one.
func (s *scanner) opensDescription(text string) bool {
	if !strings.HasPrefix(text, "Name:") || len(strings.Fields(text)) != 2 {
		return false
	}
	return slices.Contains([]string{"Namespace", "Labels", "Roles", "Role", "IsDefaultClass", "Node", "Status"}, parseField(s.peek()).key)
}

// description reads about one object, up to whatever starts something else.
func (s *scanner) description(first line) error {
	d := description{parseField(strings.TrimSpace(first.text))}
	base, size, inEvents := indentOf(first.text), 0, false
	for {
		l, ok := s.line()
		text := strings.TrimSpace(l.text)
		if !ok {
			break
		}
		if text == "" {
			continue
		}
		// An annotation's value may be JSON or YAML.
		inValue := d[len(d)-1].key == "" && strings.HasSuffix(d[len(d)-1].text, ":") || strings.HasSuffix(d[len(d)-1].value, ":") ||
			!inEvents && indentOf(l.text) > base
		if s.opensDescription(text) || !inValue && len(text) < maxRow && startsSomethingElse(text, inEvents) {
			s.unread(l)
			break
		}
		if size += len(text) + 48; size > maxObject {
			return errTooLarge
		}
		f := parseField(text)
		d, inEvents = append(d, f), inEvents || f.key == "Events"
	}
	object := d.before("Events").object()
	if object == nil {
		return nil
	}
	kind, _ := state.KindOf(object)
	if kind.Namespaced && object.GetNamespace() == "" {
		object.SetNamespace(s.namespace)
	}
	var events []describedEvent
	for _, f := range d.after("Events") {
		if event, ok := parseEvent(f.text); ok {
			events = append(events, event)
		} else if err := s.remark(f.text); err != nil {
			return err
		}
	}
	if err := s.putEvents(kind.Name, object.GetNamespace(), object.GetName(), events); err != nil {
		return err
	}
	return s.keep(object, Described)
}

var tableHeader = regexp.MustCompile(`^(?:NAMESPACE|NAME|LAST SEEN)\s+[A-Z]{2}`)

func startsSomethingElse(text string, inEvents bool) bool {
	if command.MatchString(text) || tableHeader.MatchString(text) || mountRow.MatchString(text) || strings.HasPrefix(text, "```") {
		return true
	}
	return text == "{" || strings.HasPrefix(text, "apiVersion:") || inEvents && (text == "Events:" || opensJSON(text) || isRow(text))
}

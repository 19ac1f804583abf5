package trial

import (
	"encoding/json"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/yaml"

	"github.com/kubewedge/wedge/internal/atomicfile"
	"github.com/kubewedge/wedge/internal/history"
	"github.com/kubewedge/wedge/internal/results"
	"github.com/kubewedge/wedge/internal/state"
	"github.com/kubewedge/wedge/scenarios"
)

func (t *Trial) save(name string, data []byte) error {
	return atomicfile.Write(filepath.Join(t.request.Dir, name), []byte(t.redact(string(data))), 0o644)
}

// saveScenario leaves out inline manifests, which may hold Secrets and which the judge does not need.
func (t *Trial) saveScenario() error {
	var stored scenarios.Scenario
	copied, err := json.Marshal(t.request.Scenario)
	if err := errors.Join(err, json.Unmarshal(copied, &stored)); err != nil {
		return err
	}
	stored.Control = scenarios.Control{}
	for w := range stored.Workloads() {
		if w.Manifests != "" {
			w.Manifests = "# left out"
		}
	}
	data, err := stored.YAML()
	if err != nil {
		return err
	}
	return t.save(results.ScenarioFileName, data)
}

// saveObjects writes a List, as kubectl get -o yaml would.
func (t *Trial) saveObjects() error {
	list := corev1.List{TypeMeta: metav1.TypeMeta{APIVersion: "v1", Kind: "List"}}
	list.Items = history.Look(t.history, func(v *history.View) (items []runtime.RawExtension) {
		for _, kind := range state.Kinds {
			for _, object := range kind.Objects(&v.State) {
				typed := object.DeepCopyObject()
				typed.GetObjectKind().SetGroupVersionKind(kind.GroupVersionKind())
				items = append(items, runtime.RawExtension{Object: typed})
			}
		}
		return items
	})
	data, err := yaml.Marshal(list)
	if err != nil {
		return err
	}
	return t.save(results.ObjectsFileName, data)
}

// redact removes the components' credentials.
func (t *Trial) redact(text string) string {
	for _, c := range t.components {
		text = c.Redact(text)
	}
	return text
}

// A redactor must be given whole records.
type redactor struct {
	trial *Trial
	out   io.Writer
}

func (r redactor) Write(record []byte) (int, error) {
	_, err := io.WriteString(r.out, r.trial.redact(string(record)))
	return len(record), err
}

func (t *Trial) redactResult() {
	t.result.Reason = t.redact(t.result.Reason)
	for i, line := range t.result.Evidence {
		t.result.Evidence[i] = t.redact(line)
	}
}

func (t *Trial) redactFiles(dir string) error {
	if len(t.components) == 0 {
		return nil
	}
	return filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		if errors.Is(err, fs.ErrNotExist) {
			return nil
		} else if err != nil || !entry.Type().IsRegular() {
			return err
		}
		data, err := os.ReadFile(path)
		if clean := t.redact(string(data)); err == nil && clean != string(data) {
			return atomicfile.Write(path, []byte(clean), 0o644)
		}
		return err
	})
}

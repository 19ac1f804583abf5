package component

import (
	"context"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/kubewedge/wedge/internal/base/yamlfile"
	"github.com/kubewedge/wedge/internal/component/helm"
	"github.com/kubewedge/wedge/internal/model/history"
	"github.com/kubewedge/wedge/scenarios"
)

// WorkloadKind is what the file of the user's app says that it is.
const WorkloadKind = "Workload"

// appLabel holds the app's name on each of its objects and pods.
const appLabel = "wedge.dev/app"

// A Workload is your own app, which takes the ledger's place. It is installed in the
// trial's namespace, and its claims get the class under test. Paths are relative to its file.
type Workload struct {
	yamlfile.Header `yaml:",inline"`
	// Name is a DNS label, by which results know the app.
	Name string `yaml:"name"`
	// Summary says what it is, in a sentence.
	Summary string `yaml:"summary,omitempty"`
	// Parameters have defaults that --set KEY=VALUE overrides. ${KEY} stands for
	// the value, in this file and in manifests.
	Parameters map[string]string `yaml:"parameters,omitempty"`

	// Manifests are YAML or JSON files, or folders of them.
	Manifests []string `yaml:"manifests,omitempty"`
	// Kustomize is a folder with a kustomization.yaml.
	Kustomize string `yaml:"kustomize,omitempty"`
	// Helm is a chart, which is installed as `helm install` does it.
	Helm *helm.Chart `yaml:"helm,omitempty"`
	// Images says where images come from. Any that pods name and this does not
	// come from their registry.
	Images []Image `yaml:"images,omitempty"`
	// Credentials are taken from the environment, and kept out of all results.
	Credentials []Credential `yaml:"credentials,omitempty"`
	// Backends are the only addresses outside the cluster that pods can reach.
	Backends []Backend `yaml:"backends,omitempty"`

	// Main names the Deployment, StatefulSet or Pod that faults are aimed at, and that writes
	// run in. The default is the first that has a claim. The pods of the others count towards health.
	Main string `yaml:"main,omitempty"`
	// Writes turn on the rules about acknowledged writes.
	Writes *scenarios.Writes `yaml:"writes,omitempty"`
	// Ready adds to the wait for the app's pods. Its timeout, or else 2m, is also added to each scenario's deadline.
	Ready Readiness `yaml:"ready,omitempty"`
	// FastClock is the author's word that programs which are not Go, and backends, only react to what they
	// see. The clock then skips past them. Go programs join the clock by themselves.
	FastClock bool `yaml:"fastClock,omitempty"`
}

// LoadApp reads a Workload file, or a folder with a workload.yaml. The app is
// prepared and installed as a component is, and so it has that type.
func LoadApp(file string, set []string) (*Component, error) {
	_, app, err := LoadWithApp(nil, file, set)
	return app, err
}

func (c *Component) decodeWorkload(document yamlfile.Document) error {
	w := new(Workload)
	if err := document.Decode(WorkloadKind, w); err != nil {
		return err
	}
	*c = Component{
		Kind: WorkloadKind, Source: c.Source, workload: w, Name: w.Name, Summary: w.Summary, Parameters: w.Parameters,
		Manifests: w.Manifests, Kustomize: w.Kustomize, Helm: w.Helm, Images: w.Images,
		Credentials: w.Credentials, Backends: w.Backends, Ready: w.Ready, FastClock: w.FastClock,
	}
	return nil
}

func (r *validator) checkWorkload() {
	w := r.workload
	if w == nil {
		return
	}
	r.require(r.hasObjects(), "name", "nothing is installed; give manifests, kustomize or helm")
	r.require(r.Name != history.Bystander, "name", "%s is the name of a pod of wedge's own; choose another", r.Name)
	w.Main = expand(w.Main, r.Parameters)
	if w.Writes != nil {
		// An unknown placeholder may be a shell's.
		yamlfile.Rewrite(w.Writes, func(_, text string) string { return expand(text, r.Parameters) })
		w.Writes.Check(func(field string, err error) { r.report("writes."+field, err) })
	}
}

// An AppSite is where a trial wants the user's app.
type AppSite struct {
	Namespace string
	// Fit places an object's pods and gives its claims their class. It may refuse the object.
	Fit func(object *unstructured.Unstructured, namespaced bool) error
	// MayNotStart ends the install once the objects exist, for an app that a fault lies in wait for.
	MayNotStart bool
}

// AsApp installs a Workload.
func AsApp(site AppSite) Option {
	return func(in *Installation) { in.app, in.labels = &site, map[string]string{appLabel: in.component.Name} }
}

// namespace takes the objects that name none.
func (in *Installation) namespace() string {
	if in.app != nil {
		return in.app.Namespace
	}
	return in.component.Namespace
}

// fitApp moves an object into the trial's namespace, which is the only one that the history sees.
func (in *Installation) fitApp(ctx context.Context, object *unstructured.Unstructured) error {
	if in.app == nil || isNamespace(object) {
		return nil
	}
	subjects, _ := object.Object["subjects"].([]any)
	for _, subject := range subjects {
		fields, _ := subject.(map[string]any)
		isOwn := func(o *unstructured.Unstructured) bool { return o.GetNamespace() == fields["namespace"] }
		if fields["kind"] == "ServiceAccount" && slices.ContainsFunc(in.expected, isOwn) {
			fields["namespace"] = in.namespace()
		}
	}
	object.SetNamespace(in.namespace())
	// A kind that is not served yet is defined in the same batch, and its definition has to pass too.
	namespaced, err := in.objects.Namespaced(ctx, object)
	return in.app.Fit(object, namespaced || err != nil)
}

// Owns reports whether a pod comes from a template that was installed with the app.
func (in *Installation) Owns(pod *corev1.Pod) bool { return pod.Labels[appLabel] == in.component.Name }

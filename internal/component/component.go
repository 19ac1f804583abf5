// Package component installs what is under test: a provisioner, CSI driver,
// remedy, policy or setting, or the user's own app. docs/components.md and docs/workloads.md describe the files.
//
// A run calls [Load] and [Component.Prepare] once. Each trial then calls
// [Component.Configure] before its cluster is made, and [Component.Install] after.
package component

import (
	"path"
	"time"

	"github.com/kubewedge/wedge/internal/component/helm"
	"github.com/kubewedge/wedge/internal/component/images"
	"github.com/kubewedge/wedge/internal/component/upstream"
	"github.com/kubewedge/wedge/internal/kube/kubeversion"
	"github.com/kubewedge/wedge/scenarios"
)

// Kind is what a component's file says that it is.
const Kind = "Component"

// Label holds the component's name on each of its objects and pods.
const Label = "wedge.dev/component"

// A Component says how to install something under test, and what it promises.
// Paths are relative to its file.
type Component struct {
	// APIVersion is wedge/v1.
	APIVersion string `yaml:"apiVersion"`
	// Kind is Component.
	Kind string `yaml:"kind"`
	// Name is a DNS label, by which results and scenarios know the component.
	Name string `yaml:"name"`
	// Summary says what it does, in a sentence.
	Summary string `yaml:"summary,omitempty"`
	// Parameters have defaults that --set KEY=VALUE overrides. ${KEY} stands for
	// the value, in this file and in manifests.
	Parameters map[string]string `yaml:"parameters,omitempty"`

	// Namespace takes the objects that name none. The default is the component's name.
	Namespace string `yaml:"namespace,omitempty"`
	// Manifests are YAML or JSON files, or folders of them.
	Manifests []string `yaml:"manifests,omitempty"`
	// Kustomize is a folder with a kustomization.yaml.
	Kustomize string `yaml:"kustomize,omitempty"`
	// Helm is a chart, which is installed as `helm install` does it.
	Helm *helm.Chart `yaml:"helm,omitempty"`
	// Program runs on this host, with KUBECONFIG set.
	Program *Program `yaml:"program,omitempty"`
	// Provisioner takes the place of external-provisioner beside wedge's disk driver.
	Provisioner *Provisioner `yaml:"provisioner,omitempty"`
	// Settings change Kubernetes' own parts.
	Settings *Settings `yaml:"settings,omitempty"`
	// Addon is a version of one of the provider's managed add-ons.
	Addon *Addon `yaml:"addon,omitempty"`
	// Cloud gives the cluster a stand-in for EC2, which the component's pods call in place of AWS.
	Cloud *Cloud `yaml:"cloud,omitempty"`

	// Images says where images come from. Any that pods name and this does not
	// come from their registry.
	Images []Image `yaml:"images,omitempty"`
	// Credentials are taken from the environment, and kept out of all results.
	Credentials []Credential `yaml:"credentials,omitempty"`
	// Backends are the only addresses outside the cluster that pods can reach.
	Backends []Backend `yaml:"backends,omitempty"`
	// Storage is a class that the component brings, for the scenarios' claims.
	Storage *Storage `yaml:"storage,omitempty"`
	// DefaultClass makes the class under test the cluster's default, for claims that the component makes
	// as it runs. wedge sets it by itself for an operator whose roles let it create claims or StatefulSets.
	DefaultClass bool `yaml:"defaultClass,omitempty"`
	// Ready adds to the wait for the component's workloads.
	Ready Readiness `yaml:"ready,omitempty"`

	// FastClock is the author's word that programs which are not Go, and backends, only react to what they
	// see. The clock then skips past them. Go programs join the clock by themselves.
	FastClock bool `yaml:"fastClock,omitempty"`
	// Destructive keeps the component off any cluster that outlives the trial.
	Destructive bool `yaml:"destructive,omitempty"`
	// ClusterWide keeps the component off any cluster that others use, since it would act on their objects too.
	ClusterWide bool `yaml:"clusterWide,omitempty"`
	// Promises decide the verdict, in place of the scenarios' own expectations.
	Promises []Promise `yaml:"promises,omitempty"`

	// Source and Set give the same component when passed to [Load] again.
	Source string   `yaml:"-"`
	Set    []string `yaml:"-"`

	// builtin is the name of a built-in component, and upstream is set if that has versions.
	builtin  string
	upstream *upstream.Release
	// workload is set if this is the user's app, and was read from a Workload file.
	workload *Workload
}

// A Program is a controller that runs outside the cluster.
type Program struct {
	// Command is the program and its arguments; no shell reads them. It starts
	// in the file's folder. ${KUBECONFIG} stands for the kubeconfig's path.
	Command []string `yaml:"command"`
	// Env adds to its environment, which has little of the caller's.
	Env map[string]string `yaml:"env,omitempty"`
}

// A Provisioner is a static Linux program that takes external-provisioner's flags.
type Provisioner struct {
	// Binary is the program's file. Otherwise it is taken from an image.
	Binary        string `yaml:"binary,omitempty"`
	images.Origin `yaml:",inline"`
	// Path is where the image has the program. The default is its entrypoint.
	Path string `yaml:"path,omitempty"`
	// Args follow the usual flags.
	Args []string `yaml:"args,omitempty"`
}

// Settings change Kubernetes' own parts from their stock behaviour.
type Settings struct {
	// Flags maps kube-apiserver, kube-controller-manager, kube-scheduler or
	// kubelet to more flags, each as --name=value.
	Flags map[string][]string `yaml:"flags,omitempty"`
	// FeatureGates apply to all four.
	FeatureGates map[string]bool `yaml:"featureGates,omitempty"`
	// Kubelet is merged into the KubeletConfiguration.
	Kubelet map[string]any `yaml:"kubelet,omitempty"`
}

// An Addon is installed by the provider, such as aws-ebs-csi-driver on EKS.
type Addon struct {
	// Name is the provider's name for it.
	Name string `yaml:"name"`
	// Version is exact, such as v1.38.1-eksbuild.1.
	Version string `yaml:"version"`
	// Configuration holds the add-on's values.
	Configuration map[string]any `yaml:"configuration,omitempty"`
}

// An Image is loaded into the nodes.
type Image struct {
	// Name is the image as pods name it. With no tag, it matches every tag.
	// In manifests, ${image:NAME} stands for the name under which it was loaded.
	Name          string `yaml:"name"`
	images.Origin `yaml:",inline"`
	// Args are added to every container that runs the image.
	Args []string `yaml:"args,omitempty"`
}

// A Credential is an environment variable whose value must stay private.
// A program on the host is given them all.
type Credential struct {
	// Env is the variable's name.
	Env string `yaml:"env"`
	// Secret is made in the component's namespace to hold it.
	Secret string `yaml:"secret,omitempty"`
	// Key is its key in that Secret. The default is the variable's name.
	Key string `yaml:"key,omitempty"`
	// Value is the dotted path of a chart value that takes it.
	Value string `yaml:"value,omitempty"`
}

// A Backend is a TCP server outside the cluster, such as a storage array's API.
type Backend struct {
	// Service is made in the component's namespace, and leads to the address.
	Service string `yaml:"service"`
	// Address is HOST:PORT as this host dials it.
	Address string `yaml:"address"`
	// Port is the Service's. The default is that of the address.
	Port int `yaml:"port,omitempty"`
}

// Storage describes a StorageClass and its driver.
type Storage struct {
	// Class is the name of the StorageClass.
	Class string `yaml:"class"`
	// Traits are what the driver is like. A scenario that needs another is skipped.
	Traits []scenarios.Trait `yaml:"traits,omitempty"`
}

// Readiness says when the trial may begin.
type Readiness struct {
	// Log is a regular expression that the output of a pod, or of the program, must match.
	Log string `yaml:"log,omitempty"`
	// Timeout bounds each wait. The default is 3m.
	Timeout time.Duration `yaml:"timeout,omitempty"`
}

// A Promise is the least that the component does in some scenarios.
type Promise struct {
	// Scenario is a scenario's name, or a family's. The name outranks the family.
	Scenario string `yaml:"scenario"`
	// Kubernetes is a range of versions. The default is all.
	Kubernetes string `yaml:"kubernetes,omitempty"`
	// Outcome is unaffected, recovered or stuck.
	Outcome scenarios.Outcome `yaml:"outcome"`
	// Within is the most time that a recovery takes.
	Within time.Duration `yaml:"within,omitempty"`
}

// Promise returns the first promise for the scenario on that version, or else
// the first for its family.
func (c *Component) Promise(scenario string, version kubeversion.Version) (Promise, bool) {
	for _, name := range []string{scenario, path.Dir(scenario)} {
		for _, p := range c.Promises {
			if p.Scenario == name && version.In(p.Kubernetes) {
				return p, true
			}
		}
	}
	return Promise{}, false
}

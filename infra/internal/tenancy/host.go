// Package tenancy lets a trial use a cluster that belongs to someone else. The
// trial gets a namespace, changes only nodes whose owner has opted in, and
// records in the cluster itself all that it takes to remove its traces.
package tenancy

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/metadata"
	"k8s.io/client-go/rest"

	"github.com/kubewedge/wedge/infra"
)

// LabelOptIn, set to "true" by a node's owner, lets wedge change that node.
const LabelOptIn = "wedge.dev/opt-in"

// A Request says what a trial wants of the cluster, and what it is allowed.
type Request struct {
	Spec infra.Spec
	// StorageClass may be empty.
	StorageClass string
	// AllowSharedNodes permits disrupting nodes that run other people's workloads.
	AllowSharedNodes bool
	// OptedInOnly keeps even the trial's pods off nodes that have not opted in.
	OptedInOnly bool
}

// Namespace is the name of the trial's namespace.
func (t Request) Namespace() string { return namespaceOf(t.Spec.Name) }

func namespaceOf(cluster string) string { return "wedge-" + strings.TrimPrefix(cluster, "wedge-") }

func (t Request) validate() error {
	if problems := validation.IsDNS1123Label(t.Namespace()); len(problems) > 0 {
		return fmt.Errorf("%q cannot name a namespace: %s", t.Namespace(), problems[0])
	}
	if t.Spec.Run == "" || len(validation.IsValidLabelValue(t.Spec.Run)) > 0 {
		return fmt.Errorf("the run's id %q must be a label value, and not empty", t.Spec.Run)
	}
	return nil
}

// Unsupported names what the spec asks for that only whoever starts a cluster's programs can arrange, or returns "".
func Unsupported(spec infra.Spec) string {
	if s := spec.Settings; len(s.Flags)+len(s.FeatureGates)+len(s.Kubelet) > 0 {
		return "other flags, feature gates or kubelet settings"
	}
	if d := spec.Disks; d != nil && (d.Provisioner != "" || len(d.ProvisionerArgs) > 0) {
		return "another provisioner for wedge's disks"
	}
	if spec.Cloud != nil {
		return "a stand-in for EC2"
	}
	for _, group := range spec.Groups {
		switch {
		case group.HostnameSuffix != "":
			return "nodes whose hostname label differs from their name"
		case group.AttachLimit != 0:
			return "nodes with an attach limit of the scenario's choice"
		case group.DriverStopped:
			return "nodes whose disk driver is stopped"
		}
	}
	return ""
}

// A Host is the cluster that someone else owns, in which trials are tenants.
type Host struct {
	Client  kubernetes.Interface
	server  string
	objects metadata.Interface
}

// Connect sends no request.
func Connect(config *rest.Config) (*Host, error) {
	client, err := kubernetes.NewForConfig(config)
	if err != nil {
		return nil, err
	}
	objects, err := metadata.NewForConfig(config)
	if err != nil {
		return nil, err
	}
	return &Host{server: config.Host, Client: client, objects: objects}, nil
}

// Nodes lists the cluster's nodes, oldest first.
func (h *Host) Nodes(ctx context.Context) ([]corev1.Node, error) {
	nodes, err := h.Client.CoreV1().Nodes().List(ctx, metav1.ListOptions{})
	if err != nil {
		return nil, fmt.Errorf("listing nodes: %w", err)
	}
	byAge := func(a, b corev1.Node) int { return a.CreationTimestamp.Compare(b.CreationTimestamp.Time) }
	slices.SortStableFunc(nodes.Items, byAge)
	return nodes.Items, nil
}

// A refusal is an errors.ErrUnsupported whose text is only the reason.
type refusal string

func refuse(format string, args ...any) error { return refusal(fmt.Sprintf(format, args...)) }

func (r refusal) Error() string { return string(r) }
func (r refusal) Unwrap() error { return errors.ErrUnsupported }

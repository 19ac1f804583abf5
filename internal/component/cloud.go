package component

import (
	"regexp"
	"slices"
	"strings"

	"github.com/samber/lo"
	corev1 "k8s.io/api/core/v1"

	"github.com/kubewedge/wedge/infra"
	"github.com/kubewedge/wedge/internal/protocol"
)

// Cloud asks for the stand-in for EC2. Every node is then an instance, and the
// component's containers get the variables that lead the AWS SDK to the stand-in.
type Cloud struct {
	// Controller says that the component is the cloud controller manager. It is installed
	// first, and kubelets wait for it to initialize their Nodes, so its pods must tolerate that taint.
	Controller bool `yaml:"controller,omitempty"`
	// Autoscaler says that the component launches nodes for pending pods. A search then leaves all workers to it.
	Autoscaler bool `yaml:"autoscaler,omitempty"`
}

func (c *Component) isCloudController() bool { return c.Cloud != nil && c.Cloud.Controller }

// inOrder puts a cloud controller first, since no other pod can be scheduled before it runs.
func inOrder(all []*Component) []*Component {
	first, rest := lo.FilterReject(all, func(c *Component, _ int) bool { return c.isCloudController() })
	return append(first, rest...)
}

// askForCloud copies what it changes, which other trials' specs may share.
func (c *Component) askForCloud(spec *infra.Spec) {
	if c.Cloud != nil {
		cloud := lo.FromPtr(spec.Cloud)
		cloud.Controller = cloud.Controller || c.Cloud.Controller
		spec.Cloud = &cloud
	}
}

// outranking matches the variables that would lead an SDK to another endpoint or identity.
var outranking = regexp.MustCompile(
	`^AWS_(ENDPOINT_URL_\w+|EC2_ENDPOINT|SESSION_TOKEN|PROFILE|ROLE_ARN|WEB_IDENTITY_TOKEN_FILE)$`)

// leadToCloud replaces a container's own variables, so that its calls reach the stand-in.
func leadToCloud(container *corev1.Container) {
	container.Env = slices.DeleteFunc(container.Env, func(own corev1.EnvVar) bool { return outranking.MatchString(own.Name) })
	for _, variable := range protocol.CloudEnv() {
		name, value, _ := strings.Cut(variable, "=")
		container.Env = slices.DeleteFunc(container.Env, func(own corev1.EnvVar) bool { return own.Name == name })
		// It comes first, since another may refer to it.
		container.Env = slices.Insert(container.Env, 0, corev1.EnvVar{Name: name, Value: value})
	}
}

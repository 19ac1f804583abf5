package component

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"sync"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/rest"

	"github.com/kubewedge/wedge/infra"
	"github.com/kubewedge/wedge/internal/base/patience"
	"github.com/kubewedge/wedge/internal/cache/binaries"
	"github.com/kubewedge/wedge/internal/component/program"
	"github.com/kubewedge/wedge/internal/kube"
	"github.com/kubewedge/wedge/internal/kube/manifest"
	"github.com/kubewedge/wedge/internal/machine"
	"github.com/kubewedge/wedge/internal/model/redact"
)

// An Installation is a component on one cluster.
type Installation struct {
	component *Component
	cache     *binaries.Cache
	cluster   infra.Cluster
	logDir    string
	redactor  *redact.Redactor
	config    *rest.Config
	client    kubernetes.Interface
	objects   *manifest.Client
	// labels go on all that is made.
	labels map[string]string

	// class, app and pause are set by options.
	class func(context.Context) (string, error)
	app   *AppSite
	pause patience.Sleep
	// expected are the objects as they were rendered without the cluster.
	expected stage
	// stopChart ends an install whose hooks are still running.
	stopChart context.CancelFunc
	// lateHooks gives the end of such an install.
	lateHooks <-chan error

	// mu keeps such an install apart from the removal. It guards objects, deliveries, namespaces and made.
	mu         sync.Mutex
	deliveries map[string]delivery
	// namespaces are those in use, each with the owner that its objects get, if any.
	namespaces map[string][]metav1.OwnerReference
	// made holds what was created, in order, as the cluster returned it.
	made    stage
	tunnels []func()
	// process is the component's program on this host, if it has one.
	process *program.Process
	output  tail
	// kubeconfig is the program's, if its requests pass through a proxy.
	kubeconfig string
}

// An Option changes how a component is installed.
type Option func(*Installation)

// cleanupTime is what a failed install has for saving logs and removing itself.
const cleanupTime = 2 * time.Minute

// Install returns once the component is ready. If it fails, it saves the logs
// under logDir and removes what it made. Logs pass through the redactor, which learns
// the component's Secrets. An error that wraps
// errors.ErrUnsupported means that the cluster lacks something that the component needs.
func (c *Component) Install(ctx context.Context, cache *binaries.Cache, cluster infra.Cluster,
	logDir string, redactor *redact.Redactor, options ...Option,
) (*Installation, error) {
	c.TellCredentials(redactor)
	in := &Installation{component: c, cache: cache, cluster: cluster, logDir: logDir, redactor: redactor}
	in.labels, in.stopChart, in.pause = map[string]string{Label: c.Name}, func() {}, patience.OnHost
	in.deliveries, in.namespaces = map[string]delivery{}, map[string][]metav1.OwnerReference{}
	for _, option := range options {
		option(in)
	}
	if err := errors.Join(c.checkEnvironment(), c.checkAbilities(cluster)); err != nil {
		return nil, c.redactedError("installing", err)
	}
	if err := in.connect(ctx); err != nil {
		return nil, c.redactedError("installing", err)
	}
	for _, step := range []func(context.Context) error{in.installAddon, in.applyObjects, in.startProgram, in.awaitReady} {
		if err := step(ctx); err != nil {
			cleanup, cancel := context.WithTimeout(context.WithoutCancel(ctx), cleanupTime)
			defer cancel()
			logs, _ := in.collectLogs(cleanup) // the first failure is the one to tell
			err = fmt.Errorf("%w%s", err, lastLines(logs, redactor.Text))
			return nil, c.redactedError("installing", errors.Join(err, in.saveLogs(logs), in.remove(cleanup)))
		}
	}
	return in, nil
}

// Check says why a cluster of this kind cannot take the component. It looks
// only at the cluster's abilities, so the cluster need not exist yet.
func (c *Component) Check(cluster infra.Cluster) error {
	if err := c.checkAbilities(cluster); err != nil {
		return fmt.Errorf("%s %s: %w", strings.ToLower(c.Kind), c.Name, err)
	}
	return nil
}

func (c *Component) checkAbilities(cluster infra.Cluster) error {
	_, isTenant := cluster.(infra.Tenant)
	_, hasControlPlane := cluster.(infra.ControlPlaneHost)
	_, hasAddons := cluster.(machine.Addons)
	sole, mayBeAlone := cluster.(infra.SoleTenant)
	_, hasEC2 := cluster.(machine.EC2Host)
	var lack string
	switch {
	case c.Cloud != nil && !hasEC2:
		lack = "it calls the stand-in for EC2, which only the provider local has"
	case c.Destructive && isTenant:
		lack = "it is destructive, and this cluster outlives the trial"
	case c.ClusterWide && isTenant && (!mayBeAlone || !sole.Alone()):
		lack = "it acts on every namespace and node, and others use this cluster"
	case c.Addon != nil && !hasAddons:
		lack = "this provider has no managed add-ons"
	case c.Settings != nil && isTenant:
		lack = "this provider cannot change Kubernetes' own settings"
	case c.Provisioner != nil && !hasControlPlane:
		lack = "this provider does not run wedge's provisioner"
	case len(c.Backends) > 0 && !hasControlPlane:
		lack = "this provider has no machine for the tunnel to a backend"
	default:
		return nil
	}
	return fmt.Errorf("%s: %w", lack, errors.ErrUnsupported)
}

func (in *Installation) connect(ctx context.Context) error {
	config, err := kube.Config(in.cluster.Kubeconfig())
	if err != nil {
		return err
	}
	in.config = config
	if in.client, err = kubernetes.NewForConfig(config); err != nil {
		return err
	}
	if in.objects, err = manifest.NewClient(config, in.namespace()); err != nil {
		return err
	}
	tenant, isTenant := in.cluster.(infra.Tenant)
	if !isTenant {
		return nil
	}
	namespace, err := in.client.CoreV1().Namespaces().Get(ctx, tenant.Namespace(), metav1.GetOptions{})
	if err != nil {
		return fmt.Errorf("finding the run's id: %w", err)
	}
	// These are what `wedge sweep` goes by.
	for _, key := range []string{infra.LabelRun, infra.LabelCluster} {
		if in.labels[key] = namespace.Labels[key]; in.labels[key] == "" {
			return fmt.Errorf("the namespace %s has no label %s to mark the component's objects with", namespace.Name, key)
		}
	}
	return nil
}

func (in *Installation) installAddon(ctx context.Context) (err error) {
	addon := in.component.Addon
	if addon == nil {
		return nil
	}
	var configuration []byte
	if len(addon.Configuration) > 0 {
		if configuration, err = json.Marshal(addon.Configuration); err != nil {
			return fmt.Errorf("reading addon.configuration: %w", err)
		}
	}
	return in.cluster.(machine.Addons).InstallAddon(ctx, addon.Name, addon.Version, string(configuration))
}

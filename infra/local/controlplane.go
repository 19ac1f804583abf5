//go:build linux

package local

import (
	"context"
	"errors"
	"fmt"
	"net"
	"os"

	"github.com/google/uuid"
	"github.com/samber/lo"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/kubewedge/wedge/infra/internal/selfmanaged"
	"github.com/kubewedge/wedge/infra/local/internal/timekeeper"
	"github.com/kubewedge/wedge/internal/guest/boot"
	"github.com/kubewedge/wedge/internal/guest/pki"
	"github.com/kubewedge/wedge/internal/kube"
	"github.com/kubewedge/wedge/internal/machine/audit"
	"github.com/kubewedge/wedge/internal/protocol"
)

const (
	controlPlaneName = "control-plane"
	dnsUser          = "wedge:dns"
	agentLog         = "agent.log"
)

// bootControlPlane makes the machine in which the whole cluster lives.
func (c *cluster) bootControlPlane(ctx context.Context) error {
	listener, err := net.ListenTCP("tcp", &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1)})
	if err != nil {
		return err
	}
	defer listener.Close()
	c.hostAddress = listener.Addr().String()
	socket, err := listener.File()
	if err != nil {
		return err
	}
	defer socket.Close()
	log, err := os.OpenFile(c.Record.Path(agentLog), os.O_CREATE|os.O_WRONLY|os.O_APPEND, 0o600)
	if err != nil {
		return err
	}
	defer log.Close()

	agent, outermost := c.programs.Own[protocol.AgentProgram], boot.Machine{
		Name: controlPlaneName, BootID: uuid.NewString(),
		Root: c.Record.Path("root"), Shares: c.programs.shares, Cgroup: c.Record.Cgroup,
		Address: controlPlaneAddress, Forward: apiAddress,
	}
	if c.Spec.Clock > 1 {
		if c.clock, err = timekeeper.New(c.Record.Path(""), agent); err != nil {
			return err
		}
		outermost.Clock = c.clock.File()
		if disks := c.Spec.Disks; disks != nil && disks.Provisioner != "" {
			c.clock.UnderTest(protocol.Provisioner)
		}
	}
	if c.running, err = boot.Launch(ctx, agent, outermost, log, socket); err != nil {
		return err
	}
	if c.clock != nil {
		c.clock.Watch(c.running.PID())
	}
	// Unlike a PID, an open folder cannot come to mean another process's; and it
	// keeps the logs readable if the machine dies.
	if c.root, err = os.Open(fmt.Sprintf("/proc/%d/root", c.running.PID())); err != nil {
		return err
	}
	c.controlPlane = newMachine(controlPlaneName, fmt.Sprintf("/proc/self/fd/%d", c.root.Fd()))
	return nil
}

func (c *cluster) issueCredentials(context.Context) (err error) {
	if c.ca, err = pki.NewAuthority("kubernetes"); err != nil {
		return err
	}
	keys := c.newCredentials()
	keys.add("ca", c.ca.Pair)
	keys.issue("apiserver", c.ca, pki.Identity{User: protocol.APIServer, Hosts: []string{
		"127.0.0.1", "localhost", apiAddress.Addr().String(), apiService.Addr().String(),
		"kubernetes", "kubernetes.default", "kubernetes.default.svc", "kubernetes.default.svc.cluster.local",
	}})
	keys.issue("apiserver-client", c.ca, pki.Identity{User: protocol.APIServer, Groups: []string{masters}})
	keys.issueSeparately("front-proxy", pki.Identity{User: "front-proxy"})
	keys.issueSeparately("service-account", pki.Identity{User: "service-account"})
	keys.addKubeconfig("admin", "wedge:admin", masters)
	// Its own role only lets it make an account for each controller, which slows its start.
	keys.addKubeconfig(protocol.ControllerManager, "system:kube-controller-manager", masters)
	keys.addKubeconfig(protocol.Scheduler, "system:kube-scheduler", lo.Ternary(c.Spec.Bare, []string{masters}, nil)...)
	keys.addKubeconfig(dnsService, dnsUser)
	fromHost := keys.kubeconfig(c.hostAddress, pki.Identity{User: "wedge:admin", Groups: []string{masters}})
	if err := keys.install(&c.controlPlane); err != nil {
		return err
	}
	if err := os.WriteFile(c.Kubeconfig(), fromHost, 0o600); err != nil {
		return err
	}
	c.Client, err = kube.Client(c.Kubeconfig())
	return err
}

func (c *cluster) startEtcd(ctx context.Context) error {
	if err := c.controlPlane.define(ctx, etcdService(c.Spec, c.programs.first)); err != nil {
		return err
	}
	// An API server that finds no etcd backs off for a second.
	return c.controlPlane.await(ctx, protocol.Etcd, c.controlPlane.reaches("unix", etcdSocket), protocol.Etcd)
}

func (c *cluster) startAPIServer(ctx context.Context, r release) error {
	if err := c.controlPlane.write(files{audit.PolicyFile: []byte(audit.Policy)}); err != nil {
		return err
	}
	if err := c.controlPlane.define(ctx, apiServerService(c.Spec, r)); err != nil {
		return err
	}
	return c.controlPlane.await(ctx, "the API server", func(ctx context.Context) error {
		return c.Client.CoreV1().RESTClient().Get().AbsPath("/readyz").MaxRetries(0).Do(ctx).Error()
	}, protocol.Etcd, protocol.APIServer)
}

func (c *cluster) startControllers(r release) selfmanaged.Step {
	return func(ctx context.Context) error {
		return c.controlPlane.define(ctx, controllerManagerService(c.Spec, r), schedulerService(c.Spec, r))
	}
}

// awaitControllers returns once pods can be created in the default namespace.
func (c *cluster) awaitControllers(ctx context.Context) error {
	accounts := c.Client.CoreV1().ServiceAccounts(metav1.NamespaceDefault)
	return c.controlPlane.await(ctx, "the controller manager", func(ctx context.Context) error {
		account, err := accounts.Get(ctx, "default", metav1.GetOptions{})
		// Before 1.24 a pod is refused until its account has a token.
		if err == nil && !c.current().AtLeast(24) && len(account.Secrets) == 0 {
			return errors.New("the default service account has no token")
		}
		return err
	}, protocol.ControllerManager, protocol.Scheduler)
}

func (c *cluster) startDNS(ctx context.Context) error {
	if c.Spec.Bare {
		return nil
	}
	meta := metav1.ObjectMeta{Name: dnsUser}
	_, role := c.Client.RbacV1().ClusterRoles().Create(ctx, &rbacv1.ClusterRole{
		ObjectMeta: meta,
		Rules: []rbacv1.PolicyRule{
			{Verbs: []string{"get"}, APIGroups: []string{""}, Resources: []string{"services", "endpoints"}},
		},
	}, metav1.CreateOptions{})
	_, binding := c.Client.RbacV1().ClusterRoleBindings().Create(ctx, &rbacv1.ClusterRoleBinding{
		ObjectMeta: meta,
		RoleRef:    rbacv1.RoleRef{Kind: "ClusterRole", Name: dnsUser},
		Subjects:   []rbacv1.Subject{{Kind: rbacv1.UserKind, Name: dnsUser}},
	}, metav1.CreateOptions{})
	if err := errors.Join(role, binding); err != nil {
		return fmt.Errorf("letting the cluster's DNS read Services: %w", err)
	}
	return c.controlPlane.define(ctx, clusterDNSService())
}

func (c *cluster) startDisks(ctx context.Context) error {
	address := controlPlaneAddress.Addr().String()
	return c.StartDisks(ctx, address, kubeconfigFile("admin"), provisionerInMachine, c.programs.Programs)
}

// Package diskservice installs wedge's disk service on a cluster's machines,
// whatever the provider.
package diskservice

import (
	"context"
	"crypto/rand"
	"fmt"
	"net"
	"path"

	storagev1 "k8s.io/api/storage/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/kubernetes"

	"github.com/kubewedge/wedge/infra"
	"github.com/kubewedge/wedge/internal/machine"
	"github.com/kubewedge/wedge/internal/protocol"
)

// MinKubernetesMinor is the oldest Kubernetes that external-provisioner runs on.
const MinKubernetesMinor = 20

// A Config describes the control plane's machine, which runs the backend and the provisioner.
type Config struct {
	// Address is the IP address at which nodes reach it.
	Address string
	// Kubeconfig is the path, on that machine, of an administrator's kubeconfig.
	Kubeconfig string
	// Provisioner is the path, on that machine, of external-provisioner or its stand-in.
	Provisioner string
	// ProvisionerArgs follow the usual flags.
	ProvisionerArgs []string
	// EC2 has the backend stand in for EC2 as well. With BackendOnly, wedge's own driver is left out.
	EC2, BackendOnly bool
	// Extras are what [FetchExtras] gave for the cluster's spec.
	Extras
}

// A Service is the disk service of one cluster. It is safe for concurrent use.
type Service struct {
	host   infra.ControlPlaneHost
	client kubernetes.Interface
	config Config
	token  string
}

// Start returns once the backend serves and its clients have been started.
// The service ends with the cluster's machines.
func Start(ctx context.Context, host infra.ControlPlaneHost, client kubernetes.Interface, c Config) (*Service, error) {
	if net.ParseIP(c.Address) == nil {
		return nil, fmt.Errorf("starting the disk service: the address %q is not an IP address", c.Address)
	}
	s := &Service{host: host, client: client, config: c, token: rand.Text()}
	steps := []func(context.Context) error{s.startBackend}
	if !c.BackendOnly {
		steps = append(steps,
			s.declareDriver, s.declareSnapshots, s.startProvisioner, s.startSidecars, s.prepareDriverPods)
	}
	for _, step := range steps {
		if err := step(ctx); err != nil {
			return nil, fmt.Errorf("starting the disk service: %w", err)
		}
	}
	return s, nil
}

// declareDriver asks for what the EBS driver's chart does. An API server drops
// the fields that it does not know, or whose feature gates are off.
func (s *Service) declareDriver(ctx context.Context) error {
	_, err := s.client.StorageV1().CSIDrivers().Create(ctx, &storagev1.CSIDriver{
		ObjectMeta: metav1.ObjectMeta{Name: protocol.DiskDriverName},
		Spec: storagev1.CSIDriverSpec{
			AttachRequired: new(true),
			FSGroupPolicy:  new(storagev1.FileFSGroupPolicy),
			// From 1.35 this also has the kubelet fail a pod whose attach is refused with ResourceExhausted.
			NodeAllocatableUpdatePeriodSeconds: new(int64(10)),
			// From 1.37 the scheduler passes over a node whose CSINode does not list the driver.
			PreventPodSchedulingIfMissing: new(true),
		},
	}, metav1.CreateOptions{})
	if err != nil && !apierrors.IsAlreadyExists(err) {
		return fmt.Errorf("creating the CSIDriver: %w", err)
	}
	return nil
}

func (s *Service) startBackend(ctx context.Context) error {
	command := []string{protocol.DiskProgram, "hub", "--listen=" + s.backendAddress()}
	if s.config.EC2 {
		command = append(command, "--ec2="+net.JoinHostPort(s.config.Address, protocol.CloudPort))
	}
	_, err := machine.Call(ctx, s.host, s.host.ControlPlane(), protocol.DefineService, protocol.Service{
		Name:    protocol.DiskBackend,
		Command: command,
		Env:     s.tokenEnv(),
	})
	if err != nil {
		return err
	}
	// A provisioner that finds no socket backs off for a second.
	ready := infra.Command{Args: []string{protocol.DiskProgram, "ready"}}
	if err := s.host.Exec(ctx, s.host.ControlPlane(), ready); err != nil {
		return fmt.Errorf("waiting for the backend (see %s/%s.log on %s): %w",
			protocol.LogDir, protocol.DiskBackend, s.host.ControlPlane(), err)
	}
	return nil
}

// define gives the service a kubeconfig of its own, so that its requests
// can be intercepted apart from the others'.
func (s *Service) define(ctx context.Context, service protocol.Service, lastArgs ...string) error {
	service.Kubeconfig = path.Join(protocol.DiskStateDir, service.Name+".kubeconfig")
	install := []string{"install", "-D", "-m", "0600", "--", s.config.Kubeconfig, service.Kubeconfig}
	if err := s.host.Exec(ctx, s.host.ControlPlane(), infra.Command{Args: install}); err != nil {
		return fmt.Errorf("copying a kubeconfig for %s: %w", service.Name, err)
	}
	service.Command = append(service.Command, "--kubeconfig="+service.Kubeconfig)
	service.Command = append(service.Command, lastArgs...)
	_, err := machine.Call(ctx, s.host, s.host.ControlPlane(), protocol.DefineService, service)
	return err
}

func (s *Service) backendAddress() string {
	return net.JoinHostPort(s.config.Address, protocol.DiskPort)
}

func (s *Service) tokenEnv() []string { return []string{protocol.DiskTokenVariable + "=" + s.token} }

package sidecar

import (
	"context"
	"flag"
	"net"
	"net/http"
	"path/filepath"
	"sync/atomic"
	"testing"

	"github.com/container-storage-interface/spec/lib/go/csi"
	. "github.com/onsi/gomega"
	"github.com/samber/lo"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/credentials/insecure"
	"google.golang.org/grpc/status"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/kubernetes/fake"
	registration "k8s.io/kubelet/pkg/apis/pluginregistration/v1"
)

type fakeDriver struct {
	csi.UnimplementedIdentityServer
	broken atomic.Bool
}

func (*fakeDriver) GetPluginInfo(context.Context, *csi.GetPluginInfoRequest) (*csi.GetPluginInfoResponse, error) {
	return &csi.GetPluginInfoResponse{Name: "x.io"}, nil
}

func (d *fakeDriver) Probe(context.Context, *csi.ProbeRequest) (*csi.ProbeResponse, error) {
	if d.broken.Load() {
		return nil, status.Error(codes.FailedPrecondition, "no cloud")
	}
	return &csi.ProbeResponse{}, nil
}

// start runs a sidecar, and then its driver.
func start(t *testing.T, args ...string) (*fakeDriver, <-chan error) {
	socket, ended := filepath.Join(t.TempDir(), "s"), make(chan error, 1)
	go func() { ended <- Run(t.Context(), append(args, "--csi-address="+socket, "--v=2")) }()
	d, server := &fakeDriver{}, grpc.NewServer()
	csi.RegisterIdentityServer(server, d)
	listener := lo.Must(net.Listen("unix", socket))
	go func() { _ = server.Serve(listener) }()
	t.Cleanup(server.Stop)
	return d, ended
}

func TestRegistrar(t *testing.T) {
	g, registry := NewWithT(t), t.TempDir()
	_, ended := start(t, "registrar", "--kubelet-registration-path=/k/csi.sock", "--plugin-registration-path="+registry)
	socket := filepath.Join(registry, "x.io-reg.sock")
	conn := lo.Must(grpc.NewClient("unix:"+socket, grpc.WithTransportCredentials(insecure.NewCredentials())))
	defer conn.Close()
	kubelet := registration.NewRegistrationClient(conn)
	g.Expect(kubelet.GetInfo(t.Context(), &registration.InfoRequest{}, grpc.WaitForReady(true))).To(
		And(HaveField("Name", "x.io"), HaveField("Endpoint", "/k/csi.sock")))

	refusal := &registration.RegistrationStatus{Error: "no Node yet"}
	g.Expect(kubelet.NotifyRegistrationStatus(t.Context(), refusal)).Error().To(Succeed())
	g.Expect(<-ended).To(MatchError(ContainSubstring("no Node yet")))
	g.Expect(socket).NotTo(BeAnExistingFile())
}

func TestLivenessFollowsTheDriversProbe(t *testing.T) {
	g, free := NewWithT(t), lo.Must(net.Listen("tcp", "127.0.0.1:0"))
	g.Expect(free.Close()).To(Succeed())
	d, _ := start(t, "liveness-probe", "--probe-timeout=60s", "--http-endpoint="+free.Addr().String())
	health := func() (*http.Response, error) { return http.Get("http://" + free.Addr().String() + "/healthz") }
	g.Eventually(health, "30s").Should(HaveHTTPStatus(http.StatusOK))
	d.broken.Store(true)
	g.Expect(health()).To(And(HaveHTTPStatus(http.StatusInternalServerError), HaveHTTPBody(ContainSubstring("no cloud"))))
}

func TestWhatAStandInCannotHonourIsRefused(t *testing.T) {
	g := NewWithT(t)
	g.Expect(Run(t.Context(), []string{"attacher", "--reconcile-sync=1m"})).To(MatchError(ContainSubstring("reconcile-sync")))
	g.Expect(Run(t.Context(), []string{"resizer"})).To(MatchError(ContainSubstring("name a sidecar")))
}

func TestTheLeaderHoldsALeaseAndEndsWithItsWork(t *testing.T) {
	g, client, flags, e := NewWithT(t), fake.NewSimpleClientset(), flag.NewFlagSet("", flag.ContinueOnError), election{}
	e.addFlags(flags)
	g.Expect(flags.Parse([]string{"--leader-election=true", "--leader-election-namespace=ns"})).To(Succeed())
	g.Expect(e.lead(t.Context(), client, "lease", func(context.Context) error { return errNotReady })).To(MatchError(errNotReady))
	g.Expect(client.CoordinationV1().Leases("ns").Get(t.Context(), "lease", metav1.GetOptions{})).To(
		HaveField("Spec.HolderIdentity", Not(BeNil())))
}

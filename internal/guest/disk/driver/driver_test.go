//go:build linux

package driver

import (
	"net"
	"path/filepath"
	"testing"

	"github.com/container-storage-interface/spec/lib/go/csi"
	. "github.com/onsi/gomega"
	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials/insecure"
	registration "k8s.io/kubelet/pkg/apis/pluginregistration/v1"

	"github.com/kubewedge/wedge/internal/guest/disk/backend"
)

func capability(mode csi.VolumeCapability_AccessMode_Mode) *csi.VolumeCapability {
	return &csi.VolumeCapability{
		AccessMode: &csi.VolumeCapability_AccessMode{Mode: mode},
		AccessType: &csi.VolumeCapability_Mount{Mount: &csi.VolumeCapability_MountVolume{}},
	}
}

func TestSpecFor(t *testing.T) {
	g := NewWithT(t)
	request := &csi.CreateVolumeRequest{
		Name:               "claim",
		VolumeCapabilities: []*csi.VolumeCapability{capability(csi.VolumeCapability_AccessMode_MULTI_NODE_MULTI_WRITER)},
		AccessibilityRequirements: &csi.TopologyRequirement{
			Requisite: []*csi.Topology{topologyOf("a"), topologyOf("b")},
			Preferred: []*csi.Topology{topologyOf("b")},
		},
	}
	for want, parameters := range map[string]map[string]string{
		"needs the parameter multiAttach": nil,
		"use true or false":               {"multiAttach": "yes please"},
		"unknown parameter":               {"multiattach": "true"},
	} {
		request.Parameters = parameters
		g.Expect(specFor(request)).Error().To(MatchError(ContainSubstring(want)))
	}
	request.Parameters = map[string]string{"multiAttach": "true"}
	wanted := backend.Spec{Zone: "b", Bytes: defaultBytes, MultiAttach: true}
	g.Expect(specFor(request)).To(Equal(wanted))

	made := wanted
	made.Zone = "a"
	g.Expect(checkSatisfies(made, wanted, request)).To(Succeed())
	made.Zone = "c"
	g.Expect(checkSatisfies(made, wanted, request)).To(MatchError(ContainSubstring("AlreadyExists")))
}

func TestRegisterListensAnewAfterARefusal(t *testing.T) {
	g := NewWithT(t)
	socket, listens := filepath.Join(t.TempDir(), "r"), make(chan error, 2)
	go func() {
		listens <- Register(t.Context(), "/csi.sock", func() (net.Listener, error) {
			listener, err := net.Listen("unix", socket)
			listens <- err
			return listener, err
		})
	}()
	g.Expect(<-listens).To(Succeed())
	conn, err := grpc.NewClient("unix:"+socket, grpc.WithTransportCredentials(insecure.NewCredentials()))
	g.Expect(err).NotTo(HaveOccurred())
	defer conn.Close()
	kubelet := registration.NewRegistrationClient(conn)

	g.Expect(kubelet.GetInfo(t.Context(), &registration.InfoRequest{})).To(HaveField("Endpoint", "/csi.sock"))
	g.Expect(kubelet.NotifyRegistrationStatus(t.Context(), &registration.RegistrationStatus{Error: "no Node yet"})).Error().To(Succeed())
	g.Eventually(listens, "30s").Should(Receive(BeNil()))
}

//go:build linux && cluster && catalogue

package local_test

import (
	"context"
	"crypto/rand"
	"net"
	"net/http"
	"strings"
	"testing"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/kubewedge/wedge/infra"
	"github.com/kubewedge/wedge/infra/local"
	"github.com/kubewedge/wedge/internal/kube"
	"github.com/kubewedge/wedge/internal/kube/kubeversion"
	"github.com/kubewedge/wedge/internal/machine"
	"github.com/kubewedge/wedge/internal/protocol"
	"github.com/kubewedge/wedge/internal/testkit/clustertest"
)

// ec2Inside reaches the stand-in through a shell on the control plane's machine, and can dial nothing else.
func ec2Inside(ctx context.Context, host machine.EC2Host) *ec2.Client {
	const relay = `exec 3<>"/dev/tcp/${0%:*}/${0#*:}"; cat <&3 & cat >&3; kill $!`
	dial := func(context.Context, string, string) (net.Conn, error) {
		ours, theirs := net.Pipe()
		args := []string{"bash", "-c", relay, strings.TrimPrefix(protocol.CloudEndpoint, "http://")}
		go func() {
			defer theirs.Close()
			_ = host.Exec(ctx, host.ControlPlane(), infra.Command{Args: args, Stdin: theirs, Stdout: theirs}) // The call fails too.
		}()
		return ours, nil
	}
	return ec2.New(ec2.Options{
		Region: protocol.CloudRegion, BaseEndpoint: new(protocol.CloudEndpoint),
		HTTPClient: &http.Client{Transport: &http.Transport{DialContext: dial}},
		Credentials: aws.CredentialsProviderFunc(func(context.Context) (aws.Credentials, error) {
			return aws.Credentials{AccessKeyID: "dummy", SecretAccessKey: "dummy"}, nil
		}),
	})
}

func TestNodesAreInstancesAndVolumesAreTheirDevices(t *testing.T) {
	g, ctx, id := clustertest.Gomega(t), t.Context(), strings.ToLower(rand.Text()[:8])
	cluster, err := local.New().Create(ctx, infra.Spec{
		Name: "cloud-" + id, Run: id, Kubernetes: kubeversion.Default, Cloud: &infra.Cloud{},
		Groups: []infra.NodeGroup{{Name: "a", Zone: "a", Count: 1}},
	})
	g.Expect(err).NotTo(HaveOccurred())
	t.Cleanup(func() { g.Expect(cluster.Delete(context.WithoutCancel(ctx))).To(Succeed()) })
	host := cluster.(machine.EC2Host)
	cloud := ec2Inside(ctx, host)
	client, err := kube.Client(cluster.Kubeconfig())
	g.Expect(err).NotTo(HaveOccurred())
	sh := func(on, script string) string {
		t.Helper()
		var printed strings.Builder
		g.Expect(host.Exec(ctx, on, infra.Command{Args: []string{"sh", "-ec", script}, Stdout: &printed})).To(Succeed())
		return strings.TrimSpace(printed.String())
	}

	node, err := client.CoreV1().Nodes().Get(ctx, "a-1", metav1.GetOptions{})
	g.Expect(err).NotTo(HaveOccurred())
	instance, placed := strings.CutPrefix(node.Spec.ProviderID, "aws:///us-east-1a/")
	g.Expect(placed).To(BeTrue(), node.Spec.ProviderID)
	g.Expect(node.Labels).To(And(
		HaveKeyWithValue(corev1.LabelTopologyZone, "us-east-1a"), HaveKeyWithValue(corev1.LabelTopologyRegion, "us-east-1")))
	instanceIs := func(state types.InstanceStateName) {
		t.Helper()
		g.Expect(cloud.DescribeInstances(ctx, &ec2.DescribeInstancesInput{InstanceIds: []string{instance}})).To(HaveField(
			"Reservations", HaveExactElements(HaveField("Instances", HaveExactElements(HaveField("State.Name", state))))))
	}
	instanceIs("running")
	// The kernel writes 169.254.169.254 and 10.0.0.1 backwards, in hexadecimal.
	g.Expect(sh("a-1", "cat /proc/net/route")).To(ContainSubstring("FEA9FEA9\t0100000A"), "the stand-in would see such a packet")
	g.Expect(sh(host.ControlPlane(), "cut -f2 /proc/net/route")).NotTo(Or(ContainSubstring("00000000"), ContainSubstring("FEA9")))

	volume, err := cloud.CreateVolume(ctx, &ec2.CreateVolumeInput{AvailabilityZone: new("us-east-1a"), Size: new(int32(1))})
	g.Expect(err).NotTo(HaveOccurred())
	becomes := func(state string) {
		t.Helper()
		g.Eventually(func(g Gomega) string {
			out, err := cloud.DescribeVolumes(ctx, &ec2.DescribeVolumesInput{})
			g.Expect(err).NotTo(HaveOccurred())
			if attachments := out.Volumes[0].Attachments; len(attachments) > 0 {
				return string(attachments[0].State)
			}
			return string(out.Volumes[0].State)
		}).Should(Equal(state))
	}
	attach := func(to string) {
		t.Helper()
		becomes("available")
		request := &ec2.AttachVolumeInput{VolumeId: volume.VolumeId, InstanceId: &to, Device: new("/dev/xvdaa")}
		g.Expect(cloud.AttachVolume(ctx, request)).Error().To(Succeed())
		becomes("attached")
	}
	detachStaysBusyUntil := func(script string) {
		t.Helper()
		g.Expect(cloud.DetachVolume(ctx, &ec2.DetachVolumeInput{VolumeId: volume.VolumeId})).Error().To(Succeed())
		becomes("busy")
		sh("a-1", script)
		becomes("available")
		sh("a-1", "test ! -e /dev/xvdaa")
	}
	attach(instance)
	sh("system", "test ! -e /dev/xvdaa")
	g.Expect("/dev/xvdaa").NotTo(BeAnExistingFile())
	sh("a-1", "mkfs.ext4 -q /dev/xvdaa; mount /dev/xvdaa /mnt; echo kept >/mnt/file; sync /mnt/file /mnt")
	detachStaysBusyUntil("umount /mnt")

	// A kubelet locks a raw volume so.
	attach(instance)
	sh("a-1", "losetup -f /dev/xvdaa")
	detachStaysBusyUntil(`losetup -d "/dev/$(ls /run/wedge-losetup)"`)

	attach(instance)
	sh("a-1", "losetup -f /dev/xvdaa")
	g.Expect(host.PowerOff(ctx, "a-1")).To(Succeed())
	instanceIs("stopped")
	g.Expect(host.PowerOn(ctx, "a-1")).To(Succeed())
	instanceIs("running")
	g.Expect(cloud.DetachVolume(ctx, &ec2.DetachVolumeInput{VolumeId: volume.VolumeId})).Error().To(Succeed())
	attach(instance) // The lock went with the power.
	sh("a-1", "mount /dev/xvdaa /mnt; echo lost >/mnt/other")
	g.Expect(host.Terminate(ctx, "a-1")).To(Succeed())
	instanceIs("terminated")

	launched := protocol.Instance{ID: "i-0abc", Zone: "us-east-1a", Type: "c5.large", Tags: map[string]string{"karpenter.sh/nodepool": "x"}}
	g.Expect(host.Launch(ctx, launched)).To(HaveField("Name", "fleet-1"))
	g.Expect(client.CoreV1().Nodes().Get(ctx, "fleet-1", metav1.GetOptions{})).To(And(
		HaveField("Spec.ProviderID", launched.ProviderID()), HaveField("Labels", HaveKeyWithValue(infra.LabelRole, infra.RoleWorker)),
		HaveField("Spec.Taints", ContainElement(HaveField("Key", "karpenter.sh/unregistered")))))
	attach(launched.ID)
	g.Expect(sh("fleet-1", "mount /dev/xvdaa /mnt; cat /mnt/file; cat /mnt/other || true")).To(Equal("kept"))
}

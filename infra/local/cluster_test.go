//go:build cluster && linux

package local

import (
	"bufio"
	"os"
	"path/filepath"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/kubewedge/wedge/internal/protocol"
)

func TestCluster(t *testing.T) {
	f := create(t, testSpec(1))
	f.loadProbe()
	f.startPod("client", "system")
	f.startPod("server", "a-1")
	_, err := f.Client.CoreV1().Services("default").Create(t.Context(), &corev1.Service{
		ObjectMeta: metav1.ObjectMeta{Name: "server"},
		Spec:       corev1.ServiceSpec{Selector: map[string]string{"app": "server"}, Ports: []corev1.ServicePort{{Port: 8080}}},
	}, metav1.CreateOptions{})
	f.Expect(err).NotTo(HaveOccurred())
	f.runningPod("client")
	server := f.runningPod("server")

	t.Run("pods reach pods on other nodes", func(t *testing.T) {
		f := f.in(t)
		f.Eventually(f.ask).WithArguments("client", "get", "http://"+server.Status.PodIP+":8080").Should(Equal("server"))
	})
	t.Run("pods reach a Service by name, even from behind it", func(t *testing.T) {
		f := f.in(t)
		f.Eventually(f.ask).WithArguments("client", "get", "http://server:8080").Should(Equal("server"))
		f.Eventually(f.ask).WithArguments("server", "get", "http://server.default.svc.cluster.local:8080").Should(Equal("server"))
	})
	t.Run("pods reach the API server as their account, under RBAC", func(t *testing.T) {
		f := f.in(t)
		f.Expect(f.ask("client", "api", "/version")).To(ContainSubstring(f.current().String()))
		f.Expect(f.ask("client", "api", "/api/v1/secrets")).To(ContainSubstring(`User \"system:serviceaccount:default:default\" cannot list`))
	})
	t.Run("the API server reaches pods, and their logs can be followed", func(t *testing.T) {
		f := f.in(t)
		logs, err := f.Client.CoreV1().Pods("default").GetLogs("server", &corev1.PodLogOptions{Follow: true}).Stream(t.Context())
		f.Expect(err).NotTo(HaveOccurred())
		defer logs.Close()
		f.Expect(f.Client.CoreV1().Services("default").ProxyGet("http", "server", "8080", "/news", nil).DoRaw(t.Context())).To(BeEquivalentTo("server"))
		lines := bufio.NewScanner(logs)
		for lines.Text() != "asked for /news" {
			f.Expect(lines.Scan()).To(BeTrue(), "the log ended: %v", lines.Err())
		}
	})
	// The probe has no TLS, and it is its own answer that the API server then complains of.
	const answered = "server gave HTTP response to HTTPS client"
	t.Run("the API server reaches webhooks", func(t *testing.T) {
		f := f.in(t)
		f.apply(`{"apiVersion": "admissionregistration.k8s.io/v1", "kind": "ValidatingWebhookConfiguration", "metadata": {"name": "probe"},
			"webhooks": [{"name": "probe.wedge.dev", "sideEffects": "None", "admissionReviewVersions": ["v1"],
				"clientConfig": {"service": {"namespace": "default", "name": "server", "port": 8080}},
				"rules": [{"operations": ["CREATE"], "apiGroups": [""], "apiVersions": ["v1"], "resources": ["limitranges"]}]}]}`)
		f.Eventually(func() error {
			limits := &corev1.LimitRange{ObjectMeta: metav1.ObjectMeta{Name: "any"}}
			_, err := f.Client.CoreV1().LimitRanges("default").Create(t.Context(), limits, metav1.CreateOptions{DryRun: []string{metav1.DryRunAll}})
			return err
		}).Should(MatchError(ContainSubstring(answered)))
	})
	t.Run("the API server reaches aggregated APIs", func(t *testing.T) {
		f := f.in(t)
		f.apply(`{"apiVersion": "apiregistration.k8s.io/v1", "kind": "APIService", "metadata": {"name": "v1.probe.wedge.dev"},
			"spec": {"group": "probe.wedge.dev", "version": "v1", "groupPriorityMinimum": 1, "versionPriority": 1, "insecureSkipTLSVerify": true,
				"service": {"namespace": "default", "name": "server", "port": 8080}}}`)
		f.Eventually(f.kubectl).WithArguments("get", "--raw=/apis/apiregistration.k8s.io/v1/apiservices/v1.probe.wedge.dev").Should(ContainSubstring(answered))
	})
	t.Run("no machine has a route out", func(t *testing.T) {
		f := f.in(t)
		for _, machine := range []string{f.ControlPlane(), "system", "a-1"} {
			table, err := f.output(machine, "cat", "/proc/net/route")
			f.Expect(err).NotTo(HaveOccurred())
			routes := strings.Split(strings.TrimSpace(table), "\n")[1:]
			// The destination is little-endian hex; all are within 10.0.0.0/8.
			f.Expect(routes).To(HaveEach(MatchRegexp(`^(eth0|veth\w+)\t[0-9A-F]{6}0A\t`)), machine)
		}
	})
	t.Run("machines cannot change the host", func(t *testing.T) {
		f := f.in(t)
		for _, path := range []string{"/usr", "/sys/module", "/proc/sys/vm/swappiness", protocol.CacheDir} {
			_, err := f.output("a-1", "test", "-w", path)
			f.Expect(err).To(MatchError(ContainSubstring("exit status 1")), path)
		}
		for _, dir := range []string{"/etc", "/mnt", "/opt", "/run", "/tmp", "/var/lib", "/var/log"} {
			file := filepath.Join(dir, f.Name())
			f.Expect(f.output("a-1", "touch", file)).To(BeEmpty())
			f.Expect(f.output("system", "test", "!", "-e", file)).To(BeEmpty())
			f.Expect(file).NotTo(BeAnExistingFile())
		}
	})
	t.Run("the kubeconfig is private and on loopback", func(t *testing.T) {
		f := f.in(t)
		f.Expect(os.Stat(f.Kubeconfig())).To(HaveField("Mode()", os.FileMode(0o600)))
		f.Expect(os.ReadFile(f.Kubeconfig())).To(ContainSubstring("server: https://127.0.0.1:"))
	})
}

//go:build linux

package local

import (
	"strconv"

	"github.com/kubewedge/wedge/infra"
	"github.com/kubewedge/wedge/infra/internal/clusterspec"
	"github.com/kubewedge/wedge/internal/machine/audit"
	"github.com/kubewedge/wedge/internal/protocol"
)

const (
	// etcd has only Unix sockets, which root alone can open. TLS would cost CPU,
	// and over it etcd turns away the client in Kubernetes 1.22. Their names must
	// look like addresses, but are files in the working folder, which is /.
	etcdSocket  = "etcd:2379"
	etcdURL     = "unix://" + etcdSocket
	etcdPeerURL = "unix://etcd:2380"
	dnsService  = "dns"
	// flexVolumeDir stands in for one under /usr, which machines cannot write.
	flexVolumeDir = "/var/lib/flexvolume"
)

func etcdService(spec infra.Spec, r release) protocol.Service {
	return protocol.Service{Name: protocol.Etcd, Env: tuning(spec, r.Version, protocol.Etcd), Command: []string{
		protocol.Etcd,
		"--data-dir=/var/lib/etcd",
		"--unsafe-no-fsync", // The data is in memory, and ends with the machine.
		"--log-level=warn",
		"--listen-client-urls=" + etcdURL, "--advertise-client-urls=" + etcdURL,
		"--listen-peer-urls=" + etcdPeerURL, "--initial-advertise-peer-urls=" + etcdPeerURL,
		"--initial-cluster=default=" + etcdPeerURL,
		// A lone member still waits out an election before it serves.
		"--heartbeat-interval=50", "--election-timeout=250",
	}}
}

func apiServerService(spec infra.Spec, r release) protocol.Service {
	flags := []string{
		"--advertise-address=" + apiAddress.Addr().String(),
		"--secure-port=" + strconv.Itoa(int(apiAddress.Port())),
		"--service-cluster-ip-range=" + serviceRange.String(),
		"--allow-privileged=true",
		"--enable-admission-plugins=NodeRestriction",
		"--client-ca-file=" + certFile("ca"),
		"--tls-cert-file=" + certFile("apiserver"), "--tls-private-key-file=" + keyFile("apiserver"),
		"--etcd-servers=" + etcdURL,

		"--service-account-issuer=https://kubernetes.default.svc.cluster.local",
		"--service-account-key-file=" + keyFile("service-account"),
		"--service-account-signing-key-file=" + keyFile("service-account"),

		// Nodes' names are in no DNS.
		"--kubelet-preferred-address-types=InternalIP",
		"--kubelet-certificate-authority=" + certFile("ca"),
		"--kubelet-client-certificate=" + certFile("apiserver-client"),
		"--kubelet-client-key=" + keyFile("apiserver-client"),

		// This machine has no kube-proxy, so webhooks and aggregated APIs are dialled at their pods.
		"--enable-aggregator-routing=true",
		"--proxy-client-cert-file=" + certFile("front-proxy"), "--proxy-client-key-file=" + keyFile("front-proxy"),
		"--requestheader-client-ca-file=" + certFile("front-proxy-ca"),
		"--requestheader-allowed-names=front-proxy",
		"--requestheader-username-headers=X-Remote-User",
		"--requestheader-group-headers=X-Remote-Group",
		"--requestheader-extra-headers-prefix=X-Remote-Extra-",
	}
	flags = append(flags, audit.Flags()...)
	if spec.Bare {
		flags = append(flags, bareAPIServer(r)...)
	} else {
		flags = append(flags, "--authorization-mode=Node,RBAC")
	}
	if !r.AtLeast(20) {
		flags = append(flags, "--insecure-port=0") // It is open, with no authentication, by default.
	}
	line := command(spec.Settings, r, protocol.APIServer, flags)
	return protocol.Service{Name: protocol.APIServer, Command: line, Env: tuning(spec, r.Version, protocol.APIServer)}
}

func controllerManagerService(spec infra.Spec, r release) protocol.Service {
	flags := []string{
		"--root-ca-file=" + certFile("ca"),
		"--cluster-signing-cert-file=" + certFile("ca"), "--cluster-signing-key-file=" + keyFile("ca"),
		"--service-account-private-key-file=" + keyFile("service-account"),
		"--flex-volume-plugin-dir=" + flexVolumeDir,
	}
	if spec.Bare {
		flags = append(flags, bareControllers(r))
	}
	return controllerService(spec, r, protocol.ControllerManager, flags...)
}

func schedulerService(spec infra.Spec, r release) protocol.Service {
	return controllerService(spec, r, protocol.Scheduler)
}

func controllerService(spec infra.Spec, r release, name string, flags ...string) protocol.Service {
	flags = append(flags,
		"--kubeconfig="+kubeconfigFile(name),
		// There is only one, and renewing a lease would be most of its work.
		"--leader-elect=false",
		// Nothing reads its metrics, and serving them would cost an RSA key.
		"--secure-port=0",
		"--v=2",
	)
	if !r.AtLeast(22) {
		flags = append(flags, "--port=0")
	}
	return protocol.Service{
		Name: name, Command: command(spec.Settings, r, name, flags), Env: tuning(spec, r.Version, name),
		Kubeconfig: kubeconfigFile(name),
	}
}

func clusterDNSService() protocol.Service {
	kubeconfig := kubeconfigFile(dnsService)
	line := []string{protocol.AgentProgram, "dns", "--listen=" + dnsAddress.String(), "--kubeconfig=" + kubeconfig}
	return protocol.Service{Name: dnsService, Command: line, Kubeconfig: kubeconfig}
}

func command(settings infra.Settings, r release, name string, flags []string) []string {
	return append([]string{r.program(name)}, clusterspec.Flags(settings, name, flags...)...)
}

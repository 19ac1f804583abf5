//go:build linux

package local

import (
	"encoding/json"
	"fmt"
	"slices"

	jsonpatch "github.com/evanphx/json-patch/v5"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/kubewedge/wedge/infra"
	"github.com/kubewedge/wedge/infra/internal/clusterspec"
	"github.com/kubewedge/wedge/infra/internal/selfmanaged"
	"github.com/kubewedge/wedge/internal/kube/kubeversion"
	"github.com/kubewedge/wedge/internal/protocol"
)

const (
	containerd        = "containerd"
	kubeProxy         = "kube-proxy"
	containerdSocket  = "/run/containerd/containerd.sock"
	kubeletConfigFile = "/var/lib/kubelet/config.yaml"
)

// containerdConfig is in the format of release 1, which release 2 also reads.
const containerdConfig = `version = 2
disabled_plugins = [
  "io.containerd.snapshotter.v1.aufs", "io.containerd.snapshotter.v1.btrfs",
  "io.containerd.snapshotter.v1.devmapper", "io.containerd.snapshotter.v1.zfs",
]
[plugins."io.containerd.gc.v1.scheduler"]
  # Otherwise it wakes in proportion to how long a collection takes, which in memory is every millisecond.
  pause_threshold = 0.0
[plugins."io.containerd.grpc.v1.cri"]
  sandbox_image = %q
  # Lowering a score takes a capability that a sandboxed host may lack.
  restrict_oom_score_adj = true
  disable_hugetlb_controller = true
  # A profile would be loaded into the host's kernel, and stay there.
  disable_apparmor = true
[plugins."io.containerd.grpc.v1.cri".cni]
  bin_dir = %q
  conf_dir = "/etc/cni/net.d"
`

// cniConfig keeps its leases in /run, so that a power cut frees them.
const cniConfig = `{"cniVersion": "0.3.1", "name": "wedge", "plugins": [{"type": "ptp", "ipam": {
  "type": "host-local", "dataDir": "/run/cni-ipam", "ranges": [[{"subnet": %q}]], "routes": [{"dst": "0.0.0.0/0"}]}}]}
`

func runtimeFiles(n *node, sandboxImage string) files {
	return files{
		"/etc/containerd/config.toml":      fmt.Appendf(nil, containerdConfig, sandboxImage, pluginsInMachine),
		"/etc/cni/net.d/10-wedge.conflist": fmt.Appendf(nil, cniConfig, podRangeOf(n.number())),
	}
}

func kubeProxyService(r release, n *node) protocol.Service {
	return protocol.Service{Name: kubeProxy, Kubeconfig: kubeconfigFile(kubeProxy), Command: []string{
		r.program(kubeProxy),
		"--kubeconfig=" + kubeconfigFile(kubeProxy),
		"--bind-address=" + n.address(),
		"--cluster-cidr=" + podRange.String(),
		"--proxy-mode=iptables",
		"--oom-score-adj=0",
		// A change is still written at once. This is how often it runs iptables to see whether
		// a firewall has removed its rules, and how long it waits after a write that has failed.
		"--iptables-sync-period=2m",
		// Zero leaves the size of the host's connection table as it is.
		"--conntrack-max-per-core=0",
	}}
}

func kubeletService(spec infra.Spec, r release, n *node) protocol.Service {
	own := clusterspec.Labels(spec.Run, r.Version, n.Node.Node, n.NodeGroup)
	flags := []string{
		"--config=" + kubeletConfigFile,
		"--kubeconfig=" + kubeconfigFile(protocol.Kubelet),
		"--node-ip=" + n.address(),
		"--node-labels=" + labels.Merge(clusterspec.InstanceLabels(n.Instance), own).String(),
		"--v=2",
	}
	flags = append(flags, n.KubeletFlags()...)
	if spec.Bare {
		flags = append(flags, "--housekeeping-interval=1m")
	}
	if !r.AtLeast(19) {
		flags = append(flags, "--volume-plugin-dir="+flexVolumeDir)
	}
	if !r.AtLeast(24) {
		flags = append(flags, "--container-runtime=remote")
	}
	if !r.AtLeast(27) {
		flags = append(flags, "--container-runtime-endpoint=unix://"+containerdSocket)
	}
	env := slices.Concat(selfmanaged.KubeletEnv(spec), tuning(spec, r.Version, protocol.Kubelet))
	return protocol.Service{
		Name: protocol.Kubelet, Kubeconfig: kubeconfigFile(protocol.Kubelet),
		Command: command(spec.Settings, r, protocol.Kubelet, flags),
		// Old kubelets look for EC2's metadata service wherever they run.
		Env: append(env, "AWS_EC2_METADATA_DISABLED=true"),
	}
}

// kubeletConfig has only the fields that wedge sets. Kubernetes' own type
// would write many more, which old kubelets do not know.
type kubeletConfig struct {
	APIVersion     string `json:"apiVersion"`
	Kind           string `json:"kind"`
	Authentication struct {
		X509 struct {
			ClientCAFile string `json:"clientCAFile"`
		} `json:"x509"`
	} `json:"authentication"`
	TLSCertFile                 string            `json:"tlsCertFile"`
	TLSPrivateKeyFile           string            `json:"tlsPrivateKeyFile"`
	ClusterDNS                  []string          `json:"clusterDNS"`
	ClusterDomain               string            `json:"clusterDomain"`
	CgroupDriver                string            `json:"cgroupDriver"`
	FailSwapOn                  bool              `json:"failSwapOn"`
	OOMScoreAdj                 int               `json:"oomScoreAdj"`
	EvictionHard                map[string]string `json:"evictionHard"`
	ImageGCHighThresholdPercent int               `json:"imageGCHighThresholdPercent"`
	FeatureGates                map[string]bool   `json:"featureGates,omitempty"`
	VolumePluginDir             string            `json:"volumePluginDir,omitempty"`
	ContainerRuntimeEndpoint    string            `json:"containerRuntimeEndpoint,omitempty"`
	MakeIPTablesUtilChains      bool              `json:"makeIPTablesUtilChains"`
	FailCgroupV1                *bool             `json:"failCgroupV1,omitempty"`
	IsolateLocalStorage         *bool             `json:"localStorageCapacityIsolation,omitempty"`
}

func kubeletConfiguration(spec infra.Spec, version kubeversion.Version) ([]byte, error) {
	config := kubeletConfig{
		APIVersion: "kubelet.config.k8s.io/v1beta1", Kind: "KubeletConfiguration",
		TLSCertFile: certFile(protocol.Kubelet), TLSPrivateKeyFile: keyFile(protocol.Kubelet),
		ClusterDNS: []string{dnsAddress.Addr().String()}, ClusterDomain: "cluster.local",
		CgroupDriver: "cgroupfs",
		// What fills the host is no business of a node's, and a deleted image cannot be pulled again.
		EvictionHard: map[string]string{
			"nodefs.available": "0%", "nodefs.inodesFree": "0%", "imagefs.available": "0%",
		},
		ImageGCHighThresholdPercent: 100,
		FeatureGates:                spec.Settings.FeatureGates,
		// It would check them every minute, and only an old kube-proxy needs them.
		MakeIPTablesUtilChains: !spec.Bare && !version.AtLeast(28),
	}
	config.Authentication.X509.ClientCAFile = certFile("ca")
	if version.AtLeast(19) {
		config.VolumePluginDir = flexVolumeDir
	}
	if version.AtLeast(25) && spec.Bare {
		config.IsolateLocalStorage = new(false) // No pod has a limit, and looking is most of the eviction manager's work.
	}
	if version.AtLeast(27) {
		config.ContainerRuntimeEndpoint = "unix://" + containerdSocket
	}
	if version.AtLeast(31) {
		config.FailCgroupV1 = new(false)
	}
	text, err := json.Marshal(config)
	if err != nil {
		return nil, err
	}
	for _, patch := range spec.Settings.Kubelet {
		if text, err = jsonpatch.MergePatch(text, []byte(patch)); err != nil {
			return nil, fmt.Errorf("applying the kubelet patch %s: %w", patch, err)
		}
	}
	return text, nil
}

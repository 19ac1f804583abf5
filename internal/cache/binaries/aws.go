package binaries

const (
	ebsDriverModule       = "github.com/kubernetes-sigs/aws-ebs-csi-driver"
	cloudControllerModule = "k8s.io/cloud-provider-aws"
	karpenterModule       = "github.com/aws/karpenter-provider-aws"
)

// The programs of a cluster on AWS.
var (
	EBSDriver = Project{
		Program: "aws-ebs-csi-driver", Module: ebsDriverModule, Main: "cmd", Chart: "charts/aws-ebs-csi-driver",
		VersionSymbols: []string{ebsDriverModule + "/pkg/driver.driverVersion", ebsDriverModule + "/pkg/cloud.driverVersion"},
	}
	CloudController = Project{
		Program: "aws-cloud-controller-manager", Module: cloudControllerModule,
		Main: "cmd/aws-cloud-controller-manager", Chart: "charts/aws-cloud-controller-manager",
		VersionSymbols: []string{"k8s.io/component-base/version.gitVersion", "main.gitVersion"},
	}
	Karpenter = Project{
		Program: "karpenter", Module: karpenterModule, Main: "cmd/controller", Chart: "charts/karpenter",
		CRDs: "pkg/apis/crds", VersionSymbols: []string{"sigs.k8s.io/karpenter/pkg/operator.Version"},
	}
)

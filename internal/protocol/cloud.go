package protocol

import "strings"

// What the account of the EC2 stand-in has from its start.
const (
	CloudAccount         = "123456789012"
	CloudRegion          = "us-east-1"
	CloudCluster         = "wedge"
	CloudVPC             = "vpc-00000000000000001"
	CloudSecurityGroup   = "sg-00000000000000001"
	CloudImage           = "ami-00000000000000001"
	CloudInstanceProfile = "wedge"
)

// CloudZones are its zones.
var CloudZones = []string{"us-east-1a", "us-east-1b", "us-east-1c", "us-east-1d", "us-east-1e", "us-east-1f"}

// CloudSubnet is the subnet of one of CloudZones.
func CloudSubnet(zone string) string {
	return "subnet-0000000000000000" + strings.TrimPrefix(zone, CloudRegion)
}

const (
	// CloudPort is where the stand-in listens on the control plane's machine.
	CloudPort = "7466"
	// CloudEndpoint is where the pods of a local cluster reach it.
	CloudEndpoint = "http://10.0.0.1:" + CloudPort
	// MetadataAddress is that of EC2's metadata service. The stand-in has none, and only watches for packets to it.
	MetadataAddress = "169.254.169.254"
)

// CloudEnv leads an AWS SDK to the stand-in, and keeps it from the metadata service.
func CloudEnv() []string {
	return []string{
		"AWS_ENDPOINT_URL=" + CloudEndpoint, "AWS_REGION=" + CloudRegion, "AWS_DEFAULT_REGION=" + CloudRegion,
		"AWS_ACCESS_KEY_ID=dummy", "AWS_SECRET_ACCESS_KEY=dummy", "AWS_EC2_METADATA_DISABLED=true",
	}
}

// CloudInstanceType is that of a node which no call to EC2 launched, on a host of that GOARCH.
func CloudInstanceType(arch string) string {
	if arch == "arm64" {
		return "m7g.large"
	}
	return "m5.large"
}

// The states of an instance.
const (
	InstancePending      = "pending"
	InstanceRunning      = "running"
	InstanceStopping     = "stopping"
	InstanceStopped      = "stopped"
	InstanceShuttingDown = "shutting-down"
	InstanceTerminated   = "terminated"
)

// An Instance is a machine as EC2 knows it. `wedge-disk instance` reads one, to learn what has become of it.
type Instance struct {
	ID    string `json:"id"`
	State string `json:"state,omitempty"`
	Zone  string `json:"zone"`
	Type  string `json:"type"`
	// Node and Address are empty until the machine exists.
	Node    string `json:"node,omitempty"`
	Address string `json:"address,omitempty"`
	// Devices is the machine's /dev, as the control plane sees it.
	Devices string `json:"devices,omitempty"`
	// AttachLimit is zero for that of the type.
	AttachLimit int               `json:"attachLimit,omitempty"`
	Tags        map[string]string `json:"tags,omitempty"`
}

// ProviderID is that of the instance's Node.
func (i Instance) ProviderID() string { return "aws:///" + i.Zone + "/" + i.ID }

// The lines of the journal by which EC2 asks wedge to do something to a machine.
const (
	OrderLaunch    = "launch"
	OrderStart     = "start"
	OrderStop      = "stop"
	OrderTerminate = "terminate"
)

// An Order is the rest of such a line.
type Order struct {
	Instance Instance `json:"instance"`
	// Abrupt cuts the power, with no shutdown.
	Abrupt bool `json:"abrupt,omitempty"`
}

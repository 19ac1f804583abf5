package ec2

import (
	"crypto/sha256"
	"fmt"
	"time"

	"github.com/kubewedge/wedge/internal/protocol"
)

// State is all that the account holds, oldest first. Fields with an XML name are as EC2 describes them.
type State struct {
	Serial    int
	Volumes   []*Volume
	Snapshots []*Snapshot
	Instances []*Instance
	Templates []*Template
	// Tokens has the calls that came with a client token, by action and token.
	Tokens map[string]token
}

// newID gives ids that sort by age.
func (s *State) newID(prefix string) string {
	s.Serial++
	return fmt.Sprintf("%s-%05x%.6x", prefix, s.Serial, sha256.Sum256(fmt.Append(nil, s.Serial)))
}

// A Volume is an EBS volume.
type Volume struct {
	ID          string        `xml:"volumeId"`
	State       string        `xml:"status"`
	Zone        string        `xml:"availabilityZone"`
	ZoneID      string        `xml:"availabilityZoneId"`
	Created     time.Time     `xml:"createTime"`
	Snapshot    string        `xml:"snapshotId"`
	Source      string        `xml:"sourceVolumeId,omitempty"`
	Encrypted   bool          `xml:"encrypted"`
	Key         string        `xml:"kmsKeyId,omitempty"`
	MultiAttach bool          `xml:"multiAttachEnabled"`
	Attachments []*Attachment `xml:"attachmentSet>item"`
	Tags        Tags          `xml:"tagSet"`
	Shape

	Modification *modification `xml:"-"`
	Next         *transition   `xml:"-"`
}

// A Shape is what can be modified of a volume.
type Shape struct {
	// Size is in GiB.
	Size       int    `xml:"size"`
	Type       string `xml:"volumeType"`
	IOPS       int    `xml:"iops,omitempty"`
	Throughput int    `xml:"throughput,omitempty"`
}

// An Attachment joins a volume to an instance.
type Attachment struct {
	Volume   string    `xml:"volumeId"`
	Instance string    `xml:"instanceId"`
	Device   string    `xml:"device"`
	State    string    `xml:"status"`
	Time     time.Time `xml:"attachTime"`

	// Plugged is set while the machine has the disk.
	Plugged bool        `xml:"-"`
	Forced  bool        `xml:"-"`
	Next    *transition `xml:"-"`
}

// The states of volumes, of their attachments, and of snapshots.
const (
	creating  = "creating"
	available = "available"
	inUse     = "in-use"
	deleting  = "deleting"

	attaching = "attaching"
	attached  = "attached"
	detaching = "detaching"
	busy      = "busy"

	pending   = "pending"
	completed = "completed"
)

// A Snapshot is a copy of a volume.
type Snapshot struct {
	ID          string    `xml:"snapshotId"`
	Volume      string    `xml:"volumeId"`
	Size        int       `xml:"volumeSize"`
	State       string    `xml:"status"`
	Started     time.Time `xml:"startTime"`
	Description string    `xml:"description"`
	Owner       string    `xml:"ownerId"`
	Tags        Tags      `xml:"tagSet"`

	Claim string      `xml:"-"`
	Next  *transition `xml:"-"`
}

// An Instance is a machine, or is to be one.
type Instance struct {
	protocol.Instance
	Launched time.Time
	Spot     bool
	// Ordered is set once the machine exists, or has been asked for.
	Ordered bool
	// Abrupt is how it is to be stopped or terminated.
	Abrupt bool
	Next   *transition
}

// A Template is a launch template, which has one version.
type Template struct {
	ID      string    `xml:"launchTemplateId"`
	Name    string    `xml:"launchTemplateName"`
	Created time.Time `xml:"createTime"`
	Default int       `xml:"defaultVersionNumber"`
	Latest  int       `xml:"latestVersionNumber"`
	Tags    Tags      `xml:"tagSet"`

	// These are for its instances.
	Image        string `xml:"-"`
	Type         string `xml:"-"`
	InstanceTags Tags   `xml:"-"`
}

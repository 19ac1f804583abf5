package protocol

import (
	"errors"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"
	"time"
)

// CloudSlowCalls are the actions that begin something which ends later.
var CloudSlowCalls = []string{
	"AttachVolume", "CopyVolumes", "CreateFleet", "CreateSnapshot", "CreateVolume", "DeleteVolume", "DetachVolume",
	"ModifyVolume", "RunInstances", "StartInstances", "StopInstances", "TerminateInstances",
}

// CloudCalls are all the actions that the stand-in knows.
var CloudCalls = slices.Sorted(slices.Values(append([]string{
	"CreateLaunchTemplate", "CreateTags", "DeleteLaunchTemplate", "DeleteSnapshot", "DeleteTags",
	"DescribeAvailabilityZones", "DescribeCapacityReservations", "DescribeImages", "DescribeInstanceStatus",
	"DescribeInstanceTopology", "DescribeInstanceTypeOfferings", "DescribeInstanceTypes", "DescribeInstances",
	"DescribeLaunchTemplates", "DescribePlacementGroups", "DescribeSecurityGroups", "DescribeSnapshots",
	"DescribeSpotPriceHistory", "DescribeSubnets", "DescribeVolumeStatus", "DescribeVolumes",
	"DescribeVolumesModifications", "GetCallerIdentity", "GetInstanceProfile", "ListInstanceProfiles",
}, CloudSlowCalls...)))

// CloudCallReads reports whether an action changes nothing.
func CloudCallReads(action string) bool {
	return strings.HasPrefix(action, "Describe") ||
		strings.HasPrefix(action, "Get") || strings.HasPrefix(action, "List")
}

// A CloudCall is what a call to EC2 concerns. One call can name many things, and a listing concerns all of its kind.
type CloudCall struct {
	Disks  []string `json:"disks,omitempty"`
	Claims []string `json:"claims,omitempty"`
	Nodes  []string `json:"nodes,omitempty"`
	Zones  []string `json:"zones,omitempty"`
	// Done is set once the call has done its work. It then meets the faults that come after the effect.
	Done bool `json:"done,omitempty"`
	// DryRun is set if the call only asks whether it would succeed.
	DryRun bool `json:"dryRun,omitempty"`
}

// MaxStale is the longest that EC2 remembers how things stood.
const MaxStale = time.Hour

// A CloudFault is what a DiskFault has more if it catches calls to EC2. Its Call is then an action
// or a pattern, its Code is one of EC2's, and AfterEffect applies to its Delay too.
type CloudFault struct {
	// On tells it from the zero value.
	On   bool   `json:"on"`
	Zone string `json:"zone,omitempty"`
	// Stuck keeps what the call begins from ending while the fault is in force.
	Stuck bool `json:"stuck,omitempty"`
	// Stale answers as things stood that long ago.
	Stale time.Duration `json:"stale,omitempty"`
	// Forget hides the fault's disk, or else the instance of its node, from the call.
	Forget bool `json:"forget,omitempty"`
	// DryRun catches dry runs, in place of the calls themselves.
	DryRun bool `json:"dryRun,omitempty"`
}

// CatchesCloudCall reports whether the call goes to EC2, and is one that the fault is for.
func (f DiskFault) CatchesCloudCall(call DiskCall) bool {
	of := call.Cloud
	if !f.Cloud.On || of == nil || f.AfterEffect != of.Done || f.Cloud.DryRun != of.DryRun || !f.suits(call.Call) {
		return false
	}
	anyDisk := f.Claim == "" && f.Disk == ""
	return (anyDisk || slices.Contains(of.Claims, f.Claim) || slices.Contains(of.Disks, f.Disk)) &&
		(f.Node == "" || slices.Contains(of.Nodes, f.Node)) &&
		(f.Cloud.Zone == "" || slices.Contains(of.Zones, f.Cloud.Zone))
}

func (f DiskFault) suits(action string) bool {
	named, _ := path.Match(f.Call, action) // A bad pattern names nothing.
	return named && (!f.Cloud.Stuck || slices.Contains(CloudSlowCalls, action)) &&
		(f.Cloud.Stale == 0 || CloudCallReads(action))
}

var cloudCode = regexp.MustCompile(`^[A-Z][A-Za-z0-9.]*$`)

// CheckCloud says what is wrong with a fault for calls to EC2.
func (f DiskFault) CheckCloud() error {
	effects := 0
	for _, has := range []bool{f.Code != "", f.Cloud.Stuck, f.Cloud.Stale != 0, f.Cloud.Forget} {
		if has {
			effects++
		}
	}
	switch {
	case f.Delay < 0 || f.Times < 0 || f.For < 0 || f.Cloud.Stale < 0:
		return errors.New("a time or a count is negative")
	case f.Cloud.Stale > MaxStale:
		return fmt.Errorf("a read can be stale by at most %s", MaxStale)
	case effects > 1:
		return errors.New("give only one of code, stuck, stale and forget")
	case effects == 0 && f.Delay == 0:
		return errors.New("give code, delay, stuck, stale or forget")
	case f.Code != "" && !cloudCode.MatchString(f.Code):
		return fmt.Errorf("%q is not like an error code of EC2, such as RequestLimitExceeded", f.Code)
	case f.AfterEffect && effects == 1 && f.Code == "":
		return errors.New("only an error or a delay can come after the effect")
	case f.Cloud.DryRun && (f.AfterEffect || effects == 1 && f.Code == ""):
		return errors.New("a dry run has no effect, so it can only fail or wait")
	case f.Cloud.Forget && (f.Node == "") == (f.Claim == "" && f.Disk == ""):
		return errors.New("give either a node or a claim to forget")
	case slices.ContainsFunc(CloudCalls, f.suits):
		return nil
	case f.Cloud.Stuck:
		return fmt.Errorf("%q cannot be stuck; these can: %s", f.Call, strings.Join(CloudSlowCalls, ", "))
	case f.Cloud.Stale != 0:
		return fmt.Errorf("%q cannot be stale; only a call that reads can", f.Call)
	}
	return fmt.Errorf("%q names no call that the stand-in for EC2 knows", f.Call)
}

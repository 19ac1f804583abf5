package ec2

import "github.com/kubewedge/wedge/internal/protocol"

// A request is one call, while it is carried out.
type request struct {
	params
	// State is the cloud's or, for a stale read, a copy of an earlier one.
	*State
	cloud  *Cloud
	name   string
	action action
	// faults are for the call, and felt has the numbers of those that have changed it.
	faults []protocol.DiskFault
	felt   []int
	// made is the volume that the call has created.
	made  string
	reply string
}

type action struct {
	// run returns the content of the reply.
	run func(*request) (any, error)
	// service is empty for EC2.
	service string
	// checksFirst actions end a dry run themselves, once they have checked its parameters.
	checksFirst bool
}

// done is the reply of an action that has nothing to tell.
type done struct {
	Return bool `xml:"return"`
}

// actions has protocol.CloudCalls.
var actions = map[string]action{
	"CreateVolume":                 {run: createVolume, checksFirst: true},
	"CopyVolumes":                  {run: copyVolume, checksFirst: true},
	"DeleteVolume":                 {run: deleteVolume},
	"DescribeVolumes":              {run: describeVolumes},
	"DescribeVolumeStatus":         {run: describeVolumeStatus},
	"AttachVolume":                 {run: attachVolume},
	"DetachVolume":                 {run: detachVolume},
	"ModifyVolume":                 {run: modifyVolume},
	"DescribeVolumesModifications": {run: describeModifications},
	"CreateSnapshot":               {run: createSnapshot},
	"DeleteSnapshot":               {run: deleteSnapshot},
	"DescribeSnapshots":            {run: describeSnapshots},

	"RunInstances":            {run: runInstances, checksFirst: true},
	"CreateFleet":             {run: createFleet},
	"StartInstances":          {run: startInstances},
	"StopInstances":           {run: stopInstances},
	"TerminateInstances":      {run: terminateInstances},
	"DescribeInstances":       {run: describeInstances},
	"DescribeInstanceStatus":  {run: describeInstanceStatus},
	"CreateLaunchTemplate":    {run: createTemplate},
	"DeleteLaunchTemplate":    {run: deleteTemplate},
	"DescribeLaunchTemplates": {run: describeTemplates},
	"CreateTags":              {run: createTags},
	"DeleteTags":              {run: deleteTags},

	"DescribeAvailabilityZones":     {run: describeZones},
	"DescribeInstanceTypes":         {run: describeTypes},
	"DescribeInstanceTypeOfferings": {run: describeOfferings},
	"DescribeSpotPriceHistory":      {run: describeSpotPrices},
	"DescribeSubnets":               {run: describeSubnets},
	"DescribeSecurityGroups":        {run: describeSecurityGroups},
	"DescribeImages":                {run: describeImages},
	"DescribeCapacityReservations":  {run: describeNothing},
	"DescribePlacementGroups":       {run: describeNothing},
	"DescribeInstanceTopology":      {run: describeNothing},

	"GetCallerIdentity":    {run: getCallerIdentity, service: "sts"},
	"GetInstanceProfile":   {run: getInstanceProfile, service: "iam"},
	"ListInstanceProfiles": {run: listInstanceProfiles, service: "iam"},
}

// carryOut does the call's work, unless an earlier one with its client token has.
func (r *request) carryOut(present *State) (err error) {
	if r.State = present; protocol.CloudCallReads(r.name) {
		r.reply, err = r.read()
	} else {
		r.reply, err = r.once(r.run)
	}
	return err
}

func (r *request) run() (string, error) {
	content, err := r.action.run(r)
	switch {
	case *r.mistake != nil:
		return "", *r.mistake
	case err != nil:
		return "", err
	case r.action.service == "":
		return encode(r.name+"Response", content)
	}
	result, err := encode(r.name+"Result", content)
	return element(r.name+"Response", result), err
}

// mayProceed is for an action that has read all its parameters, and is about to change something.
func (r *request) mayProceed() error {
	if *r.mistake == nil && r.flag("DryRun") {
		return errDryRun
	}
	return *r.mistake
}

package ec2

import (
	"cmp"
	"errors"
	"path"
	"regexp"
	"slices"

	"github.com/samber/lo"

	"github.com/kubewedge/wedge/internal/protocol"
)

const (
	rootDevice = "/dev/xvda"
	// typeAttachLimit is the 28 attachments of a Nitro instance, less its network interface and its root volume.
	typeAttachLimit = 26
)

var deviceName = regexp.MustCompile(`^(/dev/)?(xvd[a-d]?[a-z]|sd[a-z][0-9]{0,2})$`)

func attachVolume(r *request) (any, error) {
	device := r.required("Device")
	v, noVolume := volumes.find(r, r.Volumes, "VolumeId")
	i, noInstance := instances.find(r, r.Instances, "InstanceId")
	if err := cmp.Or(r.mayProceed(), noVolume, noInstance); err != nil {
		return nil, err
	}
	if err := r.checkAttach(v, i, device); err != nil {
		return nil, err
	}
	a := r.cloud.addAttachment(v, i, device)
	a.Next = r.after(attachTime)
	return a, nil
}

func (s *State) checkAttach(v *Volume, i *Instance, device string) error {
	switch others := s.attachmentsOf(i.ID); {
	case !deviceName.MatchString(device):
		return refuse(invalidValue, "Value (%s) for parameter device is not a valid EBS device name.", device)
	case v.Zone != i.Zone:
		return refuse("InvalidVolume.ZoneMismatch",
			"The volume '%s' is not in the same availability zone as instance '%s'", v.ID, i.ID)
	case i.State != protocol.InstanceRunning && i.State != protocol.InstanceStopped:
		return refuse(incorrectState, "Instance '%s' is not 'running'.", i.ID)
	case v.checkUsable() != nil:
		return v.checkUsable()
	case v.attachmentTo(i.ID) != nil || len(v.Attachments) > 0 && !v.MultiAttach:
		return refuse("VolumeInUse", "%s is already attached to an instance", v.ID)
	case taken(others, device):
		return refuse(invalidValue, "Attachment point %s is already in use", device)
	case len(others) >= cmp.Or(i.AttachLimit, typeAttachLimit):
		return refuse("AttachmentLimitExceeded", "Instance %s has as many volumes as it can take.", i.ID)
	}
	return nil
}

func taken(others []*Attachment, device string) bool {
	same := func(a *Attachment) bool { return path.Base(a.Device) == path.Base(device) }
	return same(&Attachment{Device: rootDevice}) || slices.ContainsFunc(others, same)
}

func (c *Cloud) addAttachment(v *Volume, to *Instance, device string) *Attachment {
	a := &Attachment{Volume: v.ID, Instance: to.ID, Device: device, State: attaching, Time: c.now()}
	v.State, v.Attachments = inUse, append(v.Attachments, a)
	return a
}

func detachVolume(r *request) (any, error) {
	v, err := volumes.find(r, r.Volumes, "VolumeId")
	if err == nil && r.text("InstanceId") != "" {
		_, err = instances.find(r, r.Instances, "InstanceId")
	}
	switch {
	case err != nil:
		return nil, err
	case len(v.Attachments) == 0:
		return nil, refuse(incorrectState, "Volume '%s' is in the '%s' state.", v.ID, v.State)
	case v.MultiAttach && r.required("InstanceId") == "":
		return nil, r.mayProceed()
	}
	a := v.attachmentTo(cmp.Or(r.text("InstanceId"), v.Attachments[0].Instance))
	if a == nil || cmp.Or(r.text("Device"), a.Device) != a.Device {
		return nil, refuse("InvalidAttachment.NotFound", "The volume %s has no such attachment.", v.ID)
	}
	// A repeat changes nothing, unless it adds force.
	if force := r.flag("Force"); force || a.State == attaching || a.State == attached {
		a.State, a.Forced, a.Next = detaching, force, r.after(detachTime)
	}
	return a, nil
}

func (c *Cloud) advanceAttachment(v *Volume, a *Attachment) error {
	i := instances.get(c.state.Instances, a.Instance)
	if a.State == attaching {
		line := v.line(protocol.DiskAttach)
		line.Node = i.Node
		if err := c.backend.Apply(line); err != nil {
			return err
		}
		return c.plug(a, i)
	}
	if a.Plugged && !a.Forced {
		mounted, err := c.backend.Mounted(v.ID, i.Node)
		if mounted || err != nil {
			// Nothing tells of an unmount.
			a.State, a.Next = busy, c.after(detachTime)
			return err
		}
	}
	return c.detach(v, a, i)
}

func (c *Cloud) plug(a *Attachment, i *Instance) error {
	if a.State, a.Plugged = attached, true; i.Devices == "" {
		return nil
	}
	return c.backend.Plug(a.Volume, i.Node, path.Join(i.Devices, path.Base(a.Device)))
}

func (c *Cloud) detach(v *Volume, a *Attachment, from *Instance) error {
	if v.drop(a); !a.Plugged {
		return nil
	}
	line := v.line(protocol.DiskDetach)
	line.Node = from.Node
	return c.backend.Apply(line)
}

// freeVolumes is for an instance that has been terminated.
func (c *Cloud) freeVolumes(i *Instance) (err error) {
	for _, a := range c.state.attachmentsOf(i.ID) {
		err = errors.Join(err, c.detach(volumes.get(c.state.Volumes, a.Volume), a, i))
	}
	return err
}

func (v *Volume) drop(a *Attachment) {
	if v.Attachments = without(v.Attachments, a); len(v.Attachments) == 0 {
		v.State = available
	}
}

func (v *Volume) attachmentTo(instance string) *Attachment {
	found, _ := lo.Find(v.Attachments, func(a *Attachment) bool { return a.Instance == instance })
	return found
}

func (s *State) attachmentsOf(instance string) []*Attachment {
	return lo.Compact(lo.Map(s.Volumes, func(v *Volume, _ int) *Attachment { return v.attachmentTo(instance) }))
}

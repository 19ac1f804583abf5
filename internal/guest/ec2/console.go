package ec2

import (
	"errors"
	"fmt"

	"github.com/samber/lo"

	"github.com/kubewedge/wedge/internal/protocol"
)

// Notice makes EC2 agree with what a step has done to the backend's disks, as if an operator had used the console.
func (c *Cloud) Notice(calls []protocol.DiskCall) error {
	return c.Edit(func(s *State) (err error) {
		for _, call := range calls {
			if v := volumes.get(s.Volumes, call.Disk); v != nil {
				err = errors.Join(err, c.notice(v, call))
			}
		}
		return err
	})
}

func (c *Cloud) notice(v *Volume, call protocol.DiskCall) error {
	if call.Call == protocol.DiskDelete {
		c.state.Volumes = without(c.state.Volumes, v)
		return nil
	}
	i, _, found := lo.FindLastIndexOf(c.state.Instances, func(i *Instance) bool { return i.Node == call.Node })
	if !found || i.State == protocol.InstanceTerminated {
		return fmt.Errorf("%s is not an instance that can have volumes", call.Node)
	}
	if a := v.attachmentTo(i.ID); a != nil {
		v.drop(a)
	}
	if call.Call == protocol.DiskDetach {
		return nil
	}
	// The console offers names that drivers leave for last.
	for letter := 'f'; letter <= 'z'; letter++ {
		if device := "/dev/sd" + string(letter); !taken(c.state.attachmentsOf(i.ID), device) {
			return c.plug(c.addAttachment(v, i, device), i)
		}
	}
	return fmt.Errorf("%s has no device name left", call.Node)
}

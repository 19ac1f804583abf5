package ec2

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/samber/lo"

	"github.com/kubewedge/wedge/internal/protocol"
)

// Call passes a step's request on to the backend, as if an operator had used the console: EC2's rules apply to its
// volumes, but no fault does and nothing takes time. It returns the changes that the request led to.
func (c *Cloud) Call(request protocol.DiskRequest) (calls []protocol.DiskCall, err error) {
	err = c.Edit(func(s *State) (err error) {
		switch v := volumes.get(s.Volumes, request.Disk); {
		case request.Call == protocol.DiskDetach:
			calls, err = c.detachByHand(request)
		case request.Call == protocol.DiskAttach && v != nil:
			calls, err = c.attachByHand(request, v)
		case request.Call == protocol.DiskDelete && v != nil:
			calls, err = c.deleteByHand(request, v)
		default:
			calls, err = c.backend.Call(request)
		}
		return err
	})
	return calls, err
}

func (c *Cloud) attachByHand(request protocol.DiskRequest, v *Volume) ([]protocol.DiskCall, error) {
	i, _, found := lo.FindLastIndexOf(c.state.Instances, func(i *Instance) bool { return i.Node == request.Node })
	if !found {
		return nil, fmt.Errorf("%s is not an instance", request.Node)
	}
	// The console offers names that drivers leave for last.
	device := "/dev/sdf"
	for letter := 'g'; letter <= 'z' && taken(c.state.attachmentsOf(i.ID), device); letter++ {
		device = "/dev/sd" + string(letter)
	}
	if err := c.state.checkAttach(v, i, device); err != nil {
		return nil, err
	}
	calls, err := c.backend.Call(request)
	if err != nil {
		return nil, err
	}
	return calls, c.plug(c.addAttachment(v, i, device), i)
}

func (c *Cloud) detachByHand(request protocol.DiskRequest) ([]protocol.DiskCall, error) {
	calls, err := c.backend.Call(request)
	if err != nil {
		return nil, err
	}
	for _, v := range c.state.Volumes {
		for _, a := range slices.Clone(v.Attachments) {
			line := v.line(protocol.DiskDetach)
			line.Node, line.ByStep = instances.get(c.state.Instances, a.Instance).Node, true
			if cmp.Or(request.Disk, v.ID) != v.ID || cmp.Or(request.Node, line.Node) != line.Node {
				continue
			}
			// The backend has yet to hear of one that is still attaching.
			if v.drop(a); !a.Plugged {
				calls = append(calls, line)
			}
		}
	}
	return calls, nil
}

func (c *Cloud) deleteByHand(request protocol.DiskRequest, v *Volume) ([]protocol.DiskCall, error) {
	if err := v.checkDelete(); err != nil {
		return nil, err
	}
	calls, err := c.backend.Call(request)
	if err == nil {
		c.state.Volumes = without(c.state.Volumes, v)
	}
	return calls, err
}

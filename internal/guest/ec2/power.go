package ec2

import (
	"fmt"
	"slices"

	"github.com/samber/lo"

	"github.com/kubewedge/wedge/internal/protocol"
)

// Report tells EC2 what has become of a machine, whether or not EC2 ordered it.
func (c *Cloud) Report(machine protocol.Instance) error {
	if _, known := stateCodes[machine.State]; !known || machine.ID == "" {
		return fmt.Errorf("the instance %q cannot be in the state %q", machine.ID, machine.State)
	}
	return c.Edit(func(s *State) error {
		i := instances.get(s.Instances, machine.ID)
		if i == nil {
			i = &Instance{Instance: machine, Launched: c.now(), Ordered: true}
			i.State, i.Tags = protocol.InstancePending, lo.Assign(ownTags(), machine.Tags)
			s.Instances = append(s.Instances, i)
		}
		i.Node, i.Address = machine.Node, machine.Address
		i.Devices, i.AttachLimit = machine.Devices, machine.AttachLimit
		switch {
		case i.State == protocol.InstanceTerminated:
		case machine.State == protocol.InstanceTerminated:
			return c.terminated(i)
		// An order may have crossed the report.
		case i.State == protocol.InstanceShuttingDown:
		case i.State == protocol.InstanceStopping && machine.State == protocol.InstanceRunning:
		default:
			i.State, i.Next = machine.State, nil
		}
		return nil
	})
}

func (c *Cloud) terminated(i *Instance) error {
	i.State, i.Next = protocol.InstanceTerminated, c.after(terminatedTime)
	return c.freeVolumes(i)
}

// advanceInstance gives the order that a passing state stands for. The state ends with the report.
func (c *Cloud) advanceInstance(i *Instance) error {
	order := protocol.OrderTerminate
	switch {
	case i.State == protocol.InstanceTerminated:
		c.state.Instances = without(c.state.Instances, i)
		return nil
	case i.State == protocol.InstanceShuttingDown && !i.Ordered:
		return c.terminated(i)
	case i.State == protocol.InstancePending:
		order, i.Ordered = lo.Ternary(i.Ordered, protocol.OrderStart, protocol.OrderLaunch), true
	case i.State == protocol.InstanceStopping:
		order = protocol.OrderStop
	}
	return c.backend.End(protocol.DiskCall{
		Call: order, Node: i.Node, Zone: i.Zone, Order: &protocol.Order{Instance: i.Instance, Abrupt: i.Abrupt},
	})
}

func startInstances(r *request) (any, error) {
	return r.move(protocol.InstancePending, []string{protocol.InstanceStopped}, protocol.InstanceRunning)
}

func stopInstances(r *request) (any, error) {
	return r.move(protocol.InstanceStopping, []string{protocol.InstanceRunning}, protocol.InstanceStopped)
}

func terminateInstances(r *request) (any, error) {
	from := []string{
		protocol.InstancePending, protocol.InstanceRunning, protocol.InstanceStopping, protocol.InstanceStopped,
	}
	return r.move(protocol.InstanceShuttingDown, from, protocol.InstanceTerminated)
}

// move takes all the request's instances into a passing state, or none. It leaves those that are on their way.
func (r *request) move(through string, from []string, to string) (any, error) {
	r.required("InstanceId.1")
	named, err := instances.known(r, r.Instances, r.list("InstanceId"))
	if err != nil || r.mayProceed() != nil {
		return nil, err
	}
	for _, i := range named {
		if !slices.Contains(from, i.State) && i.State != through && i.State != to {
			return nil, refuse("IncorrectInstanceState", "The instance '%s' is %s.", i.ID, i.State)
		}
	}
	type change struct {
		ID       string        `xml:"instanceId"`
		Previous instanceState `xml:"previousState"`
		Current  instanceState `xml:"currentState"`
	}
	var reply struct {
		Changes []change `xml:"instancesSet>item"`
	}
	for _, i := range named {
		previous := i.state()
		if slices.Contains(from, i.State) {
			i.State, i.Next, i.Abrupt = through, r.afterOn(i, 0), r.flag("SkipOsShutdown")
		}
		reply.Changes = append(reply.Changes, change{i.ID, previous, i.state()})
	}
	return reply, nil
}

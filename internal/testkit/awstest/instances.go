package awstest

import (
	"context"
	"net/url"

	"github.com/kubewedge/wedge/internal/guest/ec2"
	"github.com/kubewedge/wedge/internal/protocol"
)

const tagGroup = "aws:autoscaling:groupName"

// Launch starts an instance outside any group, as Karpenter does, and returns its ID.
func (s *Server) Launch(zone string, labels map[string]string) string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.launch(Resource{Zone: zone}, labels).ID
}

func (s *Server) launch(model Resource, labels map[string]string) *Resource {
	model.Kind, model.State = "i", protocol.InstancePending
	instance := s.add(model)
	s.addToEC2(instance)
	s.later(func(ctx context.Context) error {
		return s.options.Machines.Boot(ctx, instance.ID, instance.Zone, labels)
	}, func() { s.report(instance, protocol.InstanceRunning) })
	return instance
}

func (s *Server) report(instance *Resource, state string) {
	must(s.cloud.Report(protocol.Instance{ID: instance.ID, Zone: instance.Zone, Tags: instance.Tags, State: state}))
	s.editEC2(func(*ec2.State) {})
}

func (s *Server) terminate(instance *Resource) {
	_, err := s.askEC2(url.Values{"Action": {"TerminateInstances"}, "InstanceId.1": {instance.ID}})
	must(err)
}

// leaveGroup removes a tag that only AWS can.
func (s *Server) leaveGroup(instance *Resource) {
	s.editEC2(func(state *ec2.State) {
		for _, i := range state.Instances {
			if i.ID == instance.ID {
				delete(i.Tags, tagGroup)
			}
		}
	})
}

// obey does to the machines what EC2 has ordered.
func (s *Server) obey(order protocol.DiskCall) {
	instance, err := s.get("i", &order.Order.Instance.ID)
	must(err)
	do := func(work func(context.Context, string) error, finish func()) {
		s.later(func(ctx context.Context) error { return work(ctx, instance.ID) }, func() {
			finish()
			s.reconcileGroups()
		})
	}
	switch order.Call {
	case protocol.OrderStart:
		do(s.options.Machines.Start, func() { s.report(instance, protocol.InstanceRunning) })
	case protocol.OrderStop:
		do(s.options.Machines.Stop, func() { s.report(instance, protocol.InstanceStopped) })
	case protocol.OrderTerminate:
		do(s.options.Machines.Terminate, func() { s.terminated(instance) })
	}
}

// terminated leaks an interface of an instance in a cluster, as the network plugin can.
func (s *Server) terminated(instance *Resource) {
	if instance.Needs != nil {
		tags := Tags{"node.k8s.amazonaws.com/instance_id": instance.ID}
		s.add(Resource{Kind: "eni", State: "available", Needs: instance.Needs, Tags: tags})
	}
	instance.Needs = nil
	s.pass(instance, protocol.InstanceShuttingDown, protocol.InstanceShuttingDown, protocol.InstanceTerminated)
}

func (s *Server) lookAtInstances(form url.Values) (rawXML, error) {
	// A list of many pages is one look.
	if !form.Has("NextToken") {
		for _, instance := range s.all("i") {
			s.advance(instance)
		}
	}
	return s.askEC2(form)
}

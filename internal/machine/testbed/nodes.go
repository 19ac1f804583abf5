package testbed

import (
	"context"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/kubewedge/wedge/infra"
	"github.com/kubewedge/wedge/internal/machine"
	"github.com/kubewedge/wedge/internal/model/history"
	"github.com/kubewedge/wedge/internal/model/state"
)

// RecordNewMachines records the machines that have joined since it was last called.
func (s *Testbed) RecordNewMachines() {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, node := range s.Cluster.Nodes() {
		if !slices.ContainsFunc(s.machines, func(known infra.Node) bool { return known.Name == node.Name }) {
			s.machines = append(s.machines, node)
			s.RecordMachine(node.Name, state.Running)
		}
	}
}

// Node finds the node that a scenario calls GROUP-N.
func (s *Testbed) Node(name string) (infra.Node, error) {
	// A step may have waited for the Node of an instance whose launch has yet to end.
	if s.Cloud() != nil {
		s.RecordNewMachines()
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	seen := map[string]int{}
	for _, node := range s.machines {
		if seen[node.Group]++; fmt.Sprint(node.Group, "-", seen[node.Group]) == name {
			return node, nil
		}
	}
	return infra.Node{}, fmt.Errorf("the cluster has had no node %s", name)
}

// Workers lists those of one group, or of all if it is empty, that have not been terminated, oldest first.
func (s *Testbed) Workers(group string) []infra.Node {
	return slices.DeleteFunc(slices.Clone(s.Cluster.Nodes()), func(node infra.Node) bool {
		return node.Role != infra.RoleWorker || group != "" && node.Group != group
	})
}

// Has reports whether the machine exists, with or without power.
func (s *Testbed) Has(machine string) bool {
	return slices.ContainsFunc(s.Cluster.Nodes(), func(node infra.Node) bool { return node.Name == machine })
}

// Cloud is nil unless the cluster has the stand-in for EC2.
func (s *Testbed) Cloud() *infra.Cloud {
	if host, ok := s.Cluster.(machine.EC2Host); ok {
		return host.Cloud()
	}
	return nil
}

// Zone gives the real name of a scenario's zone.
func (s *Testbed) Zone(name string) (string, error) {
	if zones, ok := s.Cluster.(machine.Zones); ok {
		return zones.Zone(name)
	}
	return name, nil
}

// RecordMachine notes what the provider has done to a machine.
func (s *Testbed) RecordMachine(node string, is state.Machine) {
	s.History.Append(history.Record{Machine: &history.Machine{Node: node, State: is}})
}

// RecordService notes that a step has interfered with a service, or no longer does. The control plane's have no node.
func (s *Testbed) RecordService(name, node string, up bool) {
	s.History.Append(history.Record{Service: &history.Service{Name: name, Node: node, Up: up}})
}

// Machine is the state that was last recorded.
func (s *Testbed) Machine(node string) state.Machine {
	return history.Look(s.History, func(v *history.View) state.Machine { return v.Machines[node] })
}

// NodeObject is the Node as it was last seen, or nil.
func (s *Testbed) NodeObject(name string) *corev1.Node {
	return history.Look(s.History, func(v *history.View) *corev1.Node { return v.Nodes[name] })
}

// EditNode updates a Node, which its kubelet and the controllers are updating too.
func (s *Testbed) EditNode(ctx context.Context, name string, edit func(*corev1.Node)) error {
	return Edit(ctx, s.Client.CoreV1().Nodes(), name, edit)
}

// Equals selects the nodes with one value of a label or field.
func Equals(key, value string) []corev1.NodeSelectorRequirement {
	return []corev1.NodeSelectorRequirement{{Key: key, Operator: corev1.NodeSelectorOpIn, Values: []string{value}}}
}

package awstest

import (
	"maps"
	"slices"

	"github.com/aws/aws-sdk-go-v2/service/autoscaling"
	"github.com/aws/aws-sdk-go-v2/service/autoscaling/types"
)

// A scalingGroup keeps its size, and replaces an instance that stops unless told not to.
type scalingGroup struct {
	desired, max int32
	suspended    []string
	model        Resource
	labels       map[string]string
}

// AddGroup makes a self-managed Auto Scaling group.
func (s *Server) AddGroup(name, zone string, size int32, labels map[string]string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.addGroup(name, &scalingGroup{desired: size, max: size + 1, model: Resource{Zone: zone, Tags: Tags{}}, labels: labels})
}

// RaiseGroupLimit makes room in a group for one more instance.
func (s *Server) RaiseGroupLimit(name string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, group := range s.all("asg") {
		if group.ID == name {
			group.detail.(*scalingGroup).max++
		}
	}
}

func (s *Server) addGroup(name string, group *scalingGroup) {
	group.model.Tags = maps.Clone(group.model.Tags)
	group.model.Tags[tagGroup] = name
	s.add(Resource{Kind: "asg", ID: name, detail: group})
	s.reconcileGroups()
}

func (s *Server) members(group string) []*Resource {
	return slices.DeleteFunc(s.all("i"), func(t *Resource) bool {
		return t.Tags[tagGroup] != group || t.State == "terminated" || t.State == "shutting-down"
	})
}

func (s *Server) reconcileGroups() {
	for _, resource := range s.all("asg") {
		group := resource.detail.(*scalingGroup)
		for _, member := range s.members(resource.ID) {
			heals := !slices.Contains(group.suspended, "HealthCheck") && !slices.Contains(group.suspended, "ReplaceUnhealthy")
			if member.State == "stopped" && heals || len(s.members(resource.ID)) > int(group.desired) && member.State != "pending" {
				s.terminate(member)
			}
		}
		for len(s.members(resource.ID)) < int(group.desired) {
			s.launch(group.model, group.labels)
		}
	}
}

func (s *Server) editGroup(name *string, change func(*scalingGroup) error) error {
	defer s.reconcileGroups()
	return s.edit("asg", name, func(resource *Resource) error { return change(resource.detail.(*scalingGroup)) })
}

func (s *Server) serveScaling() {
	on(s, "autoscaling:DescribeAutoScalingGroups", func(in *autoscaling.DescribeAutoScalingGroupsInput) (out autoscaling.DescribeAutoScalingGroupsOutput, _ error) {
		groups := slices.DeleteFunc(s.all("asg"), func(t *Resource) bool {
			return in.AutoScalingGroupNames != nil && !slices.Contains(in.AutoScalingGroupNames, t.ID) ||
				slices.ContainsFunc(in.Filters, func(f types.Filter) bool { return !t.matches(*f.Name, f.Values) })
		})
		out.AutoScalingGroups, out.NextToken = page(s, groups, in.NextToken, s.describeGroup)
		return out, nil
	})
	act(s, "autoscaling:SetDesiredCapacity", func(in *autoscaling.SetDesiredCapacityInput) error {
		return s.editGroup(in.AutoScalingGroupName, func(group *scalingGroup) error {
			if *in.DesiredCapacity > group.max {
				return refuse("ValidationError", "the size is above the greatest")
			}
			group.desired = *in.DesiredCapacity
			return nil
		})
	})
	act(s, "autoscaling:DetachInstances", func(in *autoscaling.DetachInstancesInput) error {
		return s.leave(&in.InstanceIds[0], *in.ShouldDecrementDesiredCapacity, s.leaveGroup)
	})
	act(s, "autoscaling:TerminateInstanceInAutoScalingGroup", func(in *autoscaling.TerminateInstanceInAutoScalingGroupInput) error {
		return s.leave(in.InstanceId, *in.ShouldDecrementDesiredCapacity, s.terminate)
	})
	act(s, "autoscaling:SuspendProcesses", func(in *autoscaling.SuspendProcessesInput) error {
		return s.editGroup(in.AutoScalingGroupName, func(group *scalingGroup) error {
			group.suspended = slices.Compact(slices.Sorted(slices.Values(append(group.suspended, in.ScalingProcesses...))))
			return nil
		})
	})
	act(s, "autoscaling:ResumeProcesses", func(in *autoscaling.ResumeProcessesInput) error {
		return s.editGroup(in.AutoScalingGroupName, func(group *scalingGroup) error {
			group.suspended = slices.DeleteFunc(group.suspended, func(p string) bool { return in.ScalingProcesses == nil || slices.Contains(in.ScalingProcesses, p) })
			return nil
		})
	})
	act(s, "autoscaling:CreateOrUpdateTags", func(in *autoscaling.CreateOrUpdateTagsInput) error {
		return s.edit("asg", in.Tags[0].ResourceId, func(group *Resource) error {
			for _, tag := range in.Tags {
				group.Tags[*tag.Key] = *tag.Value
			}
			return nil
		})
	})
	act(s, "autoscaling:DeleteTags", func(in *autoscaling.DeleteTagsInput) error {
		return s.edit("asg", in.Tags[0].ResourceId, func(group *Resource) error {
			for _, tag := range in.Tags {
				delete(group.Tags, *tag.Key)
			}
			return nil
		})
	})
}

func (s *Server) leave(id *string, decrement bool, how func(*Resource)) error {
	return s.edit("i", id, func(instance *Resource) error {
		return s.editGroup(new(instance.Tags[tagGroup]), func(group *scalingGroup) error {
			if instance.State == "pending" {
				return refuse("ValidationError", "The instance %s is not in InService or Standby.", instance.ID)
			}
			if decrement {
				group.desired--
			}
			how(instance)
			return nil
		})
	})
}

func (s *Server) describeGroup(t *Resource) types.AutoScalingGroup {
	group := t.detail.(*scalingGroup)
	described := types.AutoScalingGroup{
		AutoScalingGroupName: &t.ID, DesiredCapacity: new(group.desired), MaxSize: &group.max,
		Tags: listTags(t.Tags, func(key, value *string) types.TagDescription { return types.TagDescription{Key: key, Value: value} }),
	}
	for _, member := range s.members(t.ID) {
		described.Instances = append(described.Instances, types.Instance{InstanceId: &member.ID})
	}
	for _, process := range group.suspended {
		described.SuspendedProcesses = append(described.SuspendedProcesses, types.SuspendedProcess{ProcessName: &process})
	}
	return described
}

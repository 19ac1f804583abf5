package awstest

import (
	"errors"
	"maps"
	"net/url"
	"slices"
	"time"

	sdk "github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/samber/lo"

	"github.com/kubewedge/wedge/internal/guest/ec2"
	"github.com/kubewedge/wedge/internal/protocol"
)

// Instances, volumes and launch templates belong to the stand-in for EC2 that local clusters have.
// The server has a Resource that mirrors each, so that other resources can need it.

// zones has one that EKS refuses, one without the instance types, and a Local Zone.
func zones() []ec2.Zone {
	all := []ec2.Zone{{Name: "us-east-1-bos-1a", ID: "use1-bos1-az1", Type: "local-zone"}}
	for name, id := range map[string]string{"a": "1", "b": "2", "c": "3", "cc": "5", "d": "4", "e": "6"} {
		zone := ec2.Zone{Name: Region + name, ID: "use1-az" + id, Type: "availability-zone", Empty: name == "cc"}
		all = append(all, zone)
	}
	return all
}

// rawXML is a reply that has been encoded already.
type rawXML string

func (s *Server) serveCompute() {
	var err error
	began := time.Now()
	now := func() time.Time { return began.Add(time.Duration(s.elapsed.Load())) }
	options := ec2.Options{Now: now, Zones: zones(), ShortPages: s.options.Paged}
	s.cloud, err = ec2.Open(noDisks{orders: &s.orders}, options)
	must(err)
	s.t.Cleanup(s.cloud.Close)

	forward[sdk.DescribeInstancesInput](s, "DescribeInstances", s.lookAtInstances)
	forward[sdk.TerminateInstancesInput](s, "TerminateInstances", s.askEC2)
	forward[sdk.StopInstancesInput](s, "StopInstances", s.askEC2)
	forward[sdk.StartInstancesInput](s, "StartInstances", s.askEC2)
	forward[sdk.CreateTagsInput](s, "CreateTags", s.askEC2)
	forward[sdk.DeleteTagsInput](s, "DeleteTags", s.askEC2)
	forward[sdk.DescribeVolumesInput](s, "DescribeVolumes", s.lookAtVolumes)
	forward[sdk.DeleteVolumeInput](s, "DeleteVolume", s.deleteVolume)
	forward[sdk.CreateLaunchTemplateInput](s, "CreateLaunchTemplate", s.askEC2)
	forward[sdk.DescribeLaunchTemplatesInput](s, "DescribeLaunchTemplates", s.askEC2)
	forward[sdk.DeleteLaunchTemplateInput](s, "DeleteLaunchTemplate", s.deleteTemplate)
	forward[sdk.DescribeAvailabilityZonesInput](s, "DescribeAvailabilityZones", s.askEC2)
	forward[sdk.DescribeInstanceTypeOfferingsInput](s, "DescribeInstanceTypeOfferings", s.askEC2)
	forward[sdk.DescribeInstanceTypesInput](s, "DescribeInstanceTypes", s.askEC2)
}

// forward adds an operation that is answered from the request's form. Only tests read its input.
func forward[In any](s *Server, action string, answer func(url.Values) (rawXML, error)) {
	s.operations["ec2:"+action] = operation{
		newInput: func() any { return new(In) },
		run:      func(call Call) (any, error) { return answer(call.form) },
	}
}

func (s *Server) askEC2(form url.Values) (rawXML, error) {
	reply, err := s.cloud.Answer("ec2", form)
	if _, refused := errors.AsType[Error](err); err != nil && !refused {
		s.t.Error(err)
	}
	s.editEC2(func(*ec2.State) {})
	for len(s.orders) > 0 {
		order := s.orders[0]
		s.orders = s.orders[1:]
		s.obey(order)
	}
	return rawXML(reply), err
}

// editEC2 then brings the mirrors up to date.
func (s *Server) editEC2(change func(*ec2.State)) {
	must(s.cloud.Edit(func(state *ec2.State) error {
		change(state)
		mirror(s, "i", state.Instances, func(i *ec2.Instance) Resource {
			return Resource{ID: i.ID, Tags: i.Tags, State: i.State}
		})
		own := lo.Filter(state.Volumes, func(v *ec2.Volume, _ int) bool { return v.Type != ofMachines })
		mirror(s, "vol", own, func(v *ec2.Volume) Resource { return Resource{ID: v.ID, Tags: v.Tags, State: v.State} })
		mirror(s, "lt", state.Templates, func(t *ec2.Template) Resource {
			return Resource{ID: t.ID, Tags: t.Tags, detail: Tags(t.InstanceTags)}
		})
		return nil
	}))
}

func mirror[T any](s *Server, kind string, originals []T, describe func(T) Resource) {
	left := s.all(kind)
	for _, original := range originals {
		now := describe(original)
		resource, err := s.get(kind, &now.ID)
		if err != nil {
			resource = s.add(Resource{Kind: kind, ID: now.ID})
		}
		resource.Tags, resource.State, resource.detail = maps.Clone(now.Tags), now.State, now.detail
		left = lo.Without(left, resource)
	}
	for _, resource := range left {
		s.drop(resource)
	}
}

// addToEC2 gives an original to a new resource of one of EC2's kinds.
func (s *Server) addToEC2(r *Resource) {
	switch r.Kind {
	case "i":
		s.report(r, r.State)
	case "vol":
		s.editEC2(func(state *ec2.State) { state.Volumes = append(state.Volumes, volumeOf(*r, "gp3")) })
	}
}

// ofMachines is the type of the volumes that the machines have, which EC2 only shows.
const ofMachines = "standard"

func volumeOf(r Resource, volumeType string) *ec2.Volume {
	v := &ec2.Volume{ID: r.ID, Zone: r.Zone, Tags: lo.Assign(r.Tags), State: "available"}
	v.Type = volumeType
	for _, instance := range r.Needs {
		v.State, v.Attachments = "in-use", append(v.Attachments, &ec2.Attachment{Instance: instance, State: "attached"})
	}
	return v
}

func (s *Server) lookAtVolumes(form url.Values) (rawXML, error) {
	volumes, err := s.options.Machines.Volumes(s.lifetime)
	if err != nil {
		return "", err
	}
	s.editEC2(func(state *ec2.State) {
		state.Volumes = slices.DeleteFunc(state.Volumes, func(v *ec2.Volume) bool { return v.Type == ofMachines })
		for _, volume := range volumes {
			state.Volumes = append(state.Volumes, volumeOf(volume, ofMachines))
		}
	})
	return s.askEC2(form)
}

// deleteVolume lets time pass until the volume has gone. EC2's time otherwise stands still.
func (s *Server) deleteVolume(form url.Values) (rawXML, error) {
	reply, err := s.askEC2(form)
	s.elapsed.Add(int64(time.Second))
	s.editEC2(func(*ec2.State) {})
	return reply, err
}

func (s *Server) deleteTemplate(form url.Values) (rawXML, error) {
	if others := s.needing(form.Get("LaunchTemplateId")); len(others) > 0 {
		return "", refuse(dependency, "the launch template is in use by %s", others[0].ID)
	}
	return s.askEC2(form)
}

// noDisks is a backend with no faults, which keeps only the orders of its journal.
// No forwarded call needs its other methods.
type noDisks struct {
	ec2.Backend
	orders *[]protocol.DiskCall
}

func (noDisks) Meet(*protocol.DiskCall) ([]protocol.DiskFault, error) { return nil, nil }
func (noDisks) Offer(protocol.DiskCall) []protocol.DiskFault          { return nil }
func (noDisks) Count(*protocol.DiskCall, []int)                       {}
func (noDisks) Apply(protocol.DiskCall) error                         { return nil }

func (n noDisks) End(line protocol.DiskCall) error {
	if line.Order != nil {
		*n.orders = append(*n.orders, line)
	}
	return nil
}

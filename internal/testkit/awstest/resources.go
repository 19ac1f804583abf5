package awstest

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	ec2types "github.com/aws/aws-sdk-go-v2/service/ec2/types"
)

// A Resource is a resource of any kind. Its Kind is the prefix of such an ID in EC2, or else a word.
type Resource struct {
	Kind, ID string
	Tags     Tags
	// Needs has the IDs of resources that cannot be deleted before this one is.
	Needs       []string
	State       string
	Zone        string
	Description string

	// coming has the states that later looks will find.
	coming []string
	// detail is what else its kind has.
	detail any
}

const gone = "gone"

// Add puts a resource in the account as if someone else had made it, and returns its ID.
func (s *Server) Add(resource Resource) string {
	s.mu.Lock()
	defer s.mu.Unlock()
	added := s.add(resource)
	s.addToEC2(added)
	return added.ID
}

// Resources describes all that the account holds but for terminated instances and commands, sorted.
func (s *Server) Resources() []string {
	s.mu.Lock()
	defer s.mu.Unlock()
	all := []string{}
	for _, resource := range s.resources {
		if resource.State != "terminated" && resource.Kind != "command" && resource.Kind != "update" {
			all = append(all, strings.TrimSpace(fmt.Sprint(resource.Kind, " ", resource.ID, " ", resource.State, " ", resource.Tags)))
		}
	}
	slices.Sort(all)
	return all
}

func (s *Server) add(resource Resource) *Resource {
	if s.serial++; resource.ID == "" {
		resource.ID = fmt.Sprintf("%s-%017x", resource.Kind, s.serial)
	}
	if resource.Tags = maps.Clone(resource.Tags); resource.Tags == nil {
		resource.Tags = Tags{}
	}
	s.resources = append(s.resources, &resource)
	return &resource
}

func (s *Server) all(kind string) []*Resource {
	return slices.DeleteFunc(slices.Clone(s.resources), func(t *Resource) bool { return t.Kind != kind })
}

var missing = map[string]string{
	"vpc": "InvalidVpcID.NotFound", "subnet": "InvalidSubnetID.NotFound", "igw": "InvalidInternetGatewayID.NotFound",
	"rtb": "InvalidRouteTableID.NotFound", "rtbassoc": "InvalidAssociationID.NotFound", "sg": "InvalidGroup.NotFound",
	"eni": "InvalidNetworkInterfaceID.NotFound", "lt": "InvalidLaunchTemplateId.NotFound",
	"i": "InvalidInstanceID.NotFound", "asg": "ValidationError", "command": "InvocationDoesNotExist",
	"role": "NoSuchEntity", "policy": "NoSuchEntity", "profile": "NoSuchEntity", "repository": "RepositoryNotFoundException",
	"cluster": "ResourceNotFoundException", "nodegroup": "ResourceNotFoundException", "addon": "ResourceNotFoundException", "update": "ResourceNotFoundException",
}

func (s *Server) get(kind string, id *string) (*Resource, error) {
	for _, resource := range s.all(kind) {
		if resource.ID == aws.ToString(id) {
			return resource, nil
		}
	}
	return nil, refuse(missing[kind], "there is no %s %s", kind, aws.ToString(id))
}

// edit changes a resource if there is one.
func (s *Server) edit(kind string, id *string, change func(*Resource) error) error {
	resource, err := s.get(kind, id)
	if err != nil {
		return err
	}
	return change(resource)
}

// look is get for a describe call, which moves a slow resource on to its next state.
func (s *Server) look(kind string, id *string) (*Resource, error) {
	if resource, err := s.get(kind, id); err == nil {
		s.advance(resource)
	}
	return s.get(kind, id)
}

func (s *Server) advance(resource *Resource) {
	if len(resource.coming) > 0 {
		resource.State, resource.coming = resource.coming[0], resource.coming[1:]
		if resource.Kind == "i" {
			s.report(resource, resource.State)
		}
	}
	if resource.State == gone {
		s.drop(resource)
	}
}

// pass takes a resource to the last of the states, and if the server is slow through the others.
func (s *Server) pass(resource *Resource, states ...string) {
	if resource.coming = states; !s.options.Slow {
		resource.coming = states[len(states)-1:]
	}
	s.advance(resource)
}

func (s *Server) drop(resource *Resource) {
	s.resources = slices.DeleteFunc(s.resources, func(other *Resource) bool { return other == resource })
}

func (s *Server) needing(id string) []*Resource {
	return slices.DeleteFunc(slices.Clone(s.resources), func(t *Resource) bool { return !slices.Contains(t.Needs, id) })
}

// remove refuses with the code while another resource needs this one.
func (s *Server) remove(kind string, id *string, code string) error {
	return s.edit(kind, id, func(resource *Resource) error {
		if others := s.needing(resource.ID); len(others) > 0 {
			return refuse(code, "%s is in use by %s", resource.ID, others[0].ID)
		}
		s.drop(resource)
		return nil
	})
}

func (t *Resource) matches(filter string, values []string) bool {
	return slices.ContainsFunc(values, func(value string) bool {
		_, hasKey := t.Tags[value]
		switch key, isTag := strings.CutPrefix(filter, "tag:"); {
		case isTag:
			return t.Tags[key] == value
		case filter == "tag-key":
			return hasKey
		case filter == "vpc-id":
			return slices.Contains(t.Needs, value)
		}
		panic("the stand-in has no filter " + filter)
	})
}

func filter(resources []*Resource, filters []ec2types.Filter) []*Resource {
	return slices.DeleteFunc(resources, func(t *Resource) bool {
		return slices.ContainsFunc(filters, func(f ec2types.Filter) bool { return !t.matches(*f.Name, f.Values) })
	})
}

// page returns one page of the resources as the SDK's type, and the token of the next.
func page[Item any](s *Server, resources []*Resource, token *string, item func(*Resource) Item) (items []Item, next *string) {
	if s.options.Paged {
		if token == nil {
			return nil, new("0")
		}
		at, _ := strconv.Atoi(*token) // The stand-in wrote it.
		if at+1 < len(resources) {
			next = new(strconv.Itoa(at + 1))
		}
		resources = resources[min(at, len(resources)):min(at+1, len(resources))]
	}
	for _, resource := range resources {
		items = append(items, item(resource))
	}
	return items, next
}

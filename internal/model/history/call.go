package history

import (
	"cmp"
	"fmt"
	"strings"
	"time"
)

// A Call is an API request that a trace step has seen succeed, or that a when step holds.
type Call struct {
	// Time is when the API server got it. A held request has none.
	Time time.Time `json:"time,omitzero"`
	// Service or Component made it. Node is a kubelet's.
	Service   string `json:"service,omitempty"`
	Component string `json:"component,omitempty"`
	Node      string `json:"node,omitempty"`
	Verb      string `json:"verb"`
	Resource  string `json:"resource"`
	Name      string `json:"name,omitempty"`
	Held      bool   `json:"held,omitempty"`
}

func (c Call) String() string {
	who := cmp.Or(c.Component, "the "+c.Service)
	if c.Node != "" {
		who += " on " + c.Node
	}
	return fmt.Sprintf("the request of %s to %s", who, strings.TrimSpace(c.Verb+" "+c.Resource+" "+c.Name))
}

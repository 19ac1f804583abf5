// Package awstest stands in, on loopback, for the parts of AWS that wedge uses.
// It speaks their wire protocols, and is strict where AWS is: nothing can be
// deleted while another resource needs it.
package awstest

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/url"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/kubewedge/wedge/internal/guest/ec2"
	"github.com/kubewedge/wedge/internal/protocol"
)

// The stand-in's account.
const (
	AccountID = "123456789012"
	Region    = "us-east-1"
)

// Zones are those that wedge should choose there.
var Zones = []string{"us-east-1a", "us-east-1b", "us-east-1d"}

// Options make the stand-in more like AWS, and slower.
type Options struct {
	// Paged gives lists one item at a time, after a page with none.
	Paged bool
	// Slow takes resources through their passing states, one for each look.
	Slow bool
	// Versions gives the status of each minor version. By default 1.34 is in standard support, and 1.33 in extended.
	Versions map[string]string
	// Machines are what instances are. By default they are nothing.
	Machines Machines
	// Delegate may answer a call in place of the stand-in.
	Delegate func(action string) http.Handler
}

// A Server is one account.
type Server struct {
	URL string

	t          testing.TB
	options    Options
	operations map[string]operation
	background sync.WaitGroup
	lifetime   context.Context

	mu        sync.Mutex
	resources []*Resource
	serial    int
	calls     []Call
	hook      Hook
	endpoint  *endpoint
	images    http.Handler
	cloud     *ec2.Cloud
	// orders are those of the cloud that have yet to be obeyed, and elapsed is how far its time has come.
	orders  []protocol.DiskCall
	elapsed atomic.Int64
}

// A Call is one request, with its input as the SDK's type.
type Call struct {
	// Action is as in a policy, such as ec2:CreateVpc.
	Action string
	Input  any

	form url.Values
}

// A Hook answers a call, and may have it carried out by calling next.
type Hook func(call Call, next func() error) error

// An Error is AWS's refusal.
type Error = ec2.Error

func refuse(code, format string, args ...any) error {
	return Error{Code: code, Message: fmt.Sprintf(format, args...)}
}

// Start returns a server that stops with the test.
func Start(t testing.TB, options Options) *Server {
	if options.Machines == nil {
		options.Machines = NoMachines{}
	}
	lifetime, end := context.WithCancel(context.Background())
	s := &Server{t: t, options: options, operations: map[string]operation{}, lifetime: lifetime}
	mux := http.NewServeMux()
	s.serveNetwork()
	s.serveCompute()
	s.serveScaling()
	s.serveIAM()
	s.serveSSM()
	s.serveECR(mux)
	s.serveEKS(mux)
	s.serveAddons(mux)
	mux.HandleFunc("POST /{$}", s.answerRPC)
	server := httptest.NewServer(mux)
	s.URL = server.URL
	t.Cleanup(func() {
		end()
		server.Close()
		s.background.Wait()
	})
	return s
}

// Intercept replaces the hook. Hooks run one at a time, and may not call the server's methods.
func (s *Server) Intercept(hook Hook) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.hook = hook
}

// Calls lists those made so far, of the given actions or of all.
func (s *Server) Calls(actions ...string) []Call {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.DeleteFunc(slices.Clone(s.calls), func(c Call) bool { return len(actions) > 0 && !slices.Contains(actions, c.Action) })
}

// Changes lists the actions called so far that do more than read.
func (s *Server) Changes() (actions []string) {
	for _, call := range s.Calls() {
		_, name, _ := strings.Cut(call.Action, ":")
		if !strings.HasPrefix(name, "Describe") && !strings.HasPrefix(name, "List") && !strings.HasPrefix(name, "Get") {
			actions = append(actions, call.Action)
		}
	}
	return actions
}

type operation struct {
	newInput func() any
	run      func(Call) (output any, err error)
}

// on adds an operation, which runs with the server locked.
func on[In, Out any](s *Server, action string, run func(*In) (Out, error)) {
	s.operations[action] = operation{
		newInput: func() any { return new(In) },
		run:      func(call Call) (any, error) { return run(call.Input.(*In)) },
	}
}

// act adds an operation whose reply is empty.
func act[In any](s *Server, action string, run func(*In) error) {
	on(s, action, func(in *In) (struct{}, error) { return struct{}{}, run(in) })
}

func (s *Server) call(call Call) (output any, err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.calls = append(s.calls, call)
	output = struct{}{}
	next := func() (err error) {
		output, err = s.operations[call.Action].run(call)
		return err
	}
	if s.hook == nil {
		err = next()
	} else {
		err = s.hook(call, next)
	}
	return output, err
}

// later does slow work with the server unlocked, and then finishes with it locked.
func (s *Server) later(work func(context.Context) error, finish func()) {
	if _, instant := s.options.Machines.(NoMachines); instant {
		finish()
		return
	}
	s.background.Go(func() {
		if err := work(s.lifetime); err != nil && s.lifetime.Err() == nil {
			s.t.Errorf("the stand-in's machines: %v", err)
		}
		s.mu.Lock()
		defer s.mu.Unlock()
		finish()
	})
}

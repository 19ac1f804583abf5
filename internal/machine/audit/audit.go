// Package audit finds out who has written to a cluster's API, from the API server's audit log.
package audit

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/kubewedge/wedge/infra"
	"github.com/kubewedge/wedge/internal/protocol"
)

// The files on the control plane's machine.
const (
	Dir        = "/var/lib/wedge-audit"
	PolicyFile = Dir + "/policy.yaml"
	logFile    = Dir + "/writes.jsonl"
)

// Policy keeps no object's content. It leaves out the API server itself, and the
// requests that a controller makes just to stay alive or to say something.
const Policy = `apiVersion: audit.k8s.io/v1
kind: Policy
omitStages: [RequestReceived, ResponseStarted]
rules:
  - level: None
    users: [system:apiserver, system:kube-proxy]
  - level: None
    userGroups: [system:bootstrappers]
  - level: None
    resources:
      - {group: "", resources: [events]}
      - {group: events.k8s.io}
      - {group: coordination.k8s.io}
      - {group: authentication.k8s.io}
      - {group: authorization.k8s.io}
  - level: Metadata
    verbs: [create, update, patch, delete, deletecollection]
`

// Flags make the API server keep the log.
func Flags() []string {
	return []string{"--audit-policy-file=" + PolicyFile, "--audit-log-path=" + logFile}
}

// A Write is a request that changed something.
type Write struct {
	User string
	// Client is the program's name, from its user agent.
	Client string
	// Time is when the API server got it.
	Time time.Time
	// Resource is a plural such as nodes, or nodes/status.
	Verb, Resource, Namespace, Name string
}

// ByKubernetes names the part of Kubernetes that made the write, with a kubelet's node, or returns "".
func (w Write) ByKubernetes() (service, node string) {
	if node, found := strings.CutPrefix(w.User, "system:node:"); found {
		return protocol.Kubelet, node
	}
	for _, service := range []string{protocol.ControllerManager, protocol.Scheduler} {
		// A controller manager may give each of its controllers a service account.
		if w.User == "system:"+service || w.Client == service {
			return service, ""
		}
	}
	return "", ""
}

// Writes is All, without those of Kubernetes' own parts.
func Writes(ctx context.Context, host infra.ControlPlaneHost) ([]Write, error) {
	all, err := All(ctx, host)
	return slices.DeleteFunc(all, func(w Write) bool {
		service, _ := w.ByKubernetes()
		return service != ""
	}), err
}

// All lists the writes so far, in the order in which they ended.
func All(ctx context.Context, host infra.ControlPlaneHost) ([]Write, error) {
	var log bytes.Buffer
	if err := host.Exec(ctx, host.ControlPlane(), infra.Command{Args: []string{"cat", logFile}, Stdout: &log}); err != nil {
		return nil, fmt.Errorf("reading the audit log: %w", err)
	}
	return parse(&log)
}

func parse(log io.Reader) (writes []Write, err error) {
	for events := json.NewDecoder(log); ; {
		var event struct {
			User                     struct{ Username string }
			UserAgent, Verb          string
			RequestReceivedTimestamp time.Time
			ObjectRef                struct{ Resource, Subresource, Namespace, Name string }
			ResponseStatus           struct{ Code int }
		}
		// The API server may be in the middle of a line.
		if err := events.Decode(&event); errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
			return writes, nil
		} else if err != nil {
			return nil, fmt.Errorf("reading the audit log: %w", err)
		}
		if object := event.ObjectRef; event.ResponseStatus.Code < http.StatusMultipleChoices {
			client, _, _ := strings.Cut(event.UserAgent, "/")
			writes = append(writes, Write{
				User: event.User.Username, Client: client, Time: event.RequestReceivedTimestamp, Verb: event.Verb,
				Resource:  strings.TrimSuffix(object.Resource+"/"+object.Subresource, "/"),
				Namespace: object.Namespace, Name: object.Name,
			})
		}
	}
}

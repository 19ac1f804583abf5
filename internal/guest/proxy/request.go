package proxy

import (
	"net/http"
	"slices"
	"strings"
)

var verbs = []string{"get", "list", "watch", "create", "update", "patch", "delete"}

var writeVerbs = map[string][]string{"POST": {"create"}, "PUT": {"update"}, "PATCH": {"patch"}, "DELETE": {"delete"}}

// A request is an HTTP request in Kubernetes' terms. One for no resource, such
// as /version, is the zero value.
type request struct {
	resource string // such as nodes or nodes/status
	verbs    []string
	name     string // of its one object, if it has one

	namespace string
}

// classify reads /api/v1/ or /apis/GROUP/VERSION/, followed by
// [watch/][namespaces/NAMESPACE/]RESOURCE[/NAME[/SUBRESOURCE]].
func classify(in *http.Request) request {
	path := strings.Split(strings.Trim(in.URL.Path, "/"), "/")
	switch {
	case len(path) > 2 && path[0] == "api":
		path = path[2:]
	case len(path) > 3 && path[0] == "apis":
		path = path[3:]
	default:
		return request{}
	}
	query := in.URL.Query()
	watch := query.Has("watch") && !slices.Contains([]string{"false", "0"}, strings.ToLower(query.Get("watch")))
	if len(path) > 1 && path[0] == "watch" {
		watch, path = true, path[1:]
	}
	var namespace string
	if len(path) > 2 && path[0] == "namespaces" && path[2] != "status" && path[2] != "finalize" {
		namespace, path = path[1], path[2:]
	}

	r := request{resource: path[0], namespace: namespace}
	switch {
	case len(path) > 1:
		r.name = path[1]
	case in.Method == http.MethodPost:
		r.name = nameInBody(in)
	default:
		r.name = nameInSelector(query.Get("fieldSelector"))
	}
	if len(path) > 2 {
		r.resource += "/" + path[2]
	}
	switch {
	case in.Method != http.MethodGet:
		r.verbs = writeVerbs[in.Method]
	case watch && beginsWithObjects(query.Get("sendInitialEvents"), query.Get("resourceVersion")):
		r.verbs = []string{"watch", "list"}
	case watch:
		r.verbs = []string{"watch"}
	case len(path) == 1:
		r.verbs = []string{"list"}
	default:
		r.verbs = []string{"get"}
	}
	return r
}

// beginsWithObjects is true of the watches with which newer informers list.
func beginsWithObjects(sendInitialEvents, resourceVersion string) bool {
	if sendInitialEvents != "" {
		return sendInitialEvents == "true"
	}
	return resourceVersion == "" || resourceVersion == "0"
}

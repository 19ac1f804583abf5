package proxy

import (
	"fmt"
	"net/http/httptest"
	"strings"
	"testing"
)

func TestClassify(t *testing.T) {
	for line, want := range map[string]string{
		"GET /api/v1/nodes?fieldSelector=metadata.name%3Da&resourceVersion=0":   "nodes [list]",
		"GET /api/v1/nodes?watch=false":                                         "nodes [list]",
		"GET /api/v1/nodes/a":                                                   "nodes [get]",
		"GET /api/v1/nodes?watch=true&resourceVersion=7":                        "nodes [watch]",
		"GET /api/v1/watch/nodes/a?resourceVersion=7":                           "nodes [watch]",
		"GET /api/v1/nodes?watch=1":                                             "nodes [watch list]",
		"GET /api/v1/nodes?watch=true&sendInitialEvents=true&resourceVersion=7": "nodes [watch list]",
		"GET /api/v1/nodes?watch=true&sendInitialEvents=false":                  "nodes [watch]",
		"PATCH /api/v1/nodes/a/status":                                          "nodes/status [patch]",
		"POST /api/v1/namespaces/n/pods/p/binding":                              "pods/binding [create]",
		"GET /api/v1/namespaces/n":                                              "namespaces [get]",
		"PUT /api/v1/namespaces/n/finalize":                                     "namespaces/finalize [update]",
		"PUT /apis/coordination.k8s.io/v1/namespaces/n/leases/a":                "leases [update]",
		"DELETE /apis/storage.k8s.io/v1/volumeattachments/a":                    "volumeattachments [delete]",
		"GET /apis/storage.k8s.io/v1":                                           " []",
		"GET /":                                                                 " []",
	} {
		method, url, _ := strings.Cut(line, " ")
		r := classify(httptest.NewRequest(method, url, nil))
		if got := fmt.Sprint(r.resource, " ", r.verbs); got != want {
			t.Errorf("%s is %q, want %q", line, got, want)
		}
	}
}

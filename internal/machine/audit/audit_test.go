package audit

import (
	"strings"
	"testing"
	"time"

	. "github.com/onsi/gomega"
)

func TestOnlyWritesThatSucceededCount(t *testing.T) {
	const log = `{"user":{"username":"one"},"userAgent":"remedy/v1 (linux/amd64)","responseStatus":{"code":200}}
{"user":{"username":"denied"},"userAgent":"remedy/v1","responseStatus":{"code":403}}
{"user":{"username":"two"},"userAgent":"curl","responseStatus":{"code":201}}
{"user":{"username":"half a li`
	NewWithT(t).Expect(parse(strings.NewReader(log))).To(Equal([]Write{{User: "one", Client: "remedy"}, {User: "two", Client: "curl"}}))
}

func TestAWriteNamesItsObjectAndThePartOfKubernetesThatMadeIt(t *testing.T) {
	const log = `{"user":{"username":"system:node:a-1"},"verb":"patch","requestReceivedTimestamp":"2026-01-02T03:04:05.5Z",
"objectRef":{"resource":"nodes","subresource":"status","name":"a-1"},"responseStatus":{"code":200}}
{"user":{"username":"system:serviceaccount:kube-system:pv-binder"},"userAgent":"kube-controller-manager/v1.34.3"}`
	g := NewWithT(t)
	writes, err := parse(strings.NewReader(log))
	g.Expect(writes, err).To(HaveLen(2))
	g.Expect(writes[0]).To(Equal(Write{
		User: "system:node:a-1", Verb: "patch", Resource: "nodes/status", Name: "a-1",
		Time: time.Date(2026, 1, 2, 3, 4, 5, 5e8, time.UTC),
	}))
	service, node := writes[0].ByKubernetes()
	g.Expect(service + " on " + node).To(Equal("kubelet on a-1"))
	g.Expect(writes[1].ByKubernetes()).To(Equal("kube-controller-manager"))
}

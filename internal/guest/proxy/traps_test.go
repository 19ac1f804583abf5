package proxy

import (
	"crypto/tls"
	"crypto/x509"
	"errors"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"testing"

	. "github.com/onsi/gomega"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/kubewedge/wedge/internal/guest/pki"
	"github.com/kubewedge/wedge/internal/protocol"
)

func TestATrapHoldsOneRequestAndDecidesHowItEnds(t *testing.T) {
	for name, c := range map[string]struct {
		afterEffect bool
		end         protocol.TrapEnd
		// servedWhileHeld and served count the trapped request alone.
		servedWhileHeld, served int32
		failure                 func(error) bool
	}{
		"pass": {served: 1},
		"fail": {end: protocol.TrapEnd{Status: 500}, failure: apierrors.IsInternalError},
		"lose the reply": {end: protocol.TrapEnd{Status: 504, LoseReply: true}, served: 1,
			failure: apierrors.IsTimeout},
		"hold the reply":  {afterEffect: true, servedWhileHeld: 1, served: 1},
		"lose a held one": {true, protocol.TrapEnd{Status: 504, LoseReply: true}, 1, 1, apierrors.IsTimeout},
	} {
		t.Run(name, func(t *testing.T) {
			g, n := NewWithT(t), newNode(t, tokenUser)
			n.interceptKubelet()
			check(t, n.setTrap(t.Context(), protocol.Trap{
				Name: "t", Service: protocol.Kubelet, Verb: "create", Resource: "nodes", Skip: 1,
				AfterEffect: c.afterEffect,
			}))
			client, ended := n.client(runtime.ContentTypeJSON), make(chan error, 1)
			g.Expect(n.create(client, "first")).To(Succeed())
			go func() { ended <- n.create(client, "second") }()
			g.Expect(n.holds.awaitTrap(t.Context(), protocol.Named{Name: "t"})).To(HaveField("Name", "second"))
			g.Expect(n.create(client, "third")).To(Succeed())
			g.Expect(ended).To(BeEmpty())
			g.Expect(n.served.Load() - 2).To(Equal(c.servedWhileHeld))

			c.end.Name = "t"
			check(t, n.holds.openTrap(t.Context(), c.end))
			if c.failure == nil {
				g.Expect(<-ended).To(Succeed())
			} else {
				g.Expect(<-ended).To(MatchError(c.failure, "of that kind"))
			}
			g.Expect(n.served.Load() - 2).To(Equal(c.served))
			g.Expect(n.holds.openTrap(t.Context(), c.end)).To(Succeed())
		})
	}
}

func TestATrapInOneNamespaceCountsNoRequestOfAnother(t *testing.T) {
	set := &trap{Trap: protocol.Trap{Verb: "patch", Resource: "pods/status", Namespace: "trial"}}
	for _, namespace := range []string{"kube-system", "trial"} {
		url := "/api/v1/namespaces/" + namespace + "/pods/of-" + namespace + "/status"
		set.claim(&flight{request: classify(httptest.NewRequestWithContext(t.Context(), http.MethodPatch, url, nil))})
	}
	NewWithT(t).Expect(set.object).To(Equal("of-trial"))

	set = &trap{Trap: protocol.Trap{Verb: "list", Resource: "pods", Namespace: "trial"}}
	set.claim(&flight{request: classify(httptest.NewRequestWithContext(t.Context(), http.MethodGet, "/api/v1/pods", nil))})
	NewWithT(t).Expect(set.matched).To(Equal(1), "a list of all pods has the trial's too")
}

func TestATrapNeedsAProxyAndASoundName(t *testing.T) {
	g, n := NewWithT(t), newNode(t, tokenUser)
	trap := protocol.Trap{Name: "t", Service: protocol.Kubelet, Verb: "create", Resource: "nodes"}
	g.Expect(n.setTrap(t.Context(), trap)).To(MatchError(ContainSubstring("do not pass through the proxy")))
	n.interceptKubelet()
	g.Expect(n.setTrap(t.Context(), trap)).To(Succeed())
	g.Expect(n.setTrap(t.Context(), trap)).To(MatchError(ContainSubstring("already set")))
	trap.Name, trap.Verb = "u", "post"
	g.Expect(n.setTrap(t.Context(), trap)).To(MatchError(ContainSubstring("verbs")))
}

func TestPodsKeepTheirOwnTokensAndGetNoOtherRights(t *testing.T) {
	g, n := NewWithT(t), newNode(t, tokenUser)
	serving, err := pki.SelfSigned(loopback)
	n.servingFiles = filepath.Join(t.TempDir(), "apiserver")
	check(t, errors.Join(err,
		os.WriteFile(n.servingFiles+".crt", serving.Cert, 0o600),
		os.WriteFile(n.servingFiles+".key", serving.Key, 0o600)))
	_, err = n.interceptPods(t.Context(), protocol.PodProxy{Service: "mine", Host: ""})
	g.Expect(err).To(MatchError(ContainSubstring("is not the API server's IP address")))
	address, err := n.interceptPods(t.Context(), protocol.PodProxy{Service: "mine", Host: loopback})
	check(t, err)

	trust := &tls.Config{RootCAs: x509.NewCertPool()}
	trust.RootCAs.AppendCertsFromPEM(serving.Cert)
	get := func(authorization string) (int, string) {
		request, err := http.NewRequestWithContext(t.Context(), http.MethodGet, "https://"+address+"/api/v1/nodes", nil)
		check(t, err)
		request.Header.Set("Authorization", authorization)
		response, err := (&http.Transport{TLSClientConfig: trust, DisableKeepAlives: true}).RoundTrip(request)
		check(t, err)
		defer response.Body.Close()
		body, err := io.ReadAll(response.Body)
		check(t, err)
		return response.StatusCode, string(body)
	}
	_, caller := get("Bearer pod")
	g.Expect(caller).To(Equal("Bearer pod\n"))
	status, _ := get("")
	g.Expect(status).To(Equal(http.StatusUnauthorized))
	g.Expect(n.starts).To(BeZero(), "the controller manager is left alone")
}

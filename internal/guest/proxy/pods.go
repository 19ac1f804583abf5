package proxy

import (
	"context"
	"errors"
	"fmt"
	"net"
	"os"

	"github.com/kubewedge/wedge/internal/protocol"
)

// servingFiles, with .crt and .key, are the API server's. Pods trust no other authority than its.
const servingFiles = "/etc/kubernetes/pki/apiserver"

// interceptPods gives pods no rights of its own: their tokens travel on, and the
// controller manager's kubeconfig only says where the API server is.
func (p *proxies) interceptPods(ctx context.Context, pods protocol.PodProxy) (string, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if open := p.open[pods.Service]; open != nil {
		return open.route.Address, nil
	}
	if ip := net.ParseIP(pods.Host); ip == nil || ip.IsUnspecified() {
		return "", fmt.Errorf("%q is not the API server's IP address", pods.Host)
	}
	neighbour, err := p.services.Lookup(ctx, protocol.ControllerManager)
	if err != nil {
		return "", err
	}
	r, err := planRoute(p.dir, neighbour)
	certificate, noCertificate := os.ReadFile(p.servingFiles + ".crt")
	key, noKey := os.ReadFile(p.servingFiles + ".key")
	if err := errors.Join(err, noCertificate, noKey); err != nil {
		return "", err
	}
	r.Service, r.Address, r.Certificate, r.Key = pods.Service, net.JoinHostPort(pods.Host, "0"), certificate, key
	relay, err := openRelay(r, &p.holds)
	if err != nil {
		return "", err
	}
	p.open[pods.Service] = relay
	return relay.route.Address, nil
}

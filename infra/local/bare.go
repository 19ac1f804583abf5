//go:build linux

package local

import "strings"

// A bare cluster leaves out what wedge's own pods do not use. Each API costs the server its schema and a cache, and the controllers a watch.

// needsFewerAPIs is true where that has been run. Before 1.32 the server waits for its flow control
// API even if it queues nothing, and from 1.37 its Node authorizer waits for that of certificates.
func needsFewerAPIs(r release) bool { return r.AtLeast(33) && !r.AtLeast(35) }

func bareAPIServer(r release) []string {
	// Writing the stock roles is a third of the API server's start. All but the kubelets are masters here.
	off := []string{"rbac.authorization.k8s.io/v1"}
	if !r.AtLeast(22) {
		off = append(off, "rbac.authorization.k8s.io/v1beta1")
	}
	if needsFewerAPIs(r) {
		off = append(off, "autoscaling/v1", "autoscaling/v2", "batch/v1", "certificates.k8s.io/v1", "flowcontrol.apiserver.k8s.io/v1")
	}
	flags := []string{
		"--authorization-mode=Node", "--runtime-config=" + strings.Join(off, "=false,") + "=false",
		"--endpoint-reconciler-type=none", "--etcd-count-metric-poll-period=0",
	}
	if r.AtLeast(20) {
		flags = append(flags, "--enable-priority-and-fairness=false")
	}
	return flags
}

func bareControllers(r release) string {
	off := []string{"clusterrole-aggregation"}
	if needsFewerAPIs(r) {
		off = append(off, "horizontalpodautoscaling", "job", "cronjob", "ttl-after-finished", "csrsigning", "csrapproving", "csrcleaner",
			"endpoint", "endpointslice", "endpointslicemirroring", "resourcequota")
	}
	return "--controllers=*,-" + strings.Join(off, ",-")
}

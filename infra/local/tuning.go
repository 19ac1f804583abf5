//go:build linux

package local

import (
	"fmt"

	"github.com/kubewedge/wedge/infra"
	"github.com/kubewedge/wedge/internal/kube/kubeversion"
	"github.com/kubewedge/wedge/internal/protocol"
)

// A goRuntime is how Go's runtime is set to save processor time in one program.
type goRuntime struct {
	// oneThread saves the time that spare threads spend on looking for work, each time that the program is woken.
	// It is not for the programs that decide things, since it would change which of their goroutines wins a race.
	oneThread bool
	// lessGC trades memory for the collections that a small heap needs while it grows.
	lessGC bool
	// bareMiB is its limit in a bare cluster, where it keeps well under that.
	bareMiB int
}

var goRuntimes = map[string]goRuntime{
	protocol.Etcd:              {oneThread: true, bareMiB: 96},
	protocol.APIServer:         {oneThread: true, lessGC: true, bareMiB: 384},
	protocol.ControllerManager: {lessGC: true, bareMiB: 96},
	protocol.Scheduler:         {lessGC: true, bareMiB: 64},
	protocol.Kubelet:           {bareMiB: 96},
	containerd:                 {oneThread: true},
}

// tuning is the environment of a program that goes with some version of Kubernetes.
func tuning(spec infra.Spec, version kubeversion.Version, program string) (env []string) {
	r := goRuntimes[program]
	if r.oneThread {
		env = append(env, "GOMAXPROCS=1")
	}
	switch hasLimit := version.AtLeast(25); { // Its Go is 1.19.
	case spec.Bare && spec.Clock > 1 && hasLimit && r.bareMiB > 0:
		// Only this stops the collection that Go makes every two minutes, which the faster clock brings every second.
		env = append(env, "GOGC=off", fmt.Sprintf("GOMEMLIMIT=%dMiB", r.bareMiB))
	case r.lessGC:
		env = append(env, "GOGC=300")
	}
	return env
}

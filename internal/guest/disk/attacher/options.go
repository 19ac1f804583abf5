package attacher

import (
	"regexp"
	"strings"
	"time"

	"github.com/container-storage-interface/spec/lib/go/csi"

	"github.com/kubewedge/wedge/internal/guest/reconcile"
)

// Options describe the driver, and hold what external-attacher takes as flags.
type Options struct {
	// Driver is the driver's name, and Capabilities are those of its controller service.
	Driver       string
	Capabilities []csi.ControllerServiceCapability_RPC_Type

	reconcile.Limits
	Timeout, Resync time.Duration
	WritesPerSecond float64
	WriteBurst      int
	DefaultFSType   string
}

// Defaults are those of external-attacher, for a driver that attaches and has no other capability.
func Defaults(driver string) Options {
	return Options{
		Driver:       driver,
		Capabilities: []csi.ControllerServiceCapability_RPC_Type{csi.ControllerServiceCapability_RPC_PUBLISH_UNPUBLISH_VOLUME},
		Limits:       reconcile.Limits{FirstRetry: time.Second, SlowestRetry: 5 * time.Minute, Workers: 10},
		Timeout:      15 * time.Second, Resync: 10 * time.Minute, WritesPerSecond: 5, WriteBurst: 10,
	}
}

var unfitForName = regexp.MustCompile(`[^a-zA-Z0-9-]`)

// SafeName is the driver's name as it stands in finalizers and leases.
func (o Options) SafeName() string {
	name := unfitForName.ReplaceAllString(o.Driver, "-")
	if strings.HasSuffix(name, "-") {
		return name + "X"
	}
	return name
}

// finalizer keeps an attachment until its disk is detached, and a volume until its attachments have gone.
func (o Options) finalizer() string { return "external-attacher/" + o.SafeName() }

package scenarios

import (
	"fmt"
	"maps"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"sync"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/kubernetes/scheme"

	"github.com/kubewedge/wedge/internal/base/suggest"
	"github.com/kubewedge/wedge/internal/protocol"
)

func (v *validator) known(path, what, name string, names []string) {
	if !slices.Contains(names, name) {
		v.report(path, suggest.Unknown(what, name, names))
	}
}

// notMisspelt is for a name that need not be among those known, but must not be a slip from one.
func (v *validator) notMisspelt(path, what, name string, names []string) {
	if meant, found := suggest.Typo(name, names, 2); found {
		v.report(path, suggest.Unknown(what, name, []string{meant}))
	}
}

var launchedNode = regexp.MustCompile(`^fleet-[1-9]\d*$`)

func (v *validator) node(at, name string) {
	var names []string
	for _, group := range slices.Sorted(maps.Keys(v.groups)) {
		for i := range min(v.groups[group], 10*maxNodes) {
			names = append(names, fmt.Sprint(group, "-", i+1))
		}
	}
	// A component may launch nodes, which are known only once they exist.
	if len(v.scenario.Requires.With) == 0 || !launchedNode.MatchString(name) {
		v.known(at, "node", name, names)
	}
}

func (v *validator) knownGroup(at, name string) {
	v.known(at, "group", name, slices.Sorted(maps.Keys(v.groups)))
}

// A volume in a zone that has no nodes is one way to get stuck.
func (v *validator) zone(at, name string) { v.notMisspelt(at, "zone", name, v.zones) }

func (v *validator) knownVolume(at, name string) { v.known(at, "volume", name, v.volumes) }

func (v *validator) knownClaim(at, name string) {
	if v.anyClaim {
		v.notMisspelt(at, "claim", name, v.claims)
	} else {
		v.known(at, "claim", name, v.claims)
	}
}

// resources maps the plural of each of Kubernetes' own kinds, and what else people call it, to that plural.
var resources = sync.OnceValue(func() map[string]string {
	plurals := map[string]string{
		"pv": "persistentvolumes", "pvs": "persistentvolumes", "sc": "storageclasses",
		"pvc": "persistentvolumeclaims", "pvcs": "persistentvolumeclaims", "claims": "persistentvolumeclaims",
		"attachments": "volumeattachments",
	}
	for kind, goType := range scheme.Scheme.AllKnownTypes() {
		if reflect.PointerTo(goType).Implements(reflect.TypeFor[metav1.Object]()) {
			plural, singular := meta.UnsafeGuessKindToResource(kind)
			plurals[singular.Resource], plurals[plural.Resource] = plural.Resource, plural.Resource
		}
	}
	return plurals
})

var subresources = []string{
	"approval", "binding", "ephemeralcontainers", "eviction", "finalize", "resize", "scale", "status", "token",
}

var resourceName = regexp.MustCompile(`^[a-z0-9-]+$`)

// resource checks what a hold waits for.
func (v *validator) resource(at string, service ServiceName, text string) {
	name, subresource, hasSubresource := strings.Cut(text, "/")
	if hasSubresource {
		v.known(at, "subresource", subresource, subresources)
	}
	plural := resources()[strings.ToLower(name)]
	if plural == name {
		return
	}
	plurals := slices.Compact(slices.Sorted(maps.Values(resources())))
	// The garbage collector watches every custom resource, and a driver's sidecars may read some.
	mayBeCustom := service != protocol.Kubelet && service != protocol.Scheduler && resourceName.MatchString(name)
	switch {
	case plural != "":
		v.report(at, suggest.Unknown("resource", name, []string{plural}))
	case mayBeCustom:
		v.notMisspelt(at, "resource", name, plurals)
	default:
		v.known(at, "resource", name, plurals)
	}
}

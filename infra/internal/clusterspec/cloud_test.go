package clusterspec

import (
	"errors"
	"testing"

	. "github.com/onsi/gomega"
)

func TestEachZoneKeepsARealZoneOfItsOwn(t *testing.T) {
	g := NewWithT(t)
	var zones Zones
	for _, pair := range [][2]string{
		{"b", "us-east-1b"}, {"east", "us-east-1e"}, {"e", "us-east-1d"}, {"b", "us-east-1b"}, {"east", "us-east-1e"},
		{"us-east-1a", "us-east-1a"}, {"", ""}, {"a", "us-east-1c"},
	} {
		g.Expect(zones.Real(pair[0])).To(Equal(pair[1]), pair[0])
	}
	g.Expect(zones.Real("west")).Error().To(MatchError(errors.ErrUnsupported), "the last is the system node's")
	g.Expect(zones.Real("f")).To(Equal(SystemZone))
}

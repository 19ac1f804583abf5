//go:build cluster && linux

package local_test

import (
	"testing"

	"github.com/kubewedge/wedge/infra/local"
	"github.com/kubewedge/wedge/internal/conformance"
)

func TestConformance(t *testing.T) {
	conformance.Run(t, local.New(), conformance.Spec(), conformance.All...)
}

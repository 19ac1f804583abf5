package suite_test

import (
	"testing"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/kubewedge/wedge/e2e"
)

// Put your own component's file in place of the built-in name.
var underTest = e2e.Options{With: []string{"release-dead-node"}}

// Name families, files or folders, or nothing for the whole catalogue.
var _ = e2e.Describe(underTest, "node-loss/node-kept")

func TestStorage(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "storage")
}

//go:build linux

package image

import (
	"os/exec"
	"testing"

	. "github.com/onsi/gomega"
)

func TestAProgramComesWithItsLoaderAndLibraries(t *testing.T) {
	g, files := NewWithT(t), Files{}
	file, err := exec.LookPath("ls")
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(files.AddProgram(t.Context(), "/sbin/ls", file)).To(Succeed())
	g.Expect(files).To(And(HaveKeyWithValue("/sbin/ls", file), HaveKey(ContainSubstring("/ld-")), HaveEach(BeAnExistingFile())))
	g.Expect(files.AddProgram(t.Context(), "/x", "host.go")).To(MatchError(ContainSubstring("is not a Linux program")))
}

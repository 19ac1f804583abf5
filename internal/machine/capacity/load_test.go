package capacity

import (
	"testing"

	. "github.com/onsi/gomega"
	"github.com/prometheus/procfs"
)

func TestTimeThatIsStolenIsNotToSpareAndTimeSpentWaitingForADiskIs(t *testing.T) {
	before := procfs.CPUStat{User: 500, Idle: 9000}
	after := procfs.CPUStat{User: 504, System: 1, Steal: 3, Idle: 9001, Iowait: 1}
	NewWithT(t).Expect(idleShare(before, after)).To(BeNumerically("~", 0.2))
}

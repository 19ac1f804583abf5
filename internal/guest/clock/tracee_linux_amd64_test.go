package clock

import (
	"testing"

	. "github.com/onsi/gomega"
)

func TestEachTimedWaitIsFoundAmongOtherNames(t *testing.T) {
	const others = "\x00pthread_cond_wait\x00sem_timedwait_not\x00wait\x00malloc\x00"
	g := NewWithT(t)
	g.Expect(hasTimedWait([]byte(others))).To(BeFalse())
	for _, name := range timedWaits {
		g.Expect(hasTimedWait([]byte(others+name+others))).To(BeTrue(), name)
	}
}

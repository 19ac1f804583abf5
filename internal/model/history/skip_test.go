package history

import (
	"io"
	"testing"
	"testing/synctest"
	"time"

	. "github.com/onsi/gomega"
)

func TestASkipEndsAtASleepersTimeAndPassesADozers(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		g, r, woken := NewWithT(t), NewRecorder(io.Discard), make(chan time.Duration, 2)
		note := func(err error) {
			g.Expect(err).NotTo(HaveOccurred())
			woken <- r.Now()
		}
		go func() { note(r.Doze(t.Context(), time.Second)) }()
		go func() { note(r.Sleep(t.Context(), time.Minute)) }()
		for _, want := range []time.Duration{40 * time.Second, time.Minute} {
			synctest.Wait()
			r.Skip(func(_, most time.Duration) time.Duration { return min(most, 40*time.Second) })
			g.Expect(<-woken).To(Equal(want))
		}
	})
}

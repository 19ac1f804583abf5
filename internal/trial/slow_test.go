package trial

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"testing"
	"testing/synctest"
	"time"

	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/kubewedge/wedge/infra"
	"github.com/kubewedge/wedge/internal/machine/programlog"
	"github.com/kubewedge/wedge/internal/model/history"
	"github.com/kubewedge/wedge/internal/outcome/results"
	"github.com/kubewedge/wedge/scenarios"
)

// stillborn makes clusters whose API server does not start.
type stillborn struct{ infra.Provider }

func (stillborn) Name() string { return "local" }

func (stillborn) Create(context.Context, infra.Spec) (infra.Cluster, error) {
	return nil, &programlog.StartError{Err: errors.New("no API server"), Logs: programlog.Logs{"hub/etcd": "serving\npanic: disk full\n"}}
}

func TestAClusterThatDoesNotStartLeavesItsLogs(t *testing.T) {
	g, dir := NewWithT(t), t.TempDir()
	t.Setenv("WEDGE_CACHE", t.TempDir())
	request := Request{Scenario: scenarios.Catalogue()[0], Dir: dir, Result: results.Trial{Kubernetes: "1.34.3"}}
	trial, err := Open(request, stillborn{}, io.Discard)
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(trial.Boot(t.Context())).NotTo(Succeed())
	g.Expect(trial.Close(t.Context())).To(HaveField("Reason", "no API server\netcd on hub said: panic: disk full"))
	g.Expect(os.ReadFile(filepath.Join(dir, results.LogsDirName, "cluster", "hub", "etcd.log"))).To(ContainSubstring("serving"))
}

func TestAWaitGoesOnThroughNewEventsButNotThroughRetries(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		trial, start := &Trial{history: history.NewRecorder(io.Discard), slowness: 1}, time.Now()
		ctx, cancel := trial.within(t.Context(), 4*time.Minute)
		defer cancel()
		for i := 0; ctx.Err() == nil; i++ {
			trial.milestones.note(history.Record{Object: &history.Change{Object: &corev1.Event{
				ObjectMeta: metav1.ObjectMeta{UID: types.UID(fmt.Sprint(i))}, Reason: fmt.Sprint("stage ", min(i, 10)),
			}}})
			time.Sleep(time.Minute + time.Millisecond)
		}
		NewWithT(t).Expect(time.Since(start)).To(BeNumerically("~", 15*time.Minute, time.Second))
	})
}

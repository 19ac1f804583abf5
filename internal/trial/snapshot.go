package trial

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	kuberuntime "k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/yaml"

	"github.com/kubewedge/wedge/infra"
	"github.com/kubewedge/wedge/internal/base/fsutil"
	"github.com/kubewedge/wedge/internal/cache/binaries"
	"github.com/kubewedge/wedge/internal/kube/kubeversion"
	"github.com/kubewedge/wedge/internal/model/history"
	"github.com/kubewedge/wedge/internal/protocol"
)

const (
	snapshotDir    = "symptom"
	snapshotPeriod = time.Second
	describedKinds = "nodes,pods,pvc,pv,volumeattachments,sc,csinodes,deploy,rs,sts"
)

// A snapshotter keeps what a customer would send: kubectl's output and the
// nodes' mount tables, from the last moment at which the symptom showed.
type snapshotter struct {
	*Trial
	stop context.CancelFunc
	done chan error
	// changes counts those to objects, under the recorder's lock; taken is that count at the last snapshot.
	changes, taken int
	// files are those of the last snapshot, before redaction.
	files map[string][]byte
}

func (t *Trial) startSnapshots() *snapshotter {
	ctx, stop := context.WithCancel(t.watching)
	s := &snapshotter{Trial: t, stop: stop, done: make(chan error, 1), changes: 1}
	t.history.Observe(func(r history.Record) {
		if r.Object != nil || r.Reclaim != nil {
			s.changes++
		}
	})
	go func() { s.done <- s.follow(ctx) }()
	return s
}

func (s *snapshotter) look() (showing bool, changes int) {
	s.history.Read(func(_ *history.View, now time.Duration) { showing, changes = s.judge.Showing(now), s.changes })
	return showing, changes
}

func (s *snapshotter) follow(ctx context.Context) error {
	for s.history.Sleep(ctx, snapshotPeriod) == nil {
		if err := s.takeIfNew(ctx); err != nil && ctx.Err() == nil {
			return err
		}
	}
	return nil
}

func (s *snapshotter) takeIfNew(ctx context.Context) error {
	showing, before := s.look()
	if !showing || before == s.taken {
		return nil
	}
	defer s.injector.Pace.InRealTime()()
	files, err := s.gather(ctx)
	// Objects that changed meanwhile may be from either side of the recovery.
	if _, after := s.look(); err == nil && after == before {
		s.taken, err = before, s.write(files)
	}
	return err
}

// finish takes the last snapshot, unless an earlier one caught a symptom that has since gone.
func (s *snapshotter) finish(ctx context.Context) error {
	s.stop()
	if err := <-s.done; err != nil {
		return err
	}
	if showing, _ := s.look(); s.taken != 0 && !showing {
		return s.write(s.files) // More Secrets may be known by now.
	}
	files, err := s.gather(ctx)
	if err != nil {
		return err
	}
	return s.write(files)
}

func (s *snapshotter) write(files map[string][]byte) error {
	s.files = files
	for name, data := range files {
		data, err := s.redactor.File(name, data)
		if err != nil {
			return err
		}
		if err := s.save(filepath.Join(snapshotDir, name), data); err != nil {
			return err
		}
	}
	return nil
}

func (s *snapshotter) gather(ctx context.Context) (map[string][]byte, error) {
	kinds := describedKinds
	if s.testbed.Version.AtLeast(18) {
		kinds += ",csidrivers"
	}
	objects, err1 := s.kubectl(ctx, "get", kinds+",events", "--output=yaml")
	if err1 == nil {
		objects, err1 = s.withVolumeEvents(ctx, objects)
	}
	described, err2 := s.kubectl(ctx, "describe", kinds)
	files := map[string][]byte{"objects.yaml": objects, "describe.txt": described}
	return files, errors.Join(err1, err2, s.gatherMounts(ctx, files))
}

// withVolumeEvents adds to a list. A volume has no namespace, so its events are in the default one.
func (s *snapshotter) withVolumeEvents(ctx context.Context, objects []byte) ([]byte, error) {
	ofVolumes := metav1.ListOptions{FieldSelector: "involvedObject.kind=PersistentVolume"}
	events, err := s.testbed.Client.CoreV1().Events(metav1.NamespaceDefault).List(ctx, ofVolumes)
	if apierrors.IsForbidden(err) || s.testbed.Namespace == metav1.NamespaceDefault {
		return objects, nil
	}
	var list corev1.List
	if err := errors.Join(err, yaml.Unmarshal(objects, &list)); err != nil {
		return nil, err
	}
	for _, event := range events.Items {
		event.APIVersion, event.Kind = "v1", "Event"
		list.Items = append(list.Items, kuberuntime.RawExtension{Object: &event})
	}
	return yaml.Marshal(list)
}

func (s *snapshotter) kubectl(ctx context.Context, args ...string) ([]byte, error) {
	program, err := kubectlFor(ctx, s.testbed.Version)
	if err != nil {
		return nil, err
	}
	cache, remove, err := fsutil.TempDir()
	if err != nil {
		return nil, err
	}
	defer remove()
	command := append([]string{program, "--kubeconfig", s.cluster.Kubeconfig(), "--namespace", s.testbed.Namespace}, args...)
	var env []string
	if clock, fast := s.cluster.(infra.Clock); fast {
		command, env = clock.Join("kubectl", command) // It works out ages from its own time.
	}
	return binaries.Run(ctx, "", append(env, "HOME="+cache), command[0], command[1:]...)
}

// kubectlFor prefers the cluster's own version, since describe's wording changes between them.
func kubectlFor(ctx context.Context, version kubeversion.Version) (string, error) {
	if runtime.GOOS != "linux" {
		return exec.LookPath("kubectl")
	}
	cache, err := binaries.Open(io.Discard)
	if err != nil {
		return "", err
	}
	dir, err := cache.Kubernetes(ctx, version)
	return filepath.Join(dir, "kubectl"), err
}

func (s *snapshotter) gatherMounts(ctx context.Context, files map[string][]byte) error {
	machines, ok := s.cluster.(infra.Executor)
	if !ok {
		return nil
	}
	var nodes []string
	var attempts []protocol.Reclaim
	s.history.Read(func(v *history.View, _ time.Duration) {
		nodes, attempts = slices.Collect(maps.Keys(v.LocalDisks)), slices.Collect(maps.Values(v.Reclaims))
	})
	for _, node := range nodes {
		dir := filepath.Join("mountinfo", node)
		tables := map[string]string{"host": "self"}
		for _, attempt := range attempts {
			if !attempt.Wiped {
				files[filepath.Join(dir, "refused.txt")] = []byte(attempt.Output + "\n")
			}
			for _, holder := range attempt.Holders {
				if command := strings.Fields(holder.Command); holder.PID != 0 && len(command) > 0 {
					tables[fmt.Sprint(holder.PID, "-", filepath.Base(command[0]))] = fmt.Sprint(holder.PID)
				}
			}
		}
		for name, pid := range tables {
			var table bytes.Buffer
			cat := infra.Command{Args: []string{"cat", "/proc/" + pid + "/mountinfo"}, Stdout: &table}
			// A holder may have ended since it was seen.
			if err := machines.Exec(ctx, node, cat); err == nil {
				files[filepath.Join(dir, name+".mountinfo")] = table.Bytes()
			} else if name == "host" {
				return err
			}
		}
	}
	return nil
}

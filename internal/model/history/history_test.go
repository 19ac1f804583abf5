package history

import (
	"context"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/kubewedge/wedge/internal/model/state"
)

func TestEveryKindOfObjectComesBackAsItsOwnType(t *testing.T) {
	path := filepath.Join(t.TempDir(), FileName)
	file, err := os.Create(path)
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	recorder := NewRecorder(file)
	for _, kind := range state.Kinds {
		object := kind.New()
		object.SetName("one")
		object.SetCreationTimestamp(metav1.Unix(1, 0))
		recorder.Append(Record{Object: &Change{Object: object}})
		recorder.Skip(func(_, _ time.Duration) time.Duration { return time.Minute })
	}
	replayed, last := NewView(), time.Duration(0)
	for record, err := range Read(path) {
		if err != nil {
			t.Fatal(err)
		}
		replayed.Apply(record)
		last = record.At
	}
	if live := Look(recorder, func(v *View) *View { return v }); !reflect.DeepEqual(replayed, live) || len(live.Pods) != 1 {
		t.Errorf("replayed %+v\nwant %+v", replayed.State, live.State)
	}
	if want := time.Duration(len(state.Kinds)-1) * time.Minute; last < want {
		t.Errorf("the last record is at %s, though %s were skipped", last, want)
	}
}

func TestADamagedHistoryNamesTheLine(t *testing.T) {
	for damage, want := range map[string]string{
		`{"seq":3}`:     ":2: found record 3",
		`{"seq":2,"pha`: ":2: unexpected EOF",
		`{"seq":2,"object":{"kind":"Secret","value":{}}}`: `:2: unknown kind of object "Secret"`,
	} {
		path := filepath.Join(t.TempDir(), FileName)
		if err := os.WriteFile(path, []byte("{\"seq\":1}\n"+damage), 0o600); err != nil {
			t.Fatal(err)
		}
		var last error
		for _, last = range Read(path) {
			continue
		}
		if last == nil || !strings.Contains(last.Error(), want) {
			t.Errorf("got %v, want %s", last, want)
		}
	}
}

func TestAWaitThatEndsSaysWhatWasLastSeen(t *testing.T) {
	recorder := NewRecorder(&strings.Builder{})
	recorder.Append(Record{Workload: &Workload{Name: "app", Replicas: 2}})
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if err := recorder.Until(ctx, (*View).Unhealthy); err == nil || !strings.Contains(err.Error(), "workload app has 0 of 2 pods") {
		t.Errorf("got %v", err)
	}
}

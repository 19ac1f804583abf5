package history

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"sync"
	"time"
)

// A Recorder gives the records of a running trial their order and their time,
// and keeps a View of them for the trial to wait on.
type Recorder struct {
	mu        sync.Mutex
	out       *json.Encoder
	err       error
	seq       int
	began     time.Time
	skipped   time.Duration
	view      *View
	observers []func(Record)
	changed   chan struct{}
	// awake is when this process was last seen to run. It is zero until WatchForPauses.
	awake time.Time
	// alarms are those of the goroutines in Sleep.
	alarms []*alarm
}

// NewRecorder starts a history, which is written to out one record at a time.
func NewRecorder(out io.Writer) *Recorder {
	return &Recorder{out: json.NewEncoder(out), began: time.Now(), view: NewView(), changed: make(chan struct{})}
}

// Observe has every later record passed to observer, under the lock that Read takes.
func (r *Recorder) Observe(observer func(Record)) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.observers = append(r.observers, observer)
}

// Append adds a record. A failure to store it is kept for Err.
func (r *Recorder) Append(record Record) {
	r.AppendIf(record, func(*View, time.Duration) bool { return true })
}

// AppendIf adds a record only if ok holds at that very moment, and reports whether it did.
func (r *Recorder) AppendIf(record Record, ok func(v *View, now time.Duration) bool) bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.notePause()
	now := r.now()
	if r.out == nil || !ok(r.view, now) {
		return false
	}
	r.add(record, now)
	return true
}

func (r *Recorder) add(record Record, now time.Duration) {
	r.seq++
	record.Seq, record.At, record.Wall, record.Ahead = r.seq, now, time.Now().Add(r.skipped), r.skipped
	if r.err == nil {
		r.err = r.out.Encode(record)
	}
	r.view.Apply(record)
	for _, observer := range r.observers {
		observer(record)
	}
	close(r.changed)
	r.changed = make(chan struct{})
}

// Close ends the history. Observers may still be winding down; what they add is dropped.
func (r *Recorder) Close() {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.out = nil
}

// Err is the first failure to store a record.
func (r *Recorder) Err() error {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.err
}

// Now is the cluster time.
func (r *Recorder) Now() time.Duration {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.now()
}

func (r *Recorder) now() time.Duration { return time.Since(r.began) + r.skipped }

// Read calls read with the view and the cluster time, and returns a channel
// that the next record closes. Objects may be kept, but not changed.
func (r *Recorder) Read(read func(v *View, now time.Duration)) <-chan struct{} {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.notePause()
	read(r.view, r.now())
	return r.changed
}

// Look returns what find finds in the view.
func Look[T any](r *Recorder, find func(*View) T) (found T) {
	r.Read(func(v *View, _ time.Duration) { found = find(v) })
	return found
}

// Until waits, in real time, for pending to return "". Until then it says what
// is awaited, and that goes in the error if the context ends first.
func (r *Recorder) Until(ctx context.Context, pending func(*View) string) error {
	for {
		var why string
		changed := r.Read(func(v *View, _ time.Duration) { why = pending(v) })
		if why == "" {
			return nil
		}
		select {
		case <-changed:
		case <-ctx.Done():
			return fmt.Errorf("%s: %w", why, context.Cause(ctx))
		}
	}
}

// Unless is a shorthand for the functions that Until takes.
func Unless(done bool, format string, args ...any) string {
	if done {
		return ""
	}
	return fmt.Sprintf(format, args...)
}

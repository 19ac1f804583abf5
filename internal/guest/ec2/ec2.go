// Package ec2 stands in for the parts of Amazon EC2 that storage drivers, cloud controllers and
// autoscalers use. It speaks EC2's wire protocol, and refuses what AWS documents that EC2 refuses.
// Its volumes are a backend's disks. Its instances are machines that others run, at its orders.
package ec2

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"log"
	"slices"
	"sync"
	"time"

	"github.com/samber/lo"

	"github.com/kubewedge/wedge/internal/guest/statefile"
	"github.com/kubewedge/wedge/internal/protocol"
)

// A Backend has the disks, the faults and the journal.
type Backend interface {
	// Meet waits as the faults with a delay say, and returns those that have caught the call.
	Meet(call *protocol.DiskCall) ([]protocol.DiskFault, error)
	// Offer returns the other faults for the call, and Count takes the numbers of those that have changed it.
	Offer(call protocol.DiskCall) []protocol.DiskFault
	Count(call *protocol.DiskCall, faults []int)
	InForce(fault int) bool
	// End puts a line in the journal.
	End(line protocol.DiskCall) error
	// Make creates the disk that the line describes, as a copy of the source if there is one.
	Make(line protocol.DiskCall, source string, multiAttach bool) error
	// Apply makes any other change to a disk or a snapshot. Both put it in the journal.
	Apply(line protocol.DiskCall) error
	// Plug shows an attached disk to its node, as a block device at that path.
	Plug(disk, node, path string) error
	Mounted(disk, node string) (bool, error)
	// Call carries out a step's request, and returns the changes that it led to.
	Call(protocol.DiskRequest) ([]protocol.DiskCall, error)
}

// Options may all be left out.
type Options struct {
	// Dir keeps the state across a restart.
	Dir string
	// Log gets a line for each call.
	Log *log.Logger
	// Now takes the place of time.Now.
	Now func() time.Time
	// Zones take the place of protocol.CloudZones.
	Zones []Zone
	// ShortPages gives lists one item at a time, after a page with none, as EC2 is free to.
	ShortPages bool
}

// A Cloud is one region of one account. It is safe for concurrent use.
type Cloud struct {
	backend Backend
	options Options

	mu    sync.Mutex
	state State
	// past has the states of the last while, oldest first, for reads that are to be stale.
	past  []moment
	timer *time.Timer
}

type moment struct {
	since time.Time
	state json.RawMessage
}

const stateName = "ec2"

// Open loads the cloud, or starts an empty one.
func Open(backend Backend, options Options) (*Cloud, error) {
	if options.Now == nil {
		options.Now = time.Now
	}
	if options.Zones == nil {
		options.Zones = ownZones()
	}
	c := &Cloud{backend: backend, options: options, state: State{Tokens: map[string]token{}}}
	if options.Dir != "" {
		err := statefile.Load(statefile.Path(options.Dir, stateName), &c.state)
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return nil, fmt.Errorf("reading the state of EC2: %w", err)
		}
	}
	// Empty tags are not saved, and calls change tags in place.
	for _, i := range c.state.Instances {
		i.Tags = lo.Assign(i.Tags)
	}
	return c, c.Settle()
}

// Close stops the timer. A later call starts it again.
func (c *Cloud) Close() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.wakeAt(time.Time{})
}

// Settle ends what is due to end. Call it when a fault has been lifted.
func (c *Cloud) Settle() error { return c.Edit(func(*State) error { return nil }) }

// Edit runs a function on the present state, with nothing else running, and keeps what it changes.
func (c *Cloud) Edit(change func(*State) error) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	if err := c.advance(); err != nil {
		return err
	}
	refusal := change(&c.state)
	if err := errors.Join(c.advance(), c.save()); err != nil {
		return err
	}
	return refusal
}

func (c *Cloud) now() time.Time { return c.options.Now().UTC().Truncate(time.Millisecond) }

func (c *Cloud) save() error {
	text, err := json.Marshal(c.state)
	if err != nil || len(c.past) > 0 && slices.Equal(text, c.past[len(c.past)-1].state) {
		return err
	}
	for len(c.past) > 1 && c.now().Sub(c.past[1].since) > protocol.MaxStale {
		c.past = c.past[1:]
	}
	if c.past = append(c.past, moment{c.now(), text}); c.options.Dir == "" {
		return nil
	}
	return statefile.Save(c.options.Dir, stateName, json.RawMessage(text))
}

// stateAt gives a copy of the state as it was then, or of the earliest one.
func (c *Cloud) stateAt(then time.Time) (*State, error) {
	found := c.past[0]
	for _, m := range c.past {
		if !m.since.After(then) {
			found = m
		}
	}
	var state State
	return &state, json.Unmarshal(found.state, &state)
}

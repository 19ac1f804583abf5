package ec2

import (
	"errors"
	"slices"
	"time"
)

// How long the passing states last. EC2's take longer, and vary.
const (
	volumeTime   = time.Second
	attachTime   = time.Second
	detachTime   = 2 * time.Second
	snapshotTime = 5 * time.Second
	launchTime   = 5 * time.Second
	// terminatedTime is how long a terminated instance can still be described.
	terminatedTime = time.Hour
)

// A transition is the end of a passing state.
type transition struct {
	Due time.Time
	// Fault is the number of one that puts it off for as long as it is in force.
	Fault int
}

func (c *Cloud) after(wait time.Duration) *transition { return &transition{Due: c.now().Add(wait)} }

// advance ends the states that are due, and sets the timer for the next. Nothing polls.
func (c *Cloud) advance() (err error) {
	var earliest time.Time
	step := func(next **transition, end func() error) {
		free := func() bool { return *next != nil && ((*next).Fault == 0 || !c.backend.InForce((*next).Fault)) }
		if free() && !(*next).Due.After(c.now()) {
			*next = nil
			err = errors.Join(err, end())
		}
		if free() && (earliest.IsZero() || (*next).Due.Before(earliest)) {
			earliest = (*next).Due
		}
	}
	for _, i := range slices.Clone(c.state.Instances) {
		step(&i.Next, func() error { return c.advanceInstance(i) })
	}
	for _, v := range slices.Clone(c.state.Volumes) {
		for _, a := range slices.Clone(v.Attachments) {
			step(&a.Next, func() error { return c.advanceAttachment(v, a) })
		}
		if v.Modification != nil {
			step(&v.Modification.Next, func() error { return c.advanceModification(v) })
		}
		step(&v.Next, func() error { c.advanceVolume(v); return nil })
	}
	for _, s := range c.state.Snapshots {
		step(&s.Next, func() error { s.State = completed; return nil })
	}
	c.wakeAt(earliest)
	return err
}

func (c *Cloud) wakeAt(due time.Time) {
	if c.timer != nil {
		c.timer.Stop()
	}
	if due.IsZero() {
		return
	}
	c.timer = time.AfterFunc(due.Sub(c.now()), func() {
		if err := c.Settle(); err != nil {
			c.journal(callFor("Settle"), err)
		}
	})
}

func without[T comparable](list []T, item T) []T {
	return slices.DeleteFunc(list, func(other T) bool { return other == item })
}

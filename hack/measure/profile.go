package main

import (
	"bytes"
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/samber/lo"
)

// A profile has the processor seconds of the programs that this process has started, however deep.
type profile map[string]float64

// A sample is what /proc says of one process.
type sample struct {
	program     string
	parent      int
	start, used int
}

// profiled samples while do runs. It misses each process's last moments, and so most of one that is brief.
func profiled(do func()) profile {
	type life struct{ pid, start int }
	last := map[life]sample{}
	done := make(chan struct{})
	go func() {
		defer close(done)
		do()
	}()
	for running := true; running; {
		all := samples()
		for pid, s := range all {
			for above := s.parent; above > 0; above = all[above].parent {
				if above == os.Getpid() {
					last[life{pid, s.start}] = s
				}
			}
		}
		select {
		case <-done:
			running = false
		case <-time.After(500 * time.Millisecond):
		}
	}
	const ticksPerSecond = 100
	total := profile{}
	for _, s := range last {
		total[s.program] += float64(s.used) / ticksPerSecond
	}
	return total
}

func samples() map[int]sample {
	all := map[int]sample{}
	dirs, _ := filepath.Glob("/proc/[0-9]*")
	for _, dir := range dirs {
		stat, _ := os.ReadFile(filepath.Join(dir, "stat"))
		program, err := os.Readlink(filepath.Join(dir, "exe"))
		// The fields after the name, which may hold anything, begin with the third.
		fields := strings.Fields(string(stat[bytes.LastIndexByte(stat, ')')+1:]))
		if err != nil || len(fields) < 20 {
			continue
		}
		s := sample{program: filepath.Base(program)}
		var pid, user, system int
		numbers := strings.Join([]string{filepath.Base(dir), fields[1], fields[11], fields[12], fields[19]}, " ")
		if _, err := fmt.Sscan(numbers, &pid, &s.parent, &user, &system, &s.start); err == nil {
			s.used = user + system
			all[pid] = s
		}
	}
	return all
}

// top names the largest shares.
func (p profile) top(n int) string {
	total, entries := lo.Sum(lo.Values(p)), lo.Entries(p)
	slices.SortFunc(entries, func(a, b lo.Entry[string, float64]) int { return cmp.Compare(b.Value, a.Value) })
	shares := lo.Map(entries[:min(n, len(entries))], func(e lo.Entry[string, float64], _ int) string {
		return fmt.Sprintf("%s %.0f%%", e.Key, 100*e.Value/total)
	})
	return fmt.Sprintf("%.0f processor seconds: %s", total, strings.Join(shares, ", "))
}

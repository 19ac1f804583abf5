package explore

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"

	"github.com/kubewedge/wedge/internal/base/fsutil"
)

// FileName is the result's in a run's folder.
const FileName = "exploration.json"

// header begins each scenario file, and shows that a later search in the same folder may remove it.
const header = "# Written by wedge explore.\n"

// write puts the finding's scenario in its list's folder under dir, and notes where.
func (f *Finding) write(dir string, list List) error {
	f.File = fileOf(dir, list, f)
	if err := fsutil.MkdirAll(filepath.Dir(f.File)); err != nil {
		return err
	}
	return errors.Join(fsutil.WriteAtomic(f.File, f.Text, 0o644), fsutil.GiveToSudoer(f.File))
}

func fileOf(dir string, list List, f *Finding) string {
	return filepath.Join(dir, string(list), path.Base(f.Scenario)+".yaml")
}

// WriteFiles leaves in dir the scenarios of this result, and none that an earlier one has written.
func (r *Result) WriteFiles(dir string) error {
	var failures []error
	for _, list := range Lists {
		var own []string
		for _, f := range *r.list(list) {
			failures = append(failures, f.write(dir, list))
			own = append(own, filepath.Base(f.File))
		}
		entries, _ := os.ReadDir(filepath.Join(dir, string(list))) // Most runs have no such folder.
		for _, entry := range entries {
			file := filepath.Join(dir, string(list), entry.Name())
			if !entry.Type().IsRegular() || slices.Contains(own, entry.Name()) {
				continue
			}
			if text, err := os.ReadFile(file); err == nil && bytes.HasPrefix(text, []byte(header)) {
				failures = append(failures, os.Remove(file))
			}
		}
	}
	return errors.Join(failures...)
}

// keep stores what has been found so far. If the search is killed, its folder then reads as one that did not end.
func (s *Search) keep() error {
	if s.Dir == "" {
		return nil
	}
	kept := s.result
	kept.Trials, kept.Incomplete = int(s.ended.Load()), "the search did not end"
	if err := kept.WriteFiles(s.Dir); err != nil {
		return err
	}
	data, err := json.Marshal(kept)
	if err != nil {
		return err
	}
	return fsutil.WriteAtomic(filepath.Join(s.Dir, FileName), data, 0o644)
}

var scenarioName = regexp.MustCompile(`^` + family + `/[a-z0-9-]{1,63}$`)

// Read returns the result in a run's folder, with its scenarios. It is nil if the run was no search.
func Read(dir string) (*Result, error) {
	file := filepath.Join(dir, FileName)
	data, err := os.ReadFile(file)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	r := &Result{}
	if err := json.Unmarshal(data, r); err != nil {
		return nil, fmt.Errorf("%s: %w", file, err)
	}
	if r.Findings == nil {
		return nil, fmt.Errorf("%s has no list of findings", file)
	}
	for _, list := range Lists {
		for i, f := range *r.list(list) {
			if f == nil || !scenarioName.MatchString(f.Scenario) {
				return nil, fmt.Errorf("%s: entry %d of %s names no scenario of a search", file, i+1, list)
			}
			if f.Text, err = os.ReadFile(fileOf(dir, list, f)); err != nil {
				return nil, err
			}
		}
	}
	return r, nil
}

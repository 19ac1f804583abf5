package main

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/kubewedge/wedge/internal/testkit/patient"
	"github.com/kubewedge/wedge/scenarios"
)

// podCollection is the period of Kubernetes' garbage collector of pods, for which a remedy's recovery waits.
const podCollection = 20 * time.Second

// remedyRuns has the arguments of each run that times a remedy, by name. It writes their scenarios in dir.
func remedyRuns(dir string, files patient.Components) (map[string][]string, error) {
	losses, err := lossesOverOnePeriod(dir)
	runs := map[string][]string{}
	for _, file := range []string{files.InPod, files.OnHost} {
		for _, set := range []string{"age=2m", "poll=45s"} {
			name := strings.TrimSuffix(filepath.Base(file), ".yaml") + "-" + set
			runs[name] = slices.Concat(losses, words("--repeat", "2", "--with", file, "--set", set))
		}
	}
	return runs, err
}

// lossesOverOnePeriod spreads the faults. Repeats of one scenario would all meet the collector
// at the same point of its period, and so be up to 10 s from the usual recovery.
func lossesOverOnePeriod(dir string) (files []string, err error) {
	for delay := time.Second; delay < podCollection; delay += podCollection / 4 {
		loaded, err := scenarios.Load("node-loss/node-kept")
		if err != nil {
			return nil, err
		}
		loss := loaded[0]
		loss.Name = fmt.Sprint("bench/after-", delay)
		loss.Steps = append([]scenarios.Step{{Wait: &scenarios.Wait{For: delay}}}, loss.Steps...)
		text, err := loss.YAML()
		if err != nil {
			return nil, err
		}
		file := filepath.Join(dir, filepath.Base(loss.Name)+".yaml")
		if err := os.WriteFile(file, text, 0o644); err != nil {
			return nil, err
		}
		files = append(files, file)
	}
	return files, nil
}

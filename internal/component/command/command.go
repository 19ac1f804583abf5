// Package command runs the tools that components are rendered and exported with.
package command

import (
	"fmt"
	"os/exec"
	"path/filepath"
	"strings"
)

// Output returns what the command prints. Its error has the command's complaint.
func Output(cmd *exec.Cmd) ([]byte, error) {
	var complaint strings.Builder
	cmd.Stderr = &complaint
	output, err := cmd.Output()
	if err != nil {
		return nil, fmt.Errorf("%s %s: %w\n%s", filepath.Base(cmd.Path), cmd.Args[1], err, strings.TrimSpace(complaint.String()))
	}
	return output, nil
}

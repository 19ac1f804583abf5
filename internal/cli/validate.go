package cli

import (
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/kubewedge/wedge/internal/component"
	"github.com/kubewedge/wedge/internal/config"
	"github.com/kubewedge/wedge/internal/exit"
	"github.com/kubewedge/wedge/internal/suggest"
	"github.com/kubewedge/wedge/internal/yamlfile"
	"github.com/kubewedge/wedge/scenarios"
)

type validated struct {
	File string `json:"file"`
	// Holds has an entry, such as "Scenario rwo/replicas", for each valid document.
	Holds  []string `json:"holds"`
	Errors []string `json:"errors"`
}

func validateCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "validate FILE...",
		Short: "Check scenario, component and config files without starting anything",
		Args:  cobra.MinimumNArgs(1),
	}
	out := addOutput(cmd)
	cmd.RunE = func(_ *cobra.Command, files []string) error {
		var all []validated
		var failures []error
		for _, file := range files {
			holds, err := validate(file)
			v := validated{File: file, Holds: append([]string{}, holds...), Errors: []string{}}
			if err != nil {
				v.Errors, failures = strings.Split(err.Error(), "\n"), append(failures, err)
			}
			all = append(all, v)
		}
		err := out.print(all, func(w io.Writer) error {
			var rows [][]string
			for _, v := range all {
				for _, what := range v.Holds {
					rows = append(rows, []string{v.File + ":", what, "ok"})
				}
			}
			return printColumns(w, rows)
		})
		return exit.Usage.With(errors.Join(append(failures, err)...))
	}
	return cmd
}

func validate(path string) ([]string, error) {
	if info, err := os.Stat(path); err == nil && info.IsDir() {
		return validateScenarios(path)
	}
	documents, err := yamlfile.Read(path)
	if err != nil {
		return nil, err
	}
	switch first := documents[0]; first.Kind() {
	case "Scenario":
		return validateScenarios(path)
	case component.Kind:
		c, err := component.Load(asPath(path), nil)
		if err != nil {
			return nil, err
		}
		return []string{component.Kind + " " + c.Name}, nil
	case config.Kind:
		if _, err := config.Load(path); err != nil {
			return nil, err
		}
		return []string{config.Kind}, nil
	default:
		return nil, first.At("kind", suggest.Unknown("kind", first.Kind(), yamlfile.Kinds))
	}
}

func validateScenarios(path string) (holds []string, err error) {
	found, err := scenarios.Load(asPath(path))
	for _, s := range found {
		holds = append(holds, "Scenario "+s.Name)
	}
	return holds, err
}

// asPath keeps a file from being taken for the built-in of the same name.
func asPath(path string) string {
	if filepath.IsLocal(path) && filepath.Ext(path) == "" {
		return "." + string(filepath.Separator) + path
	}
	return path
}

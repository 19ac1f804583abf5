package main

import (
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/mattn/go-shellwords"
	. "github.com/onsi/gomega"
	"github.com/samber/lo"
	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/kubewedge/wedge/internal/base/exit"
	"github.com/kubewedge/wedge/internal/cli"
	"github.com/kubewedge/wedge/internal/component"
	"github.com/kubewedge/wedge/internal/kube/kubeversion"
	"github.com/kubewedge/wedge/internal/testkit/clitest"
	"github.com/kubewedge/wedge/scenarios"
)

var (
	shellBlock = regexp.MustCompile("(?ms)^ *```(sh|bash|console)\n(.*?)^ *```")
	anyBlock   = regexp.MustCompile("(?ms)^ *```.*?^ *```")
	codeSpan   = regexp.MustCompile("`([^`]+)`")
	// A command starts a line, or follows a prompt, a wrapper, a variable or a pipe.
	invocation = regexp.MustCompile(`(?m)(?:^ *|\$ |\| |&& |\$\(|<\()(?:(?:sudo|-E|time|hack/with-podman|\w+=\S*) +)*(?:\S*/)?wedge +(\S.*)`)
	// A placeholder stands for what the reader fills in.
	placeholder = regexp.MustCompile(`^[A-Z][A-Z_/,.|=]*$|\$|\.\.\.`)
)

// commandsIn returns the arguments of the commands in shell blocks, which must
// be whole, and of those in the text, which may be parts.
func commandsIn(markdown string) (whole, parts []string) {
	find := func(code string) (found []string) {
		for _, match := range invocation.FindAllStringSubmatch(code, -1) {
			found = append(found, match[1])
		}
		return found
	}
	for _, block := range shellBlock.FindAllStringSubmatch(markdown, -1) {
		for line := range strings.Lines(strings.ReplaceAll(block[2], "\\\n", " ")) {
			if block[1] != "console" || strings.HasPrefix(line, "$ ") {
				whole = append(whole, find(line)...)
			}
		}
	}
	for _, span := range codeSpan.FindAllStringSubmatch(anyBlock.ReplaceAllString(markdown, ""), -1) {
		parts = append(parts, find(strings.NewReplacer("[", "", "]", "", "\n", " ").Replace(span[1]))...)
	}
	return whole, parts
}

func TestDocumentedCommands(t *testing.T) {
	g, top := NewWithT(t), clitest.Checkout(t)
	pages := []string{filepath.Join(top, "README.md")}
	g.Expect(filepath.WalkDir(filepath.Join(top, "docs"), func(path string, _ fs.DirEntry, err error) error {
		if filepath.Ext(path) == ".md" {
			pages = append(pages, path)
		}
		return err
	})).To(Succeed())

	checked := 0
	for _, page := range pages {
		t.Run(strings.TrimPrefix(page, top+"/"), func(t *testing.T) {
			text, err := os.ReadFile(page)
			NewWithT(t).Expect(err).NotTo(HaveOccurred())
			whole, parts := commandsIn(string(text))
			for i, line := range slices.Concat(whole, parts) {
				checked++
				if cmd, args, err := check(line, i < len(whole)); err != nil {
					t.Errorf("wedge %s: %v", line, err)
				} else if i < len(whole) {
					runIfHarmless(t, cmd, args)
				}
			}
		})
	}
	g.Expect(checked).To(BeNumerically(">", 50))
}

func TestTheCheckOfDocumentedCommandsCanFail(t *testing.T) {
	g := NewWithT(t)
	whole, parts := commandsIn("Not `wedge swep` nor `wedge run --sead N`.\n```sh\nsudo bin/wedge run rwo/replica\nwedge run \\\n  --k8s 1.99 # new\n" +
		"wedge run --with gaurd-rwo | cat\nwedge explain\nwedge run --clock fast\nwedge cluster stop\n```\n")
	g.Expect(slices.Concat(whole, parts)).To(HaveLen(8))
	for i, line := range slices.Concat(whole, parts) {
		_, _, err := check(line, i < len(whole))
		g.Expect(err).To(HaveOccurred(), line)
	}
}

// check does all that wedge would before it opens a file or starts anything.
func check(line string, whole bool) (*cobra.Command, []string, error) {
	line, _, _ = strings.Cut(line, " #")
	line, _, _ = strings.Cut(line, ")") // which ends a substitution
	args, err := shellwords.Parse(line)
	if err != nil {
		return nil, nil, err
	}
	root := cli.Root()
	root.InitDefaultCompletionCmd()
	root.InitDefaultHelpCmd()
	cmd, rest, err := root.Find(args)
	if err != nil {
		return nil, nil, err
	}
	cmd.InitDefaultHelpFlag()
	cmd.InitDefaultVersionFlag()
	if !whole {
		rest = append(rest, "VALUE") // for a flag that is only named
	}
	err = cmd.Flags().ParseAll(rest, func(flag *pflag.Flag, value string) error {
		if placeholder.MatchString(value) {
			return nil
		} else if err := flag.Value.Set(value); err != nil {
			return err
		}
		return resolve(flag.Name, strings.Split(value, ","))
	})
	if err == nil && whole {
		err = cmd.ValidateArgs(cmd.Flags().Args())
	}
	if err == nil && slices.Contains([]string{"run", "list", "explain", "bisect", "upgrade"}, cmd.Name()) {
		// To the command upgrade, its own name stands for the upgrades in place.
		err = resolve("scenario", lo.Without(cmd.Flags().Args(), cmd.Name()))
	}
	return cmd, args, err
}

// resolve looks up whichever of the names are not the reader's own.
func resolve(what string, names []string) (err error) {
	for _, name := range names {
		switch {
		case err != nil || placeholder.MatchString(name):
		case component.BuiltinName(name) != "" && what != "scenario":
			_, err = component.Load(name, nil)
		case slices.Contains([]string{"k8s", "from", "to"}, what):
			_, err = kubeversion.Resolve(name)
		case isPath(name):
		case what == "scenario":
			_, err = scenarios.Load(name)
		case strings.HasPrefix(what, "with"):
			_, err = component.Load(name, nil)
		}
	}
	return err
}

func isPath(name string) bool {
	return filepath.Ext(name) != "" || strings.HasPrefix(name, "./") || strings.HasSuffix(name, "/") || strings.HasPrefix(name, "examples/")
}

// runIfHarmless runs the commands that reach no cluster and no account, and that need none of the reader's files.
func runIfHarmless(t *testing.T, cmd *cobra.Command, args []string) {
	name := strings.Fields(cmd.CommandPath() + " help")[1]
	if !slices.Contains([]string{"list", "explain", "validate", "init", "version", "completion", "help"}, name) {
		return
	}
	sh := clitest.New(t)
	if name != "init" {
		sh.Run("init").Expect(exit.OK)
	}
	NewWithT(t).Expect(os.Symlink(filepath.Join(clitest.Checkout(t), "examples"), sh.Path("examples"))).To(Succeed())
	for _, arg := range args {
		if _, err := os.Stat(sh.Path(arg)); err != nil && isPath(arg) || placeholder.MatchString(arg) {
			return
		}
	}
	sh.Run(args...).Expect(exit.OK)
}

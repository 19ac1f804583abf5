package main

import (
	"os"
	"os/exec"
	"strings"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/kubewedge/wedge/internal/base/exit"
	"github.com/kubewedge/wedge/internal/testkit/clitest"
	"github.com/kubewedge/wedge/scenarios"
)

// quick is as short as a scenario can be: no disk, one node, and a rejection that comes at once.
const quick = `apiVersion: wedge/v1
kind: Scenario
name: mine/quick
summary: A pod names its node, and has a selector that this node fails.
workload: {name: canary, ledger: Pod, claims: []}
steps:
  - deploy: {ledger: Pod, nodeName: a-1, nodeSelector: {tier: storage}, claims: []}
symptom: podRejected
grace: 2s
settle: 2s
deadline: 10s
expect: [{outcome: stuck}]
`

func TestBadInputStartsNothing(t *testing.T) {
	for line, want := range map[string]string{
		"run misspelt.yaml":                         `misspelt.yaml:11: unknown field "dedline"; did you mean "deadline"?`,
		"run rwo misspelt.yaml":                     "misspelt.yaml:11: ",
		"run gone.yaml":                             "gone.yaml: no such file",
		"run node-loss/node-delted":                 `did you mean "node-loss/node-deleted"?`,
		"run rwo --k8s 1.43":                        "1.43",
		"run rwo --k8s 1.34,latest":                 "latest",
		"run rwo --with guard-rw":                   `did you mean "guard-rwo"?`,
		"run rwo --with misspelt.yaml":              `misspelt.yaml:2: kind: want "Component", found "Scenario"`,
		"run rwo --config config.yaml":              `config.yaml:3: unknown field "repeats"; did you mean "repeat"?`,
		"run rwo --paralel 2":                       `did you mean "--parallel"?`,
		"run rwo --provider knid":                   `did you mean "kind"?`,
		"run rwo --provider existing":               "--kubeconfig",
		"run rwo --kubeconfig config.yaml":          "need --provider existing",
		"run rwo --repeat 0":                        "at least 1",
		"run rwo --clock fast":                      "want auto, or a whole number",
		"run rwo --shard 3/2":                       "want I/N",
		"run rwo/replicas --shard 1/2":              "cannot fill 2 shards",
		"run rwo --scorecard":                       "give --with",
		"run rwo --set a=b":                         "name one with --with",
		"run rwo -o yaml":                           `unknown value "yaml"`,
		"explore":                                   "give either --trials or --for",
		"explore --trials 5 --for 1h":               "give either --trials or --for",
		"explore --trials 5 --k8s 1.33,1.34":        "one version",
		"explore --trials 5 --with nowhere.yaml":    "nowhere.yaml",
		"explore --trials 5 --keep":                 "--keep",
		"rnu":                                       "Did you mean this?\n\trun",
		"explain replicas":                          `did you mean "rwo/replicas"?`,
		"validate":                                  "at least 1 arg",
		"validate misspelt.yaml config.yaml":        "config.yaml:3: ",
		"cluster":                                   "give up, list or down",
		"cluster up --k8s 2":                        `"2"`,
		"cluster down --provider local never-there": `unknown cluster "never-there"`,
		"sweep --run=":                              "--run is empty",
	} {
		t.Run(line, func(t *testing.T) {
			t.Parallel()
			g, sh := NewWithT(t), clitest.New(t)
			sh.Write("misspelt.yaml", strings.Replace(quick, "deadline", "dedline", 1))
			sh.Write("config.yaml", "apiVersion: wedge/v1\nkind: Config\nrepeats: 2\n")
			g.Expect(sh.Run(strings.Fields(line)...).Expect(exit.Usage, want).Stdout).To(BeEmpty())
			g.Expect(os.ReadDir(sh.Dir)).To(HaveLen(2))
		})
	}
}

func TestJSONOutput(t *testing.T) {
	g, sh := NewWithT(t), clitest.New(t)
	var listed []map[string]string
	sh.Run("list", "-o", "json").Expect(exit.OK).JSON(&listed)
	g.Expect(listed).To(And(HaveLen(len(scenarios.All())), HaveEach(HaveKeyWithValue("summary", Not(BeEmpty())))))
	sh.Run("list", "--components", "-o", "json").Expect(exit.OK).JSON(&listed)
	g.Expect(listed).To(ContainElement(HaveKeyWithValue("name", "guard-rwo")))

	var explained struct{ Name string }
	sh.Run("explain", "rwo/replicas", "-o", "json").Expect(exit.OK).JSON(&explained)
	g.Expect(explained.Name).To(Equal("rwo/replicas"))

	var version map[string]string
	sh.Run("version", "-o", "json").Expect(exit.OK).JSON(&version)
	g.Expect(version).To(And(HaveKey("version"), HaveKey("platform"), HaveKey("defaultKubernetes")))

	var dry struct{ Plan []string }
	sh.Run("run", "rwo/replicas", "--dry-run", "-o", "json").Expect(exit.OK).JSON(&dry)
	g.Expect(dry.Plan).To(ConsistOf(HavePrefix("rwo/replicas")))

	g.Expect(sh.Run("validate", sh.Write("good.yaml", quick), sh.Write("bad.yaml", ""), "-o", "json").Expect(exit.Usage).Stdout).To(MatchJSON(`[
		{"file": "good.yaml", "holds": ["Scenario mine/quick"], "errors": []},
		{"file": "bad.yaml", "holds": [], "errors": ["bad.yaml: the file is empty"]}]`))
	g.Expect(sh.Run("sweep", "--provider", "local", "--run", "never-there", "-o", "json").Expect(exit.OK).Stdout).To(MatchJSON(`[]`))
}

func TestInitWritesValidFilesAndOverwritesNone(t *testing.T) {
	g, sh := NewWithT(t), clitest.New(t)
	sh.Run("init", "my dir").Expect(exit.OK, "wedge run --config 'my dir/wedge.yaml'")
	sh.Run("validate", "my dir/wedge.yaml", "my dir/component.yaml", "my dir/scenario.yaml").Expect(exit.OK, "Config", "Component", "Scenario")
	for _, name := range []string{"wedge.yaml", "component.yaml", "scenario.yaml"} {
		first, _, _ := strings.Cut(sh.Read("my dir/"+name), "\n")
		_, schema, _ := strings.Cut(first, "$schema=")
		g.Expect(sh.Read("my dir/" + schema)).To(ContainSubstring("json-schema.org"))
	}

	sh.Write("taken/component.yaml", "mine")
	sh.Run("init", "taken").Expect(exit.Usage, "taken/component.yaml exists")
	g.Expect(sh.Read("taken/component.yaml")).To(Equal("mine"))
	g.Expect(os.ReadDir(sh.Path("taken"))).To(HaveLen(1))
}

func TestCompletion(t *testing.T) {
	g, sh := NewWithT(t), clitest.New(t)
	for _, shell := range []string{"zsh", "fish", "powershell"} {
		sh.Run("completion", shell).Expect(exit.OK, "__complete")
	}
	bash := exec.CommandContext(t.Context(), "bash", "-c", "source /dev/stdin && complete -p wedge")
	bash.Stdin = strings.NewReader(sh.Run("completion", "bash").Expect(exit.OK).Stdout)
	g.Expect(bash.Output()).To(ContainSubstring("__start_wedge"))

	// This is what each script asks.
	for line, want := range map[string]string{
		"ru": "run\t", "run node-l": "node-loss/node-kept\t", "explain ": "rwo/replicas\t", "run --with ": "guard-rwo\t",
		"run --provider ": "kind\n", "run --no": "--no-fault\t", "run --k8s ": "1.34.3\n", "cluster ": "down\t",
	} {
		sh.Run(strings.Split("__complete "+line, " ")...).Expect(exit.OK, want)
	}
}

package component

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	"golang.org/x/text/encoding/unicode"
	"pgregory.net/rapid"

	"github.com/kubewedge/wedge/internal/kube/kubeversion"
	"github.com/kubewedge/wedge/internal/kube/manifest"
	"github.com/kubewedge/wedge/scenarios"
)

const (
	header   = "apiVersion: wedge/v1\nkind: Component\n"
	fileName = "component.yaml"
)

// write saves a component's file, whose text starts on line 3, and the files that it names.
func write(t testing.TB, text string, namesAndContents ...string) string {
	t.Helper()
	dir := t.TempDir()
	files := append([]string{fileName, header + text}, namesAndContents...)
	for i := 0; i < len(files); i += 2 {
		file := filepath.Join(dir, files[i])
		NewWithT(t).Expect(os.MkdirAll(filepath.Dir(file), 0o755)).To(Succeed())
		NewWithT(t).Expect(os.WriteFile(file, []byte(files[i+1]), 0o644)).To(Succeed())
	}
	return filepath.Join(dir, fileName)
}

func load(t testing.TB, file string, set ...string) *Component {
	t.Helper()
	c, err := Load(file, set)
	NewWithT(t).Expect(err).NotTo(HaveOccurred())
	return c
}

func TestMistakesAreNamedWithTheirLine(t *testing.T) {
	const named, program = "name: mine\n", "name: mine\nprogram: {command: [x]}\n"
	for text, want := range map[string]string{
		named:                                                             ":3: name: nothing is installed",
		"name: My_Driver\nstorage: {class: x}":                            `:3: name: want up to 63 lower-case letters, digits and dashes, found "My_Driver"`,
		"name: guard-rwo\nstorage: {class: x}":                            ":3: name: guard-rwo is a built-in component",
		named + "manifest: [a.yaml]":                                      `:4: unknown field "manifest"; did you mean "manifests"?`,
		named + "manifests: [absent.yaml]":                                ":4: manifests.0: open ",
		named + "manifests: [.]":                                          ":4: manifests.0: . has no Kubernetes objects",
		named + "kustomize: absent":                                       ":4: kustomize: stat ",
		named + "helm: {chart: absent}":                                   ":4: helm: stat ",
		named + "helm: {chart: 'oci://r/c', version: ^1.2}":               ":4: helm: a chart that is fetched needs an exact version",
		named + "helm: {chart: ., values: [a]}":                           ":4: values must be a mapping",
		named + "program: {command: run me}":                              ":4: command must be a list",
		named + "program: {command: []}":                                  ":4: program.command: name the program",
		named + "provisioner: {binary: a, archive: b}":                    ":4: provisioner.binary: give a binary or an image, not both",
		named + "provisioner: {path: /a}":                                 ":4: provisioner: give binary",
		named + "settings: {flags: {kublet: [--v=2]}}":                    `did you mean "kubelet"?`,
		named + "settings: {flags: {kubelet: [--v 2]}}":                   `:4: settings.flags.kubelet.0: write "--v 2" as --name=value`,
		named + "settings: {featureGates: {A: maybe}}":                    ":4: A must be true or false",
		named + "settings: {kubelet: {maxPod: 5}}":                        `:4: settings.kubelet.maxPod: unknown setting "maxPod"; did you mean "maxPods"?`,
		named + "settings: {kubelet: {logging: {verbosty: 5}}}":           `did you mean "verbosity"?`,
		named + "settings: {kubelet: {registerWithTaints: [efect: a]}}":   `did you mean "effect"?`,
		named + "addon: {name: ebs}":                                      ":4: addon: give its name and its version",
		named + "storage: {class: a, traits: [zonl]}":                     `did you mean "zonal"?`,
		named + "storage: {class: a, traits: [injectable]}":               "only wedge's own driver is injectable",
		program + "images: [{name: a, archive: b, engine: docker}]":       ":5: images.0: an image has one origin",
		program + "images: [{name: 'Not An Image'}]":                      "is not the name of an image",
		program + "images: [{name: app, go: example.com/app@latest}]":     "needs an exact version",
		program + "images: [{name: app}, {name: app}]":                    ":5: images.1: app is listed twice",
		program + "credentials: [{env: $TOKEN}]":                          ":5: credentials.0.env: want the name of an environment variable",
		program + "credentials: [{env: TOKEN, value: a.b}]":               "there is no chart",
		program + "backends: [{service: nas, address: nas}]":              `:5: backends.0: want an address as HOST:PORT, found "nas"`,
		program + "backends: [{service: nas, address: 'a:1', port: -1}]":  "-1 is not a port",
		program + "ready: {log: '('}":                                     ":5: ready.log: error parsing regexp",
		program + "ready: {timeout: 30}":                                  ":5: timeout must be a duration",
		program + "promises: [{scenario: rwo}]":                           ":5: promises.0: give the outcome",
		program + "promises: [{scenario: rwo, outcome: harmed}]":          ":5: promises.0.outcome: harm cannot be promised",
		program + "promises: [{scenario: a, outcome: stuck, within: 1m}]": ":5: promises.0.within:",
		program + "parameters: {tag: a}\nsummary: ${tga}":                 `:6: summary: unknown parameter "tga"; did you mean "tag"?`,
		program + "---\n" + header + program:                              ":7: kind: this is the file's second component",
	} {
		_, err := Load(write(t, text), nil)
		NewWithT(t).Expect(err).To(MatchError(ContainSubstring(want)), text)
	}
}

func TestUnknownNames(t *testing.T) {
	g := NewWithT(t)
	_, err := Load("release-dead-nodes", nil)
	g.Expect(err).To(MatchError(`unknown component "release-dead-nodes"; did you mean "release-dead-node"?`))
	_, err = Load("absent.yaml", nil)
	g.Expect(err).To(MatchError(os.ErrNotExist))
	_, err = Load("testdata/hooks", nil)
	g.Expect(err).To(MatchError(ContainSubstring("write a component file that names the folder")))
	_, err = Load("testdata/overlay/map.yaml", nil)
	g.Expect(err).To(MatchError(ContainSubstring("names its Kubernetes objects under manifests")))
}

func TestFilesReadAlikeHoweverSaved(t *testing.T) {
	const text = header + "name: mine\nparameters: {tag: 1.30}\nhelm:\n  chart: .\n  values: {image: {tag: 1.30}}\n" +
		"promises:\n  - {scenario: rwo, kubernetes: 1.30, outcome: unaffected}\n"
	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(text)
	NewWithT(t).Expect(err).NotTo(HaveOccurred())
	for name, saved := range map[string]string{
		"clean": text, "CRLF": strings.ReplaceAll(text, "\n", "\r\n"), "BOM": "\ufeff" + text, "UTF-16": utf16,
		"comments":        "# mine\n---\n" + text + "---\n# the end\n",
		"other documents": "apiVersion: wedge/v1\nkind: Scenario\n---\n" + text,
		"leading v":       strings.Replace(text, "kubernetes: 1.30", "kubernetes: v1.30", 1),
	} {
		g := NewWithT(t)
		c := load(t, filepath.Dir(write(t, "", fileName, saved)))
		g.Expect(c.Parameters).To(HaveKeyWithValue("tag", "1.30"), name)
		g.Expect(c.Helm.Values["image"]).To(HaveKeyWithValue("tag", "1.30"), name)
		for minor, want := range map[int]bool{3: false, 30: true} {
			_, promised := c.Promise("rwo/replicas", kubeversion.Version{Major: 1, Minor: minor, Patch: 1})
			g.Expect(promised).To(Equal(want), name)
		}
	}
}

func TestAnOverrideIsNeverReadAsYAMLOrExpandedAgain(t *testing.T) {
	file := write(t, "name: mine\nparameters: {word: '', other: x}\nprogram: {command: [run, '--word=${word}']}")
	piece := rapid.OneOf(rapid.String(), rapid.SampledFrom([]string{"${other}", "\nname: x", "=", ":", "'", "$(id)"}))
	rapid.Check(t, func(r *rapid.T) {
		value := strings.Join(rapid.SliceOfN(piece, 0, 4).Draw(r, "value"), "")
		first := load(t, file, "word="+value)
		NewWithT(r).Expect(first.Program.Command).To(Equal([]string{"run", "--word=" + value}))
		NewWithT(r).Expect(load(t, first.Source, first.Set...)).To(Equal(first))
	})
}

func TestOverridesGoToTheComponentThatTakesThem(t *testing.T) {
	g := NewWithT(t)
	with := []string{"release-dead-node", "unpin-claims", write(t, "name: chart\nhelm: {chart: .}")}
	all, err := LoadAll(with, []string{"delay=1s", "image.tag=a:b", "unpin-claims:delay=2s"})
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(all[0].Images[0].Args).To(Equal([]string{"--delay=1s"}))
	g.Expect(all[1].Images[0].Args).To(Equal([]string{"--delay=2s"}))
	g.Expect(all[2].chartOverrides()).To(Equal([]string{"image.tag=a:b"}))

	for set, want := range map[string]string{
		"dealy=1s": `did you mean "delay"?`, "delay": "KEY=VALUE", "unpin:delay=1s": `did you mean "unpin-claims"?`,
	} {
		_, err = LoadAll(with[:2], []string{set})
		g.Expect(err).To(MatchError(ContainSubstring(want)))
	}
	_, err = LoadAll(nil, []string{"a=b"})
	g.Expect(err).To(MatchError(ContainSubstring("--with")))
	_, err = LoadAll([]string{"guard-rwo", "guard-rwo"}, nil)
	g.Expect(err).To(MatchError(ContainSubstring("two components are named guard-rwo")))
}

func TestPromises(t *testing.T) {
	g := NewWithT(t)
	c := load(t, write(t, `name: mine
storage: {class: fast}
promises:
  - {scenario: node-loss, outcome: stuck}
  - {scenario: node-loss/node-kept, kubernetes: ">=1.28", outcome: recovered, within: 3m}
  - {scenario: rwo/replica, outcome: unaffected}`))
	old, recent := kubeversion.Version{Major: 1, Minor: 22}, kubeversion.Version{Major: 1, Minor: 34}

	promise, _ := c.Promise("node-loss/node-kept", recent)
	g.Expect(promise).To(Equal(Promise{Scenario: "node-loss/node-kept", Kubernetes: ">=1.28", Outcome: scenarios.Recovered, Within: 3 * time.Minute}))
	promise, _ = c.Promise("node-loss/node-kept", old)
	g.Expect(promise.Outcome).To(Equal(scenarios.Stuck))
	_, promised := c.Promise("rwo/replicas", recent)
	g.Expect(promised).To(BeFalse())
}

// remedies are the built-in components that are wedge's own.
func remedies() []*Component {
	return slices.DeleteFunc(Builtin(), func(c *Component) bool { return c.Version() != "" })
}

func TestBuiltins(t *testing.T) {
	g := NewWithT(t)
	g.Expect(Builtin()).To(HaveLen(16))
	for _, c := range remedies() {
		g.Expect(c.Source).To(Equal(c.Name))
		if c.Provisioner != nil {
			continue
		}
		g.Expect(c.Destructive).To(Equal(strings.HasPrefix(c.Summary, "Known bad")), c.Name)
		objects, err := c.readManifests(c.Manifests[0])
		g.Expect(err).NotTo(HaveOccurred())
		g.Expect(manifest.Images(objects)).To(ConsistOf(c.Images[0].Name), c.Name)
		g.Expect(objects[0].GetName()).To(Equal(c.Namespace))
	}
}

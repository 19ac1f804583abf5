package component

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"os"
	"regexp"
	"slices"

	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/kubewedge/wedge/internal/base/yamlfile"
	"github.com/kubewedge/wedge/internal/kube/kubeversion"
	"github.com/kubewedge/wedge/scenarios"
)

// A validator collects all that is wrong with a component, each with its line.
type validator struct {
	*Component
	document yamlfile.Document
	problems []error
}

// validate fills in parameters and defaults, and checks the result.
func (c *Component) validate(document yamlfile.Document) error {
	r := &validator{Component: c, document: document}
	if r.expandParameters(); r.problems != nil {
		return errors.Join(r.problems...)
	}
	c.Namespace = cmp.Or(c.Namespace, c.Name)
	for _, check := range []func(){
		r.checkNames, r.checkContents, r.checkProvisioner, r.checkSettings, r.checkImages,
		r.checkCredentials, r.checkBackends, r.checkStorage, r.checkReadiness, r.checkPromises, r.checkWorkload,
	} {
		check()
	}
	return errors.Join(r.problems...)
}

func (r *validator) report(path string, err error) {
	if err != nil {
		r.problems = append(r.problems, r.document.At(path, err))
	}
}

func (r *validator) require(holds bool, path, format string, args ...any) {
	if !holds {
		r.report(path, fmt.Errorf(format, args...))
	}
}

func (r *validator) requireLabel(path, value string) {
	r.require(validation.IsDNS1123Label(value) == nil,
		path, "want up to 63 lower-case letters, digits and dashes, found %q", value)
}

var parameterName = regexp.MustCompile(`^[A-Za-z][\w.-]*$`)

func (r *validator) checkNames() {
	r.requireLabel("name", r.Name)
	// It would be held to the built-in's expectations, and be compared with its results.
	r.require(r.builtin != "" || r.workload != nil || !slices.Contains(builtinNames(), r.Name),
		"name", "%s is a built-in component; choose another name", r.Name)
	if r.Namespace != r.Name {
		r.requireLabel("namespace", r.Namespace)
	}
	for _, name := range slices.Sorted(maps.Keys(r.Parameters)) {
		r.require(parameterName.MatchString(name) && name != kubeconfigPlaceholder,
			"parameters."+name, "%q cannot name a parameter", name)
	}
}

func (r *validator) checkContents() {
	hasOthers := r.Program != nil || r.Provisioner != nil || r.Settings != nil || r.Addon != nil || r.Storage != nil ||
		r.Cloud != nil
	r.require(r.hasObjects() || hasOthers || r.workload != nil,
		"name", "nothing is installed; give manifests, kustomize, helm, program, provisioner, settings, addon or storage")
	for i, name := range r.Manifests {
		if r.builtin == "" {
			_, err := r.readManifests(name)
			r.report(fmt.Sprint("manifests.", i), err)
		}
	}
	if r.Kustomize != "" {
		_, err := os.Stat(r.path(r.Kustomize))
		r.report("kustomize", err)
	}
	if r.Helm != nil && r.upstream == nil {
		r.report("helm", r.Helm.Check(r.dir()))
	}
	if r.Program != nil {
		r.require(len(r.Program.Command) > 0 && r.Program.Command[0] != "", "program.command", "name the program and its arguments")
	}
	r.require(r.Cloud == nil || r.Program == nil, "cloud", "only pods can reach the stand-in, and a program runs on this host")
	if r.Addon != nil {
		r.require(r.Addon.Name != "" && r.Addon.Version != "", "addon", "give its name and its version")
	}
}

func (r *validator) checkProvisioner() {
	p := r.Provisioner
	if p == nil {
		return
	}
	r.report("provisioner", p.Check())
	r.require(p.Binary == "" || p.IsZero() && p.Path == "", "provisioner.binary", "give a binary or an image, not both")
	r.require(p.Binary != "" || !p.IsZero() || p.Args != nil,
		"provisioner", "give binary, registry, archive or go; or args alone, for the stock one")
	r.require(p.Engine == "" || p.Registry != "", "provisioner.engine", "name the engine's image under registry")
}

func (r *validator) checkImages() {
	seen := map[string]bool{}
	for i, image := range r.Images {
		path := fmt.Sprint("images.", i)
		r.report(path, image.CheckFor(image.Name))
		r.require(!seen[image.Name], path, "%s is listed twice", image.Name)
		seen[image.Name] = true
	}
}

func (r *validator) checkCredentials() {
	for i, credential := range r.Credentials {
		path := fmt.Sprint("credentials.", i)
		// The message does not quote it, in case it is the credential itself.
		r.require(validation.IsCIdentifier(credential.Env) == nil,
			path+".env", "want the name of an environment variable, with no $")
		r.require(credential.Secret == "" || validation.IsDNS1123Subdomain(credential.Secret) == nil,
			path+".secret", "%q cannot name a Secret", credential.Secret)
		r.require(credential.Key == "" || credential.Secret != "" && validation.IsConfigMapKey(credential.Key) == nil,
			path+".key", "want a valid key, and a secret to hold it")
		r.require(credential.Value == "" || r.Helm != nil, path+".value", "there is no chart to take the value")
	}
}

func (r *validator) checkBackends() {
	seen := map[string]bool{}
	for i, backend := range r.Backends {
		path := fmt.Sprint("backends.", i)
		r.require(validation.IsDNS1035Label(backend.Service) == nil, path+".service", "%q cannot name a Service", backend.Service)
		port, err := backend.servicePort()
		r.report(path, err)
		key := fmt.Sprint(backend.Service, ":", port)
		r.require(!seen[key], path, "%s is listed twice", key)
		seen[key] = true
	}
}

func (r *validator) checkStorage() {
	if r.Storage == nil {
		return
	}
	r.require(validation.IsDNS1123Subdomain(r.Storage.Class) == nil,
		"storage.class", "%q cannot name a StorageClass", r.Storage.Class)
	r.require(!slices.Contains(r.Storage.Traits, scenarios.Injectable),
		"storage.traits", "only wedge's own driver is %s", scenarios.Injectable)
}

func (r *validator) checkReadiness() {
	_, err := regexp.Compile(r.Ready.Log)
	r.report("ready.log", err)
	r.require(r.Ready.Log == "" || r.hasObjects() || r.Program != nil, "ready.log", "there is no pod or program to write it")
	r.require(r.Ready.Timeout >= 0, "ready.timeout", "it cannot be negative")
}

func (r *validator) checkPromises() {
	for i, p := range r.Promises {
		path := fmt.Sprint("promises.", i)
		r.require(p.Scenario != "", path, "name a scenario or a family")
		r.require(p.Outcome != "", path, "give the outcome")
		r.require(p.Outcome != scenarios.Harmed, path+".outcome", "harm cannot be promised; accept it in the config file")
		r.require(p.Within == 0 || p.Within > 0 && p.Outcome == scenarios.Recovered,
			path+".within", "want a positive time, and the outcome recovered")
		_, err := kubeversion.ParseRange(p.Kubernetes)
		r.report(path+".kubernetes", err)
	}
}

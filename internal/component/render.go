package component

import (
	"context"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/kustomize/api/krusty"
	"sigs.k8s.io/kustomize/kyaml/filesys"

	"github.com/kubewedge/wedge/internal/cache/binaries"
	"github.com/kubewedge/wedge/internal/component/helm"
	"github.com/kubewedge/wedge/internal/kube/kubeversion"
	"github.com/kubewedge/wedge/internal/kube/manifest"
)

// A stage is a set of objects that are applied together.
type stage = []*unstructured.Unstructured

func (c *Component) hasObjects() bool {
	return len(c.Manifests) > 0 || c.Kustomize != "" || c.Helm != nil
}

// render returns the component's objects, with its chart's install hooks, as far as they can be known without
// a cluster. The result is never cached, since it may hold Secrets.
func (c *Component) render(ctx context.Context, cache *binaries.Cache, version kubeversion.Version) (stage, error) {
	own, err := c.ownObjects()
	if err != nil || c.Helm == nil {
		return own, err
	}
	chart, err := c.renderChart(ctx, cache, c.Namespace, version)
	return append(chart, own...), err
}

func (c *Component) renderChart(
	ctx context.Context, cache *binaries.Cache, namespace string, version kubeversion.Version,
) (stage, error) {
	chart, err := c.chart(ctx, cache)
	if err != nil {
		return nil, err
	}
	return chart.Render(ctx, cache, c.release(namespace), version)
}

func (c *Component) release(namespace string) helm.Release {
	return helm.Release{
		Dir: c.dir(), Name: c.Name, Namespace: namespace, Set: c.chartOverrides(), Secrets: c.secretChartValues(),
	}
}

// ownObjects are those of the manifests and of the kustomize folder.
func (c *Component) ownObjects() (stage, error) {
	var own stage
	for _, name := range c.Manifests {
		objects, err := c.readManifests(name)
		if err != nil {
			return nil, err
		}
		own = append(own, objects...)
	}
	if c.Kustomize != "" {
		objects, err := kustomize(c.path(c.Kustomize))
		if err != nil {
			return nil, err
		}
		own = append(own, objects...)
	}
	expandObjects(own, c.placeholders())
	return own, nil
}

// readManifests reads a file, or the files directly in a folder.
func (c *Component) readManifests(name string) (stage, error) {
	if c.builtin != "" {
		data, err := builtinFiles.ReadFile(path.Join("builtin", c.builtin, name))
		if err != nil {
			return nil, err
		}
		return manifest.Decode(name, data)
	}
	files := []string{c.path(name)}
	if entries, err := os.ReadDir(c.path(name)); err == nil {
		files = nil
		for _, entry := range entries {
			file := filepath.Join(c.path(name), entry.Name())
			isManifest := slices.Contains([]string{".yaml", ".yml", ".json"}, strings.ToLower(filepath.Ext(file)))
			if strings.HasPrefix(entry.Name(), "kustomization.") {
				return nil, fmt.Errorf("%s has a %s; name it under kustomize", name, entry.Name())
			}
			if isManifest && file != c.Source && !strings.HasPrefix(entry.Name(), ".") {
				files = append(files, file)
			}
		}
	}
	objects, err := manifest.Workload("", files)
	if err == nil && objects == nil {
		err = fmt.Errorf("%s has no Kubernetes objects", name)
	}
	return objects, err
}

// kustomize builds a folder with the library behind `kubectl kustomize`.
func kustomize(folder string) (stage, error) {
	built, err := krusty.MakeKustomizer(krusty.MakeDefaultOptions()).Run(filesys.MakeFsOnDisk(), folder)
	if err != nil {
		return nil, fmt.Errorf("building the kustomize folder: %w", err)
	}
	output, err := built.AsYaml()
	if err != nil {
		return nil, err
	}
	return manifest.Decode("the output of kustomize", output)
}

// newObject returns an empty object of the core group.
func newObject(kind, name string) *unstructured.Unstructured {
	object := new(unstructured.Unstructured)
	object.SetAPIVersion("v1")
	object.SetKind(kind)
	object.SetName(name)
	return object
}

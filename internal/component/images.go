package component

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/samber/lo"

	"github.com/kubewedge/wedge/infra"
	"github.com/kubewedge/wedge/internal/component/images"
	"github.com/kubewedge/wedge/internal/kube/manifest"
	"github.com/kubewedge/wedge/internal/outcome/results"
)

// imageEntry returns the entry of Images for an image, or else the default one.
func (c *Component) imageEntry(image string) Image {
	if exact, found := lo.Find(c.Images, func(entry Image) bool { return entry.Name == image }); found {
		return exact
	}
	covers := func(entry Image) bool { return images.Matches(entry.Name, image) }
	return lo.FindOrElse(c.Images, Image{Name: image}, covers)
}

// neededImages are those that pods name, and those that are listed for other uses.
func (c *Component) neededImages(objects stage) ([]string, error) {
	inPods, err := manifest.Images(objects)
	if err != nil {
		return nil, err
	}
	// A placeholder that is left names a listed image.
	needed := slices.DeleteFunc(inPods, placeholder.MatchString)
	for _, entry := range c.Images {
		if !slices.ContainsFunc(needed, func(image string) bool { return c.imageEntry(image).Name == entry.Name }) {
			needed = append(needed, entry.Name)
		}
	}
	return needed, nil
}

// image fetches or makes one of the needed images.
func (c *Component) image(ctx context.Context, store images.Store, name string) (images.Image, error) {
	if c.upstream != nil {
		return c.upstream.Image(ctx, store, name, c.asksFor(name))
	}
	archive, err := store.Get(ctx, name, c.imageEntry(name).Origin)
	return images.Image{Archive: archive}, err
}

// asksFor reports whether an override has chosen a part of the image's name, such as its tag.
func (c *Component) asksFor(image string) bool {
	for _, override := range c.chartOverrides() {
		for assignment := range strings.SplitSeq(override, ",") {
			key, value, _ := strings.Cut(assignment, "=")
			isPart := strings.HasPrefix(image, value) || strings.HasSuffix(image, ":"+value) ||
				strings.HasSuffix(image, "@"+value)
			if strings.Contains(key, "image.") && value != "" && isPart {
				return true
			}
		}
	}
	return false
}

// A delivery is how the nodes get an image.
type delivery struct {
	name string
	// loaded is false where they pull it themselves.
	loaded bool
	// Image is set for one that is loaded.
	images.Image
}

// deliverImages may be called for each batch of a chart, and delivers each image once.
func (in *Installation) deliverImages(ctx context.Context, objects stage) error {
	c, store := in.component, in.component.store(in.cache)
	if platform, ok := in.cluster.(infra.Platform); ok {
		store.Arch = platform.Architecture()
	}
	needed, err := c.neededImages(slices.Concat(in.expected, objects))
	if err != nil {
		return err
	}
	loader, canLoad := in.cluster.(infra.ImageLoader)
	// One archive may serve for several images.
	loadedAs := map[string]string{}
	for _, name := range needed {
		if lo.HasKey(in.deliveries, name) {
			continue
		}
		origin := c.imageEntry(name).Origin
		if origin.InRegistry() && (in.isTenant() || !canLoad) {
			in.deliveries[name] = delivery{name: cmp.Or(origin.Registry, name)}
			continue
		}
		if !canLoad {
			return fmt.Errorf("this provider cannot load the image %s, so push it to a registry: %w", name, errors.ErrUnsupported)
		}
		found, err := c.image(ctx, store, name)
		if err != nil {
			return err
		}
		if loadedAs[found.Path] == "" {
			if loadedAs[found.Path], err = loader.LoadImage(ctx, found.Path); err != nil {
				return fmt.Errorf("loading the image %s: %w", name, err)
			}
		}
		in.deliveries[name] = delivery{name: loadedAs[found.Path], loaded: true, Image: found}
	}
	return nil
}

// Images says what ran for each image of a component that has versions.
func (in *Installation) Images() (ran []results.Image) {
	in.mu.Lock()
	defer in.mu.Unlock()
	for _, name := range slices.Sorted(maps.Keys(in.deliveries)) {
		if how := in.deliveries[name].Ran; how != "" {
			ran = append(ran, results.Image{Component: in.component.Name, Name: name, Ran: how})
		}
	}
	return ran
}

package component

import (
	"context"
	"embed"
	"fmt"
	"io/fs"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/samber/lo"

	"github.com/kubewedge/wedge/internal/cache/binaries"
	"github.com/kubewedge/wedge/internal/component/helm"
	"github.com/kubewedge/wedge/internal/component/upstream"
)

//go:embed builtin
var builtinFiles embed.FS

// Builtin returns the built-in components by name, each at its pinned version if it has versions.
func Builtin() []*Component {
	return lo.Map(builtinNames(), func(name string, _ int) *Component { return lo.Must(Load(name, nil)) })
}

func builtinNames() []string {
	folders, _ := builtinFiles.ReadDir("builtin")
	return lo.Map(folders, func(folder fs.DirEntry, _ int) string { return folder.Name() })
}

// BuiltinName is the name in NAME or NAME@VERSION, if that is a built-in component. Otherwise it is empty.
func BuiltinName(source string) string {
	name, _, _ := strings.Cut(source, "@")
	return lo.Ternary(slices.Contains(builtinNames(), name), name, "")
}

// named returns a component that has yet to be read.
func named(source string) (c *Component, err error) {
	c = &Component{Kind: Kind, Source: source, builtin: BuiltinName(source)}
	switch _, choice, chosen := strings.Cut(source, "@"); {
	case c.builtin == "":
	case chosen && choice == "":
		return nil, fmt.Errorf("%s: a version must follow the @", source)
	case upstream.Has(c.builtin):
		if c.upstream, err = upstream.Choose(c.builtin, choice); err != nil {
			return nil, fmt.Errorf("%s: %w", source, err)
		}
		// The command that repeats a trial must outlast a change of the pinned version.
		c.Source = c.builtin + "@" + c.upstream.String()
	case chosen:
		return nil, fmt.Errorf("%s: %s is part of wedge, and has no versions", source, c.builtin)
	}
	return c, nil
}

// Version is that of a built-in component which has versions, or the path of the user's own build. Otherwise it is empty.
func (c *Component) Version() string {
	if c.upstream == nil {
		return ""
	}
	return c.upstream.String()
}

var choosesMainImage = regexp.MustCompile(`(^|,)(controller\.)?image\.(tag|repository|digest|containerRegistry)=`)

// checkOwnBuild refuses what would leave the user's build unused, though the result named it.
func (c *Component) checkOwnBuild() error {
	if c.upstream != nil && c.upstream.IsOwn() && slices.ContainsFunc(c.Set, choosesMainImage.MatchString) {
		return fmt.Errorf("%s: give your own build or choose its image with --set, not both", c.Source)
	}
	return nil
}

// chart is the component's own, or the one that its version has.
func (c *Component) chart(ctx context.Context, cache *binaries.Cache) (_ *helm.Chart, err error) {
	chart := *c.Helm
	if c.upstream != nil {
		chart.Chart, err = c.upstream.ChartDir(ctx, cache)
	}
	return &chart, err
}

// pinned are shared, so that a run prepares each of them once.
var pinned = sync.OnceValue(Builtin)

// Complete adds the built-in components that a scenario requires and that were not given.
func Complete(with []*Component, required []string) []*Component {
	all := slices.Clone(with)
	for _, c := range Missing(with, required) {
		if builtin, found := lo.Find(pinned(), func(b *Component) bool { return b.Name == c }); found {
			all = append(all, builtin)
		}
	}
	return inOrder(all)
}

// Missing lists the required components that are not among the others.
func Missing(with []*Component, required []string) []string {
	return lo.Without(lo.Uniq(required), lo.Map(with, func(c *Component, _ int) string { return c.Name })...)
}

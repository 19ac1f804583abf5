package upstream

import (
	"context"
	"debug/elf"
	"fmt"
	"path"
	"path/filepath"
	"slices"

	"github.com/kubewedge/wedge/internal/base/fsutil"
	"github.com/kubewedge/wedge/internal/cache/binaries"
	"github.com/kubewedge/wedge/internal/cache/image"
	"github.com/kubewedge/wedge/internal/component/images"
	"github.com/kubewedge/wedge/internal/protocol"
)

// sidecars are by the last part of an image's repository. Charts have used both kinds of name.
var sidecars = map[string]images.Maker{
	"csi-provisioner":           stock(binaries.Provisioner),
	"external-provisioner":      stock(binaries.Provisioner),
	"csi-resizer":               stock(binaries.Resizer),
	"external-resizer":          stock(binaries.Resizer),
	"csi-snapshotter":           stock(binaries.Snapshotter),
	"csi-attacher":              standIn(protocol.SidecarAttacher),
	"external-attacher":         standIn(protocol.SidecarAttacher),
	"csi-node-driver-registrar": standIn(protocol.SidecarRegistrar),
	"node-driver-registrar":     standIn(protocol.SidecarRegistrar),
	"livenessprobe":             standIn(protocol.SidecarLiveness),
}

// Image returns what the nodes get for an image that the chart names.
// One that the user has asked for by name is never replaced, since another would answer a different question.
func (r *Release) Image(ctx context.Context, store images.Store, wanted string, askedFor bool) (images.Image, error) {
	maker := sidecars[path.Base(images.Repository(wanted))]
	if images.Matches(r.repository, wanted) {
		if maker = r.fromModule; r.own != "" {
			return store.Make(ctx, wanted, func(ctx context.Context, s images.Store) (images.Image, error) {
				archive, err := r.fromOwn(ctx, s, wanted)
				return images.Image{Archive: archive, Ran: "your build, " + r.own}, err
			})
		}
	}
	if maker != nil && !askedFor {
		return store.PullOrMake(ctx, wanted, maker)
	}
	archive, err := store.Get(ctx, wanted, images.Origin{})
	if err != nil {
		return images.Image{}, err
	}
	return images.Image{Archive: archive, Ran: images.Published}, nil
}

func (r *Release) fromModule(ctx context.Context, s images.Store) (images.Image, error) {
	// A missing tool is better found before the build than after it.
	files, err := r.toolFiles(ctx)
	if err != nil {
		return images.Image{}, err
	}
	made := images.Image{Command: []string{r.entrypoint}, Ran: "built from " + r.Module + "@" + r.version}
	if made.Program, err = s.Cache.Build(ctx, r.Project, r.version, s.Arch); err != nil {
		return images.Image{}, err
	}
	made.Archive, err = base(ctx, s, files)
	return made, err
}

// base is the image into which a program is mounted.
func base(ctx context.Context, s images.Store, tools image.Files) (image.Archive, error) {
	return image.Assemble(ctx, s.Cache, "base", s.Arch, tools, nil)
}

func (r *Release) fromOwn(ctx context.Context, s images.Store, wanted string) (none image.Archive, _ error) {
	program := r.own
	if !r.isCheckout && !isProgram(program) {
		return s.FromArchive(ctx, wanted, r.own)
	}
	files, err := r.toolFiles(ctx)
	if err != nil {
		return none, err
	}
	if r.isCheckout {
		work, remove, err := fsutil.TempDir()
		if err != nil {
			return none, err
		}
		defer remove()
		program = filepath.Join(work, r.Program)
		if err := s.Cache.BuildCheckout(ctx, r.Project, r.own, s.Arch, program); err != nil {
			return none, err
		}
	}
	if err := files.AddProgram(ctx, r.entrypoint, program); err != nil {
		return none, err
	}
	return image.Assemble(ctx, s.Cache, r.Program, s.Arch, files, []string{r.entrypoint})
}

func isProgram(file string) bool {
	program, err := elf.Open(file)
	return err == nil && program.Close() == nil
}

// toolFiles takes the tools from this host, whose kernel the nodes share.
func (r *Release) toolFiles(ctx context.Context) (image.Files, error) {
	files := image.Files{}
	for _, name := range slices.Concat(r.tools, r.optionalTools) {
		file, err := image.FindTool(name)
		if err == nil {
			err = files.AddProgram(ctx, "/sbin/"+name, file)
		}
		if err != nil && slices.Contains(r.tools, name) {
			return nil, fmt.Errorf("%s runs %s, which comes with util-linux or e2fsprogs: %w", r.Program, name, err)
		}
	}
	return files, nil
}

// stock is the release of a sidecar that wedge's own driver has, whichever the chart names.
func stock(name string) images.Maker {
	return func(ctx context.Context, s images.Store) (images.Image, error) {
		program, err := s.Cache.Sidecar(ctx, name, s.Arch)
		if err != nil {
			return images.Image{}, err
		}
		archive, err := base(ctx, s, nil)
		ran := name + " " + binaries.SidecarVersion(name)
		return images.Image{Archive: archive, Program: program, Command: []string{"/" + name}, Ran: ran}, err
	}
}

// standIn is wedge's own form of a sidecar that has no Go module to build from.
func standIn(name string) images.Maker {
	return func(ctx context.Context, s images.Store) (images.Image, error) {
		archive, err := base(ctx, s, nil)
		command := []string{"/" + protocol.DiskProgram, protocol.SidecarCommand, name}
		return images.Image{Archive: archive, Builtin: protocol.DiskProgram, Command: command, Ran: "wedge's " + name}, err
	}
}

package images

import (
	"context"
	"fmt"

	"github.com/kubewedge/wedge/internal/cache/image"
)

// An Image is what the nodes are given for an image that pods name.
type Image struct {
	image.Archive
	// Ran says where its program came from, if that could have been one of several places.
	Ran string `json:",omitempty"`
	// Program, if set, is a file in the cache that the archive lacks. The containers mount it at the
	// first word of Command, which they run. That spares each node from importing hundreds of megabytes.
	Program string   `json:",omitempty"`
	Command []string `json:",omitempty"`
	// Builtin names one of wedge's own programs, if Program is that one.
	Builtin string `json:",omitempty"`
}

// Published is the Ran of an image that came from its registry.
const Published = "the published image"

// A Maker makes an image on this host. For one of wedge's own programs, it sets Builtin in place of Program.
type Maker func(context.Context, Store) (Image, error)

// PullOrMake returns the published image or, where that cannot be pulled, what the maker gives.
func (s Store) PullOrMake(ctx context.Context, wanted string, maker Maker) (Image, error) {
	return s.Make(ctx, wanted, func(ctx context.Context, s Store) (Image, error) {
		if !s.Cache.MayDownload() {
			return maker(ctx, s)
		}
		archive, pulling := s.fromRegistry(ctx, wanted, wanted)
		if pulling == nil || ctx.Err() != nil {
			return Image{Archive: archive, Ran: Published}, pulling
		}
		s.Cache.Say("%s cannot be pulled, so it is made here: %v", wanted, pulling)
		made, err := maker(ctx, s)
		if err != nil {
			return made, fmt.Errorf("it cannot be pulled (%w), nor made: %w", pulling, err)
		}
		return made, nil
	})
}

// Make returns what the maker gives, and asks it only once in a run.
func (s Store) Make(ctx context.Context, wanted string, maker Maker) (Image, error) {
	made, err := s.remember([]any{wanted}, func() (Image, error) { return maker(ctx, s) })
	// Another wedge that shares the cache has other programs of its own.
	if err == nil && made.Builtin != "" {
		made.Program, err = s.Cache.Program(ctx, made.Builtin, s.Arch)
	}
	if err != nil {
		return made, fmt.Errorf("getting the image %s: %w", wanted, err)
	}
	return made, nil
}

package image

import (
	"archive/tar"
	"bytes"
	"fmt"
	"io"
	"maps"
	"os"
	"path"
	"slices"

	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/static"
	"github.com/google/go-containerregistry/pkg/v1/types"
)

// layer is not compressed: every node would only spend time on undoing that.
func (f Files) layer() (v1.Layer, error) {
	var content bytes.Buffer
	if err := f.writeTar(&content); err != nil {
		return nil, err
	}
	return static.NewLayer(content.Bytes(), types.DockerUncompressedLayer), nil
}

// writeTar leaves out all that differs between hosts: times, owners and umasks.
func (f Files) writeTar(w io.Writer) error {
	dirs := map[string]int64{}
	for inside := range f {
		if !path.IsAbs(inside) || path.Clean(inside) != inside || inside == "/" {
			return fmt.Errorf("%q is not a clean, absolute path for a file in an image", inside)
		}
		for dir := path.Dir(inside); dir != "/"; dir = path.Dir(dir) {
			dirs[dir] = 0o755
		}
	}
	dirs["/tmp"] = 0o1777
	archive := tar.NewWriter(w)
	for _, dir := range slices.Sorted(maps.Keys(dirs)) {
		if _, isFile := f[dir]; isFile {
			return fmt.Errorf("%s cannot be both a file and a folder", dir)
		}
		if err := archive.WriteHeader(&tar.Header{Typeflag: tar.TypeDir, Name: dir[1:] + "/", Mode: dirs[dir]}); err != nil {
			return err
		}
	}
	for _, inside := range slices.Sorted(maps.Keys(f)) {
		if err := addFile(archive, inside[1:], f[inside]); err != nil {
			return err
		}
	}
	return archive.Close()
}

func addFile(archive *tar.Writer, name, file string) error {
	info, err := os.Stat(file)
	if err != nil {
		return err
	}
	if !info.Mode().IsRegular() {
		return fmt.Errorf("%s is not a regular file", file)
	}
	header := tar.Header{Typeflag: tar.TypeReg, Name: name, Size: info.Size(), Mode: 0o644}
	if info.Mode()&0o111 != 0 {
		header.Mode = 0o755
	}
	if err := archive.WriteHeader(&header); err != nil {
		return err
	}
	return copyFile(archive, file)
}

package attacher

import (
	"context"
	"encoding/json"
	"errors"

	jsonpatch "github.com/evanphx/json-patch/v5"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
)

type object[T any] interface {
	metav1.Object
	DeepCopy() T
}

type patcher[T any] interface {
	Patch(context.Context, string, types.PatchType, []byte, metav1.PatchOptions, ...string) (T, error)
}

// patch writes an edit, which fails with a conflict if the object has changed since it was read.
// The roles that drivers give their attachers allow no update.
func patch[T object[T]](ctx context.Context, a *attacher, api patcher[T], read T, edit func(T), part ...string) error {
	before, after := read.DeepCopy(), read.DeepCopy()
	edit(after)
	before.SetResourceVersion("") // so that the patch has it
	from, badFrom := json.Marshal(before)
	to, badTo := json.Marshal(after)
	change, err := jsonpatch.CreateMergePatch(from, to)
	if err := errors.Join(badFrom, badTo, err, a.writes.Wait(ctx)); err != nil {
		return err
	}
	_, err = api.Patch(ctx, read.GetName(), types.MergePatchType, change, metav1.PatchOptions{}, part...)
	return err
}

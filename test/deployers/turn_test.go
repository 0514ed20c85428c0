//go:build deployers && linux

package deployers

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"

	jsonpatch "github.com/evanphx/json-patch/v5"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/yaml"

	"github.com/capz-armguard/armguard/test/internal/cluster"
)

// verdict is how a deployer's turn ended. The reason is empty unless it failed.
type verdict struct{ reason, message string }

func (v verdict) cause() string {
	switch {
	case v.reason == "":
		return ""
	case strings.Contains(v.message, "the location cannot change"):
		return invalid
	case strings.Contains(v.message, "wipe out all resources"):
		return wouldEmpty
	default:
		return v.reason
	}
}

// patch sends merge patches, which are written in YAML, in one request.
func (r *run) patch(ctx context.Context, obj *unstructured.Unstructured, patches ...string) error {
	data := []byte("{}")
	for _, patch := range patches {
		data = must(jsonpatch.MergeMergePatches(data, must(yaml.YAMLToJSON([]byte(patch)))))
	}
	if string(data) == "{}" {
		return nil
	}
	return client.IgnoreNotFound(r.Admin.Patch(ctx, obj, client.RawPatch(types.MergePatchType, data), client.FieldOwner("test")))
}

// pausing returns the patch that pauses or resumes an object. Sources and ApplicationSets always run.
func pausing(obj *unstructured.Unstructured, isPaused bool) string {
	switch kind := obj.GetKind(); {
	case kind == "Application":
		return annotated(cluster.PausedAnnotation, strconv.FormatBool(isPaused))
	case kind != "Kustomization" && kind != "HelmRelease":
		return "{}"
	case isPaused:
		return fmt.Sprintf(`metadata: {labels: {%s: null}}`, cluster.RunningLabel)
	default:
		return fmt.Sprintf(`metadata: {labels: {%s: "true"}}`, cluster.RunningLabel)
	}
}

// await reads the object into itself until it is done or gone. While it waits for deletions, those may go ahead.
func (r *run) await(ctx context.Context, obj *unstructured.Unstructured, isDone func(context.Context) bool) error {
	uid := obj.GetUID()
	return poll(ctx, func(ctx context.Context) (bool, error) {
		err := r.Admin.Get(ctx, client.ObjectKeyFromObject(obj), obj)
		switch {
		case apierrors.IsNotFound(err) || obj.GetUID() != uid:
			return true, nil
		case err != nil:
			return false, err
		case isDeleting(obj) || strings.Contains(textAt(obj, "status", "operationState", "message"), "waiting for deletion"):
			return false, r.resumeDeletions(ctx)
		default:
			return isDone(ctx), nil
		}
	})
}

func (r *run) resumeDeletions(ctx context.Context) error {
	s, err := r.observe(ctx)
	for _, deployer := range s.deployers().where(isDeleting) {
		err = errors.Join(err, r.patch(ctx, deployer, pausing(deployer, false)))
	}
	return err
}

func (r *run) finalize(ctx context.Context, obj *unstructured.Unstructured) error {
	return r.await(ctx, obj, func(context.Context) bool { return false })
}

// turn makes a request of a deployer, and lets it run until it is done.
func (r *run) turn(ctx context.Context, obj *unstructured.Unstructured, request string, isDone func(context.Context) bool) error {
	if err := r.patch(ctx, obj, request, pausing(obj, false)); err != nil {
		return err
	}
	if err := r.await(ctx, obj, isDone); err != nil {
		return err
	}
	return r.patch(ctx, obj, pausing(obj, true))
}

func (r *run) lastLogs() string {
	lines := r.LogLines(r.id)
	return strings.Join(lines[max(0, len(lines)-15):], "")
}

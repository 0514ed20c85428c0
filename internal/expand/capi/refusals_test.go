package capi

import (
	"strings"
	"testing"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/capz-armguard/armguard/internal/graph/object"
)

// FuzzDetail checks that a refusal's value, which may be secret, is taken out of its message, and nothing else is.
func FuzzDetail(f *testing.F) {
	f.Add(`a": "b`, int64(7), "must be: other")
	f.Fuzz(func(t *testing.T, text string, number int64, detail string) {
		path := field.NewPath("spec")
		errs := field.ErrorList{
			field.Invalid(path, text, detail),
			field.Invalid(path, number, detail),
			field.Invalid(path, map[string]string{text: text}, detail),
			field.Required(path, detail),
			field.Forbidden(path, detail),
		}
		for _, cause := range apierrors.NewInvalid(object.ClusterKind, "name", errs).Status().Details.Causes {
			if got := detailOf(cause); got != detail {
				t.Errorf("the detail of %q is %q, not %q", cause.Message, detail, got)
			}
		}
	})
}

// FuzzWrittenPath checks that whatever field a webhook names, the path leads into the object.
func FuzzWrittenPath(f *testing.F) {
	for _, name := range []string{"spec.workers[web].classRef", "spec.workers[0].missing", "spec.labels[a.b/c]", "spec.workers[-1]"} {
		f.Add(name)
	}
	content := map[string]any{"spec": map[string]any{
		"workers": []any{map[string]any{"name": "web", "class": "small"}},
		"labels":  map[string]any{"a.b/c": "d"},
	}}
	f.Fuzz(func(t *testing.T, name string) {
		path := writtenPath(content, name)
		if path == nil || path.ValueIn(content) != nil {
			return
		}
		if path.Parent().ValueIn(content) == nil || !strings.Contains(name, path.Last().Name) {
			t.Errorf("%s is neither in the object nor a missing field of it", path)
		}
	})
}

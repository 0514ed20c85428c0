package capi

import (
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/capz-armguard/armguard/internal/graph/object"
)

// InNewest returns the content of an object from a file in v1beta2, so that a move to that version is no change. What
// cannot be converted, such as another provider's kind, is returned as it is written.
func InNewest(obj object.Object) map[string]any {
	if converted, err := convert(obj); err == nil {
		if content, err := runtime.DefaultUnstructuredConverter.ToUnstructured(converted); err == nil {
			return content
		}
	}
	return Content(obj)
}

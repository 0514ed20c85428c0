package resolve

import (
	"context"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/capz-armguard/armguard/internal/object"
)

// Remembering gives each question the answer that it got first. An update's old and new object are then judged
// against the same surroundings, so a change elsewhere cannot make an old fault look new. It is for one goroutine.
func Remembering(source Source) Source {
	return &remembering{source: source, objects: map[object.Key]answer[object.Object]{}, links: map[link]answer[[]object.Object]{}}
}

type remembering struct {
	source  Source
	objects map[object.Key]answer[object.Object]
	links   map[link]answer[[]object.Object]
}

type answer[T any] struct {
	value T
	err   error
}

func (r *remembering) Get(ctx context.Context, key object.Key) (object.Object, error) {
	a, asked := r.objects[key]
	if !asked {
		a.value, a.err = r.source.Get(ctx, key)
		r.objects[key] = a
	}
	return a.value, a.err
}

func (r *remembering) Linked(ctx context.Context, kind schema.GroupKind, target object.Key) ([]object.Object, error) {
	question := link{kind: kind, target: target}
	a, asked := r.links[question]
	if !asked {
		a.value, a.err = r.source.Linked(ctx, kind, target)
		r.links[question] = a
	}
	return a.value, a.err
}

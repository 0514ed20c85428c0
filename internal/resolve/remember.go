package resolve

import (
	"context"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/capz-armguard/armguard/internal/object"
)

// Remembering gives each question the answer that it got first. An update's old and new object are then judged
// against the same surroundings, so a change elsewhere cannot make an old fault look new. It is for one goroutine.
func Remembering(source Source) Source {
	return &remembering{
		source: source, objects: map[object.Key]answer[object.Object]{},
		links: map[link]answer[[]object.Object]{}, policies: map[string]answer[[]object.Object]{},
	}
}

type remembering struct {
	source   Source
	objects  map[object.Key]answer[object.Object]
	links    map[link]answer[[]object.Object]
	policies map[string]answer[[]object.Object]
}

type answer[T any] struct {
	value T
	err   error
}

func recall[Q comparable, T any](answers map[Q]answer[T], question Q, ask func() (T, error)) (T, error) {
	a, asked := answers[question]
	if !asked {
		a.value, a.err = ask()
		answers[question] = a
	}
	return a.value, a.err
}

func (r *remembering) Get(ctx context.Context, key object.Key) (object.Object, error) {
	return recall(r.objects, key, func() (object.Object, error) { return r.source.Get(ctx, key) })
}

func (r *remembering) Linked(ctx context.Context, kind schema.GroupKind, target object.Key) ([]object.Object, error) {
	return recall(r.links, link{kind: kind, target: target}, func() ([]object.Object, error) { return r.source.Linked(ctx, kind, target) })
}

func (r *remembering) Policies(ctx context.Context, namespace string) ([]object.Object, error) {
	return recall(r.policies, namespace, func() ([]object.Object, error) { return r.source.Policies(ctx, namespace) })
}

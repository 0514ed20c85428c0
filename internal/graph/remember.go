package graph

import (
	"context"
	"sync"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/capz-armguard/armguard/internal/graph/object"
	"github.com/capz-armguard/armguard/internal/target/crdschema"
)

// Remembering gives each question the answer that it got first. An update's old and new object are then validated
// against the same surroundings, so a change elsewhere cannot make an old error look new. It is for one goroutine.
func Remembering(source Source) Source {
	return &remembering{
		source: source, objects: map[object.Key]answer[object.Object]{},
		links: map[link]answer[[]object.Object]{}, policies: map[string]answer[[]object.Object]{},
		definitions: map[schema.GroupKind]answer[*crdschema.Definition]{},
	}
}

type remembering struct {
	source   Source
	objects  map[object.Key]answer[object.Object]
	links    map[link]answer[[]object.Object]
	policies map[string]answer[[]object.Object]

	definitions map[schema.GroupKind]answer[*crdschema.Definition]
}

type link struct {
	kind   schema.GroupKind
	target object.Key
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

func (r *remembering) Definition(ctx context.Context, kind schema.GroupKind) (*crdschema.Definition, error) {
	return recall(r.definitions, kind, func() (*crdschema.Definition, error) { return r.source.Definition(ctx, kind) })
}

func (r *remembering) Guards(kind schema.GroupKind) bool { return r.source.Guards(kind) }

// Memo keeps what many objects or rules would each work out. It is safe for concurrent use.
type Memo struct {
	answers sync.Map
}

// Remember works an answer out once for each question, or each time if memo is nil.
func Remember[Q comparable, T any](memo *Memo, question Q, work func() T) T {
	if memo == nil {
		return work()
	}
	answer, known := memo.answers.Load(question)
	if !known {
		answer, _ = memo.answers.LoadOrStore(question, work())
	}
	return answer.(T)
}

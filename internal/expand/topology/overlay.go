package topology

import (
	"context"
	"slices"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/capz-armguard/armguard/internal/graph"
	"github.com/capz-armguard/armguard/internal/graph/object"
)

// Over returns a management cluster as it will be once the topology is applied.
func (r *Rendering) Over(stored graph.Source) graph.Source {
	objects := []object.Object{r.Cluster}
	for _, part := range r.Parts {
		objects = append(objects, part.Object)
	}
	return overlay{Source: stored, made: graph.NewIndex(objects), cluster: object.KeyOf(r.Cluster)}
}

type overlay struct {
	graph.Source
	made    *graph.Index
	cluster object.Key
}

func (o overlay) Get(ctx context.Context, key object.Key) (object.Object, error) {
	if made, _ := o.made.Get(ctx, key); made != nil {
		return made, nil
	}
	return o.Source.Get(ctx, key)
}

func (o overlay) Linked(ctx context.Context, kind schema.GroupKind, target object.Key) ([]object.Object, error) {
	made, _ := o.made.Linked(ctx, kind, target) // An index cannot fail.
	stored, err := o.Source.Linked(ctx, kind, target)
	kept := slices.DeleteFunc(slices.Clone(stored), func(obj object.Object) bool {
		return object.KeyOf(obj) == o.cluster || object.IsOwnedByTopology(obj) && object.LabelledCluster(obj) == o.cluster
	})
	return slices.SortedStableFunc(slices.Values(append(kept, made...)), object.Compare), err
}

package run

import (
	"context"

	"github.com/capz-armguard/armguard/internal/expand/topology"
	"github.com/capz-armguard/armguard/internal/graph"
	"github.com/capz-armguard/armguard/internal/graph/object"
	"github.com/capz-armguard/armguard/internal/source/load"
	"github.com/capz-armguard/armguard/internal/source/render"
)

// side is one revision of a change.
type side struct {
	// Set lacks what is only a part of something that no longer uses it, or does not yet.
	*load.Set
	revision *render.Revision
	// unused names the file or folder of each object that it lacks.
	unused map[object.Key]string
}

type sides struct{ old, current *side }

func newSides(old, current *load.Set) sides {
	before, after := render.NewRevisions(old.Renderings, current.Renderings)
	return sides{old: newSide(old, before), current: newSide(current, after)}
}

func newSide(set *load.Set, revision *render.Revision) *side {
	s := &side{revision: revision, unused: map[object.Key]string{}}
	s.Set = set.Without(func(entry *load.Entry) bool {
		reach, name := s.reachOf(entry)
		if reach == render.Unused {
			s.unused[object.KeyOf(entry.Object)] = name
		}
		return reach == render.Unused
	})
	return s
}

func (s *side) reachOf(entry *load.Entry) (render.Reach, string) {
	return s.revision.ReachOf(entry.Root, entry.Path)
}

func (s *side) input() render.Input {
	input := render.Input{Revision: s.revision, Unreadable: s.Unreadable, Namespaces: map[string][]*render.Root{}}
	for _, entry := range s.Entries {
		key := object.KeyOf(entry.Object)
		if reach, _ := s.reachOf(entry); key.Kind == object.NamespaceKind && reach == render.Reached {
			input.Namespaces[key.Name] = append(input.Namespaces[key.Name], entry.Root)
		}
	}
	return input
}

// renderAnew takes what Cluster API has made of topologies out of both revisions, so that they are rendered alike. It
// returns the names of those objects.
func (s sides) renderAnew(ctx context.Context, d *Driver) map[object.Key]graph.Names {
	objects := make([]object.Object, len(s.old.Entries))
	for i, entry := range s.old.Entries {
		objects[i] = entry.Object
	}
	stored := d.Graph(ctx, graph.NewIndex(objects))
	names := map[object.Key]graph.Names{}
	for _, obj := range objects {
		if cluster, isCluster := obj.(*object.Cluster); isCluster && cluster.Class.Name != "" {
			names[object.KeyOf(cluster)] = topology.StoredNames(stored, cluster)
		}
	}
	isMade := func(entry *load.Entry) bool {
		_, isASO := entry.Object.(*object.ASO)
		return object.IsOwnedByTopology(entry.Object) && !isASO && object.KindOf(entry.Object) != object.ClusterKind
	}
	s.old.Set = s.old.Without(isMade)
	s.current.Set = s.current.Without(isMade)
	return names
}

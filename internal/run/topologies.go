package run

import (
	"context"
	"slices"

	"github.com/capz-armguard/armguard/internal/check/rule"
	"github.com/capz-armguard/armguard/internal/expand/topology"
	"github.com/capz-armguard/armguard/internal/graph"
	"github.com/capz-armguard/armguard/internal/graph/object"
	"github.com/capz-armguard/armguard/internal/source/load"
)

// renderTopologies adds to the input what each Cluster's topology becomes, and returns an entry for each of its files.
func (r relation) renderTopologies(ctx context.Context, input *rule.Input) ([]*load.Entry, error) {
	clusters := slices.DeleteFunc(slices.Clone(input.Files), func(file *rule.File) bool { return !needsRendering(ctx, file) })
	if len(clusters) == 0 {
		return r.scope.Entries, nil
	}
	entryOf := make(map[object.Object]*load.Entry, len(r.scope.Entries))
	for _, entry := range r.scope.Entries {
		entryOf[entry.Object] = entry
	}
	renderer := topology.Renderer{Source: input.Index, IsStored: r.options.Stored, Memo: &graph.Memo{}}
	renderer.Written = func(obj object.Object) topology.Written {
		entry := entryOf[obj]
		return topology.Written{Template: entry.Template, Violations: entry.Violations, Variables: entry.Written.Variables}
	}
	err := r.options.Progress.Each(ctx, "Rendering topologies", len(clusters), func(i int) (err error) {
		request := topology.Request{Cluster: clusters[i].Object.(*object.Cluster)}
		request.Names = r.options.names[object.KeyOf(request.Cluster)]
		if earlier := r.earlier.objects[object.KeyOf(request.Cluster)]; earlier.Subject != nil {
			request.Old, _ = earlier.Object.(*object.Cluster)
			request.Names = earlier.Topology.Names()
		}
		clusters[i].Topology, err = renderer.Render(ctx, request)
		return err
	})
	if err != nil {
		return nil, err
	}

	entries := slices.Clone(r.scope.Entries)
	for _, cluster := range clusters {
		if cluster.Topology != nil {
			cluster.Object = cluster.Topology.Cluster
			entries = append(entries, addParts(input, cluster)...)
		}
	}
	input.Index = r.indexOf(input.Files)
	return entries, nil
}

// needsRendering is false for a Cluster that comes with what Cluster API has made of it.
func needsRendering(ctx context.Context, file *rule.File) bool {
	cluster, isCluster := file.Object.(*object.Cluster)
	if !isCluster || cluster.Class.Name == "" {
		return false
	}
	made, _ := file.Input.Index.Get(ctx, cluster.Infrastructure) // An index cannot fail.
	return made == nil
}

func addParts(input *rule.Input, cluster *rule.File) []*load.Entry {
	var entries []*load.Entry
	for _, part := range cluster.Topology.Parts {
		entry := &load.Entry{Decoded: part.Decoded, Written: rule.Written{
			FileName:         cluster.FileName,
			Group:            cluster.Group,
			NamespaceAssumed: cluster.NamespaceAssumed,
			Surroundings:     object.Azure,
			Violations:       part.Violations,
			Spellings:        part.Spellings,
			Variables:        part.Variables,
		}}
		entries = append(entries, entry)
		input.Files = append(input.Files, &rule.File{
			Written:  &entry.Written,
			Object:   part.Object,
			Position: len(input.Files),
			Input:    input,
			Made:     part,
		})
		note(input, entry)
		if part.Template != nil && !part.IsSketch {
			input.RenderedTemplates.Insert(object.KeyOf(part.Template))
		}
	}
	return entries
}

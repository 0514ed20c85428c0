package webhooks

import (
	"reflect"
	"slices"

	"github.com/capz-armguard/armguard/api/v1alpha1"
	"github.com/capz-armguard/armguard/internal/expand/capi"
	"github.com/capz-armguard/armguard/internal/graph"
	"github.com/capz-armguard/armguard/internal/graph/object"
)

// needsRendering is false for the controllers' own writes, and for a Cluster that is being deleted.
func needsRendering(w write) bool {
	cluster, isCluster := w.object.(*object.Cluster)
	old, isUpdate := w.old.(*object.Cluster)
	switch {
	case !isCluster || cluster.Class.Name == "" || cluster.DeletionTimestamp != nil:
		return false
	case !isUpdate:
		return true
	}
	return !reflect.DeepEqual(inputsOf(old), inputsOf(cluster))
}

// inputsOf returns the parts of a Cluster that people change and that decide its verdict.
func inputsOf(cluster *object.Cluster) map[string]any {
	spec, _ := capi.Content(cluster)["spec"].(map[string]any)
	return map[string]any{
		"topology": spec["topology"],
		"network":  spec["clusterNetwork"],
		"waivers":  cluster.Annotations[v1alpha1.WaiveAnnotation],
	}
}

// lacksTemplate reports whether one may be missing only from the cache. It takes a nil Topology.
func lacksTemplate(t *graph.Topology) bool {
	return t != nil && slices.ContainsFunc(t.Gaps, func(gap graph.Gap) bool { return gap.MayClose })
}

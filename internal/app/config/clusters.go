package config

import (
	"maps"
	"reflect"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/capz-armguard/armguard/internal/base/suggest"
	"github.com/capz-armguard/armguard/internal/source/appset"
)

var clusterKeys = []string{"annotations", "labels", "name", "project", "server"}

// clusters tells an empty list, which says that there are none, from no list.
func (r *reader) clusters(node *yaml.Node) []appset.Cluster {
	if isNull(node) {
		return nil
	}
	clusters := []appset.Cluster{}
	names := map[string]bool{}
	r.eachItem(node, func(item *yaml.Node) {
		known := len(r.errs)
		cluster := r.cluster(item)
		switch {
		case len(r.errs) > known:
		case cluster.Name == "" || cluster.Server == "":
			r.fail(item, "a cluster needs a name and a server")
		case names[cluster.Name]:
			r.fail(item, "the cluster %.100q is listed twice", cluster.Name)
		}
		names[cluster.Name] = true
		clusters = append(clusters, cluster)
	})
	return clusters
}

func (r *reader) cluster(node *yaml.Node) (cluster appset.Cluster) {
	texts := func(node *yaml.Node) map[string]string {
		texts := map[string]string{}
		r.eachEntry(node, func(key, value *yaml.Node) { texts[key.Value] = r.text(value) })
		return texts
	}
	r.eachEntry(node, func(key, value *yaml.Node) {
		switch key.Value {
		case "name":
			cluster.Name = r.text(value)
		case "server":
			cluster.Server = r.text(value)
		case "project":
			cluster.Project = r.text(value)
		case "labels":
			cluster.Labels = texts(value)
		case "annotations":
			cluster.Annotations = texts(value)
		default:
			r.fail(key, "a cluster has no %.100q; %s", key.Value, suggest.DidYouMean(key.Value, clusterKeys, "use "+strings.Join(clusterKeys, ", ")))
		}
	})
	return cluster
}

// clustersChangedSince names each that differs, since any may decide what an ApplicationSet generates.
func (c *Config) clustersChangedSince(old *Config) []string {
	if len(c.Clusters)+len(old.Clusters) == 0 && (c.Clusters == nil) != (old.Clusters == nil) {
		return []string{"an empty list"}
	}
	changed := map[string]appset.Cluster{}
	for _, cluster := range slices.Concat(old.Clusters, c.Clusters) {
		if was, isKnown := changed[cluster.Name]; isKnown && reflect.DeepEqual(was, cluster) {
			delete(changed, cluster.Name)
		} else {
			changed[cluster.Name] = cluster
		}
	}
	return slices.Sorted(maps.Keys(changed))
}

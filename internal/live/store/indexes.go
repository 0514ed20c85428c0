package store

import (
	"k8s.io/client-go/tools/cache"

	"github.com/capz-armguard/armguard/internal/graph/object"
)

const linkIndex, clusterIndex, protectedIndex = "links", "cluster", "protected"

var indexers = cache.Indexers{
	linkIndex:            linkKeys,
	clusterIndex:         clusterKeys,
	protectedIndex:       protectedKeys,
	cache.NamespaceIndex: cache.MetaNamespaceIndexFunc,
}

func linkKey(target object.Key) string {
	return target.Kind.Group + "/" + target.Kind.Kind + "/" + target.Namespace + "/" + target.Name
}

func linkKeys(item any) ([]string, error) {
	obj, _ := item.(object.Object)
	var keys []string
	for _, target := range object.Links(obj) {
		// No bootstrap configuration is watched or admitted, so nothing asks who uses one.
		if target.Name != "" && target.Kind.Group != object.BootstrapGroup {
			keys = append(keys, linkKey(target))
		}
	}
	return keys, nil
}

func clusterKeys(item any) ([]string, error) {
	if obj, ok := item.(object.Object); ok && object.LabelledCluster(obj).Name != "" {
		return []string{linkKey(object.LabelledCluster(obj))}, nil
	}
	return nil, nil
}

// protectedKeys lists the protected objects by their namespace, and all of them under "".
func protectedKeys(item any) ([]string, error) {
	if obj, ok := item.(object.Object); ok && object.HoldsProtected(obj) {
		return []string{obj.GetNamespace(), ""}, nil
	}
	return nil, nil
}

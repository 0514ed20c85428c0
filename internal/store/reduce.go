package store

import (
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	ctrl "sigs.k8s.io/controller-runtime"

	"github.com/capz-armguard/armguard/internal/defaults"
	"github.com/capz-armguard/armguard/internal/object"
)

func linkKey(target object.Key) string {
	return target.Kind.Group + "/" + target.Kind.Kind + "/" + target.Namespace + "/" + target.Name
}

func linkKeys(item any) ([]string, error) {
	obj, _ := item.(object.Object)
	var keys []string
	for _, target := range object.Links(obj) {
		if target.Name != "" {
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

// reduce never fails, since one object that cannot be decoded would stop its whole cache.
func reduce(item any) (any, error) {
	source, ok := item.(*unstructured.Unstructured)
	if !ok {
		return item, nil
	}
	obj, err := decode(source)
	if err != nil {
		ctrl.Log.Error(err, "Treating an object as not known", "namespace", source.GetNamespace(), "name", source.GetName())
		return object.DecodeMeta(source.Object), nil
	}
	return obj, nil
}

func decode(source *unstructured.Unstructured) (object.Object, error) {
	object.DropBookkeeping(source.Object)
	obj, err := object.Decode(source.Object)
	if err == nil {
		defaults.CAPZ(obj)
	}
	return obj, err
}

// Package object holds the in-memory form of everything that armguard reads. CAPZ's kinds keep CAPZ's own
// types. The others are reduced to the few fields that rules need, the same for every API version.
package object

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

// Object is a decoded Kubernetes object. Once it is indexed, it is shared and must not be changed.
type Object interface {
	metav1.Object
	GetObjectKind() schema.ObjectKind
}

// Meta is what every reduced object has.
type Meta struct {
	metav1.TypeMeta
	metav1.ObjectMeta
}

// Key names one object, whatever its API version.
type Key struct {
	Kind      schema.GroupKind
	Namespace string
	Name      string
}

// String gives a key as "Kind namespace/name".
func (k Key) String() string {
	if k.Namespace == "" {
		return k.Kind.Kind + " " + k.Name
	}
	return k.Kind.Kind + " " + k.Namespace + "/" + k.Name
}

// KindOf returns an object's group and kind.
func KindOf(obj Object) schema.GroupKind {
	return obj.GetObjectKind().GroupVersionKind().GroupKind()
}

// KeyOf returns an object's key.
func KeyOf(obj Object) Key {
	return Key{Kind: KindOf(obj), Namespace: obj.GetNamespace(), Name: obj.GetName()}
}

// Links returns the keys under which obj is indexed, so that it can be found from what it points at.
func Links(obj Object) []Key {
	switch obj := obj.(type) {
	case *Cluster:
		return []Key{obj.Infrastructure, obj.ControlPlane}
	case *MachineGroup:
		return []Key{obj.Infrastructure, {Kind: ClusterKind, Namespace: obj.Namespace, Name: obj.ClusterName}, PoolEnding(obj.ClusterName, obj.Infrastructure)}
	case *Bundle:
		var keys []Key
		for _, resource := range obj.Resources {
			keys = append(keys, KeyOf(resource))
		}
		return keys
	case *Policy:
		return []Key{obj.link()}
	case *ClusterClass:
		return obj.MachineTemplates
	}
	return nil
}

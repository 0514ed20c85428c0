package store

import (
	"context"
	"errors"
	"slices"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/rest"

	"github.com/capz-armguard/armguard/internal/object"
)

// +kubebuilder:rbac:groups="",resources=secrets,verbs=get

// Live is the resolve.Source that asks the API server. It gets objects by name, and lists only policies.
type Live struct {
	store *Store
}

// Live returns the source that confirms what the caches say.
func (s *Store) Live() Live { return Live{store: s} }

// Get implements resolve.Source.
func (l Live) Get(ctx context.Context, key object.Key) (object.Object, error) {
	resource, served := l.store.resource(key.Kind)
	if !served {
		return nil, nil
	}
	source, err := l.fetch(ctx, resource, key.Namespace, key.Name)
	if source == nil {
		return nil, err
	}
	return decode(source)
}

// Linked implements resolve.Source. The API server has no such index, so this fetches what the cache names, and
// the object of the target's own name, which is the usual one and may be too new for the cache.
func (l Live) Linked(ctx context.Context, kind schema.GroupKind, target object.Key) ([]object.Object, error) {
	cached, err := l.store.Linked(ctx, kind, target)
	if err != nil {
		return nil, err
	}
	names := []string{target.Name}
	for _, obj := range cached {
		if obj.GetName() != target.Name {
			names = append(names, obj.GetName())
		}
	}
	var confirmed []object.Object
	for _, name := range names {
		obj, err := l.Get(ctx, object.Key{Kind: kind, Namespace: target.Namespace, Name: name})
		if err != nil {
			return nil, err
		}
		if slices.Contains(object.Links(obj), target) {
			confirmed = append(confirmed, obj)
		}
	}
	return confirmed, nil
}

// Policies implements resolve.Source with all that there are.
func (l Live) Policies(ctx context.Context, _ string) ([]object.Object, error) {
	list, err := l.store.client.Resource(policies).List(ctx, metav1.ListOptions{})
	if apierrors.IsNotFound(err) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	all := make([]object.Object, len(list.Items))
	for i := range list.Items {
		if all[i], err = decode(&list.Items[i]); err != nil {
			return nil, err
		}
	}
	return all, nil
}

// Secret returns a Secret's data for one sign-in, or nil if there is no such Secret.
func (l Live) Secret(ctx context.Context, namespace, name string) (map[string][]byte, error) {
	source, err := l.fetch(ctx, Secrets, namespace, name)
	if source == nil {
		return nil, err
	}
	var secret corev1.Secret
	if runtime.DefaultUnstructuredConverter.FromUnstructured(source.Object, &secret) != nil {
		return nil, errors.New("the Secret cannot be decoded") // The cause could quote it.
	}
	return secret.Data, nil
}

// fetch returns nil for an object that does not exist.
func (l Live) fetch(ctx context.Context, resource schema.GroupVersionResource, namespace, name string) (*unstructured.Unstructured, error) {
	if name == "" || len(rest.IsValidPathSegmentName(name)) > 0 || len(rest.IsValidPathSegmentName(namespace)) > 0 {
		return nil, nil
	}
	source, err := l.store.client.Resource(resource).Namespace(namespace).Get(ctx, name, metav1.GetOptions{})
	if apierrors.IsNotFound(err) {
		return nil, nil
	}
	return source, err
}

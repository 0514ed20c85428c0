package store

import (
	"context"
	"errors"
	"sync/atomic"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	utilruntime "k8s.io/apimachinery/pkg/util/runtime"
	apiwatch "k8s.io/apimachinery/pkg/watch"
	"k8s.io/client-go/tools/cache"
)

// watch is the cache of one kind.
type watch struct {
	resource schema.GroupVersionResource
	informer cache.SharedIndexInformer
	// open is the stream of changes, or nil between two.
	open atomic.Pointer[stream]
}

// isCurrent is false while changes cannot arrive. After an API server's restart, that can last a minute.
func (w *watch) isCurrent() bool { return w != nil && w.open.Load() != nil && w.informer.HasSynced() }

type stream struct {
	apiwatch.Interface
	of *watch
}

// Stop is called by the informer however the stream ends.
func (s *stream) Stop() {
	s.of.open.CompareAndSwap(s, nil)
	s.Interface.Stop()
}

func (s *Store) startWatch(ctx context.Context, resource schema.GroupVersionResource, namespaced bool) *watch {
	namespace := ""
	if namespaced {
		namespace = s.namespace
	}
	w, client := &watch{resource: resource}, s.client.Resource(resource).Namespace(namespace)
	source := &cache.ListWatch{
		ListWithContextFunc: func(ctx context.Context, _ metav1.ListOptions) (runtime.Object, error) {
			return listReduced(ctx, client)
		},
		WatchFuncWithContext: func(ctx context.Context, options metav1.ListOptions) (apiwatch.Interface, error) {
			changes, err := client.Watch(ctx, options)
			if err != nil {
				return nil, err
			}
			opened := &stream{Interface: changes, of: w}
			w.open.Store(opened)
			return opened, nil
		},
	}
	w.informer = cache.NewSharedIndexInformerWithOptions(source, &unstructured.Unstructured{}, cache.SharedIndexInformerOptions{
		Indexers:          cache.Indexers{linkIndex: linkKeys, clusterIndex: clusterKeys, cache.NamespaceIndex: cache.MetaNamespaceIndexFunc},
		ObjectDescription: resource.String(),
	})
	_, err := w.informer.AddEventHandler(cache.ResourceEventHandlerFuncs{
		AddFunc: s.notify, DeleteFunc: s.notify, UpdateFunc: func(old, current any) { s.notify(old); s.notify(current) },
	})
	utilruntime.Must(errors.Join(err, w.informer.SetTransform(transform))) // Neither fails on a new informer.
	go w.informer.RunWithContext(ctx)
	return w
}

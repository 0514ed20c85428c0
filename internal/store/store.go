// Package store is the resolve.Source of a management cluster. Its informers keep objects in their reduced form
// and index them by what they point at.
package store

import (
	"context"
	"fmt"
	"net/http"
	"sync"
	"sync/atomic"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	utilruntime "k8s.io/apimachinery/pkg/util/runtime"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/dynamic/dynamicinformer"
	"k8s.io/client-go/tools/cache"
	ctrl "sigs.k8s.io/controller-runtime"

	"github.com/capz-armguard/armguard/internal/defaults"
	"github.com/capz-armguard/armguard/internal/object"
)

// +kubebuilder:rbac:groups=cluster.x-k8s.io,resources=clusters;clusterclasses;machinedeployments;machinepools,verbs=get;list;watch
// +kubebuilder:rbac:groups=controlplane.cluster.x-k8s.io,resources=kubeadmcontrolplanes,verbs=get;list;watch
// +kubebuilder:rbac:groups=infrastructure.cluster.x-k8s.io,resources=azureasomanagedclusters;azureasomanagedcontrolplanes;azureasomanagedmachinepools;azureclusteridentities;azureclusters;azuremanagedcontrolplanes,verbs=get;list;watch

// cachedKinds are watched. Every other kind, Secrets above all, is only ever fetched by name.
var cachedKinds = []schema.GroupKind{
	object.ClusterKind, object.ClusterClassKind, object.MachineDeploymentKind, object.MachinePoolKind,
	object.KubeadmControlPlaneKind, object.AzureClusterKind, object.AKSControlPlaneKind, object.IdentityKind,
	object.ASOClusterKind, object.ASOControlPlaneKind, object.ASOPoolKind,
}

const (
	linkIndex = "links"
	// crdPollInterval is how often a kind whose CRD is not installed is looked for again.
	crdPollInterval = 10 * time.Second
)

// Store answers from its caches, which may lag behind the API server.
type Store struct {
	client    dynamic.Interface
	mapper    meta.RESTMapper
	namespace string
	resync    time.Duration
	watches   map[schema.GroupKind]*watch
}

type watch struct {
	// absent is set while the kind's CRD is not installed, and informer once it is.
	absent   atomic.Bool
	informer atomic.Pointer[cache.SharedIndexInformer]
}

// New returns a store that caches one namespace, or all for "". It is empty until Start has run.
func New(client dynamic.Interface, mapper meta.RESTMapper, namespace string, resync time.Duration) *Store {
	s := &Store{client: client, mapper: mapper, namespace: namespace, resync: resync, watches: map[schema.GroupKind]*watch{}}
	for _, kind := range cachedKinds {
		s.watches[kind] = &watch{}
	}
	return s
}

// NeedLeaderElection tells controller-runtime that every replica needs its own caches.
func (*Store) NeedLeaderElection() bool { return false }

// Start fills the caches and keeps them current until ctx ends.
func (s *Store) Start(ctx context.Context) error {
	var running sync.WaitGroup
	for kind, w := range s.watches {
		running.Go(func() { s.run(ctx, kind, w) })
	}
	running.Wait()
	return nil
}

func (s *Store) run(ctx context.Context, kind schema.GroupKind, w *watch) {
	log := ctrl.Log.WithValues("kind", kind.String())
	mapping, err := s.mapper.RESTMapping(kind)
	for ; err != nil; mapping, err = s.mapper.RESTMapping(kind) {
		if !meta.IsNoMatchError(err) {
			log.Error(err, "Cannot find out whether the kind is served")
		} else if !w.absent.Swap(true) {
			log.Info("The kind is not served; it will be watched once its CRD is installed")
		}
		select {
		case <-ctx.Done():
			return
		case <-time.After(crdPollInterval):
		}
	}
	informer := dynamicinformer.NewFilteredDynamicInformer(s.client, mapping.Resource, s.namespace, s.resync,
		cache.Indexers{linkIndex: linkKeys}, nil).Informer()
	utilruntime.Must(informer.SetTransform(reduce)) // It fails only on a running informer.
	w.informer.Store(&informer)
	informer.RunWithContext(ctx)
}

// Ready fails until every kind is either cached or known not to be served.
func (s *Store) Ready(*http.Request) error {
	for _, kind := range cachedKinds {
		w := s.watches[kind]
		if informer := w.informer.Load(); !w.absent.Load() && (informer == nil || !(*informer).HasSynced()) {
			return fmt.Errorf("the cache of %s has not synced", kind)
		}
	}
	return nil
}

// Get implements resolve.Source.
func (s *Store) Get(ctx context.Context, key object.Key) (object.Object, error) {
	if _, cached := s.watches[key.Kind]; !cached {
		return s.Live().Get(ctx, key)
	}
	indexer := s.indexer(key.Kind)
	if indexer == nil {
		return nil, nil
	}
	item, _, err := indexer.GetByKey(cache.NewObjectName(key.Namespace, key.Name).String())
	obj, _ := item.(object.Object)
	return obj, err
}

// Linked implements resolve.Source.
func (s *Store) Linked(_ context.Context, kind schema.GroupKind, target object.Key) ([]object.Object, error) {
	indexer := s.indexer(kind)
	if indexer == nil {
		return nil, nil
	}
	items, err := indexer.ByIndex(linkIndex, linkKey(target))
	var objects []object.Object
	for _, item := range items {
		if obj, ok := item.(object.Object); ok {
			objects = append(objects, obj)
		}
	}
	return objects, err
}

func (s *Store) indexer(kind schema.GroupKind) cache.Indexer {
	if w := s.watches[kind]; w != nil {
		if informer := w.informer.Load(); informer != nil {
			return (*informer).GetIndexer()
		}
	}
	return nil
}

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
	unstructured.RemoveNestedField(source.Object, "metadata", "managedFields")
	unstructured.RemoveNestedField(source.Object, "metadata", "annotations", "kubectl.kubernetes.io/last-applied-configuration")
	obj, err := object.Decode(source.Object)
	if err == nil {
		defaults.CAPZ(obj)
	}
	return obj, err
}

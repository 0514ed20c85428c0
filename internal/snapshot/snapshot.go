// Package snapshot reads a live management cluster into files in memory, with nothing installed in it.
package snapshot

import (
	"cmp"
	"context"
	"maps"
	"path"
	"slices"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/client-go/discovery"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
	"k8s.io/client-go/tools/pager"
	"sigs.k8s.io/yaml"

	"github.com/capz-armguard/armguard/internal/manifest"
	"github.com/capz-armguard/armguard/internal/object"
	"github.com/capz-armguard/armguard/internal/store"
)

// Options name the cluster. Empty ones mean kubectl's defaults, and all namespaces.
type Options struct {
	Kubeconfig, Context, Namespace string
}

type snapshot struct {
	client dynamic.Interface
	served map[schema.GroupKind]schema.GroupVersionResource
	// taken are the objects so far, and wanted those that they name and that are not listed.
	taken, wanted sets.Set[object.Key]
	files         []manifest.File
	errs          []*manifest.Error
}

// Take returns a file for each object, named like "cluster/team-a/Cluster/shop". What cannot be read does not stop
// the rest. Secrets are fetched by name, and only their subscription is kept.
func Take(ctx context.Context, options Options) ([]manifest.File, []*manifest.Error) {
	s := &snapshot{taken: sets.New[object.Key](), wanted: sets.New[object.Key]()}
	if err := s.connect(options); err != nil {
		s.fail(object.Key{}, err)
		return nil, s.errs
	}
	if _, found := s.served[object.ClusterKind]; !found {
		return nil, []*manifest.Error{{File: name(object.Key{}), Cause: "Cluster API is not installed there"}}
	}
	for _, kind := range slices.SortedFunc(maps.Keys(s.served), func(a, b schema.GroupKind) int { return cmp.Compare(a.String(), b.String()) }) {
		if kind == object.NamespaceKind && options.Namespace != "" {
			s.wanted.Insert(object.Key{Kind: kind, Name: options.Namespace})
		} else {
			s.list(ctx, kind, options.Namespace)
		}
	}
	s.served[object.SecretKind] = store.Secrets
	for _, key := range slices.SortedFunc(maps.Keys(s.wanted.Difference(s.taken)), func(a, b object.Key) int { return cmp.Compare(a.String(), b.String()) }) {
		if len(rest.IsValidPathSegmentName(key.Name)) > 0 {
			continue // No object can have such a name.
		}
		source, err := s.client.Resource(s.served[key.Kind]).Namespace(key.Namespace).Get(ctx, key.Name, metav1.GetOptions{})
		if err == nil {
			err = s.add(source)
		}
		if !apierrors.IsNotFound(err) || key.Kind == object.NamespaceKind {
			s.fail(key, err)
		}
	}
	return s.files, s.errs
}

func (s *snapshot) connect(options Options) error {
	rules := clientcmd.NewDefaultClientConfigLoadingRules()
	rules.ExplicitPath = options.Kubeconfig
	config, err := clientcmd.NewNonInteractiveDeferredLoadingClientConfig(rules, &clientcmd.ConfigOverrides{CurrentContext: options.Context}).ClientConfig()
	if err != nil {
		return err
	}
	config.QPS, config.Burst, config.UserAgent, config.WarningHandler = 100, 200, "armguard", rest.NoWarnings{}
	if s.client, err = dynamic.NewForConfig(config); err != nil {
		return err
	}
	served, err := discovery.NewDiscoveryClientForConfig(config)
	if err == nil {
		s.served, err = store.Discover(served)
	}
	return err
}

func (s *snapshot) list(ctx context.Context, kind schema.GroupKind, namespace string) {
	if object.ClusterScoped(kind) {
		namespace = ""
	}
	pages := pager.New(func(ctx context.Context, options metav1.ListOptions) (runtime.Object, error) {
		return s.client.Resource(s.served[kind]).Namespace(namespace).List(ctx, options)
	})
	list, _, err := pages.List(ctx, metav1.ListOptions{})
	if err == nil {
		err = meta.EachListItem(list, func(item runtime.Object) error { return s.add(item.(*unstructured.Unstructured)) })
	}
	s.fail(object.Key{Kind: kind, Namespace: namespace}, err)
}

func (s *snapshot) add(source *unstructured.Unstructured) error {
	object.DropBookkeeping(source.Object)
	// What cannot be decoded is reported when its file is read.
	obj, _ := object.Decode(source.Object)
	var embedded []*object.ASO
	switch obj := obj.(type) {
	case *object.Credential:
		source.SetAnnotations(nil)
		delete(source.Object, "data")
		source.Object["stringData"] = map[string]any{object.SubscriptionKey: obj.SubscriptionID}
	case *object.ASO:
		embedded = append(embedded, obj)
	case *object.Bundle:
		embedded = obj.Resources
	}
	for _, resource := range embedded {
		s.wanted.Insert(object.Key{Kind: object.SecretKind, Namespace: resource.Namespace, Name: resource.CredentialName()})
	}
	if ref, _, _ := unstructured.NestedStringMap(source.Object, "spec", "identityRef"); ref["name"] != "" {
		s.wanted.Insert(object.Key{Kind: object.IdentityKind, Namespace: cmp.Or(ref["namespace"], source.GetNamespace()), Name: ref["name"]})
	}

	key := object.KeyOf(source)
	text, err := yaml.Marshal(source.Object)
	s.taken.Insert(key)
	s.files = append(s.files, manifest.File{Name: name(key), Text: text})
	return err
}

func (s *snapshot) fail(key object.Key, err error) {
	if err != nil {
		s.errs = append(s.errs, &manifest.Error{File: name(key), Cause: err.Error()})
	}
}

func name(key object.Key) string { return path.Join("cluster", key.Namespace, key.Kind.Kind, key.Name) }

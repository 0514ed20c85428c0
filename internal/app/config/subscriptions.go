package config

import (
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/capz-armguard/armguard/internal/arm/armid"
	"github.com/capz-armguard/armguard/internal/graph/object"
)

// subscription reads one entry, whose key is a namespace for its own credential, or NAMESPACE/SECRET for another.
func (r *reader) subscription(key, value *yaml.Node) {
	namespace, secret, isNamed := strings.Cut(key.Value, "/")
	if !isNamed {
		secret = object.NamespaceCredential
	}
	credential, id := types.NamespacedName{Namespace: namespace, Name: secret}, r.text(value)
	switch {
	case len(validation.IsDNS1123Label(namespace))+len(validation.IsDNS1123Subdomain(secret)) > 0:
		r.fail(key, "%.100q is no namespace, and no NAMESPACE/SECRET", key.Value)
	case !armid.IsGUID(id):
		// It is not quoted, since it may be another part of the credential.
		r.fail(value, "the subscription of %s must be its ID, which is a GUID", key.Value)
	case r.config.Subscriptions[credential] != "":
		r.fail(key, "the credential %s has a subscription already", credential)
	}
	r.config.Subscriptions[credential] = id
}

// subscriptionsChangedSince lists any difference. One subscription may be the one that a policy allows, and without
// one an owner's is not checked.
func (c *Config) subscriptionsChangedSince(old *Config) []string {
	var changed []string
	for credential := range sets.KeySet(c.Subscriptions).Union(sets.KeySet(old.Subscriptions)) {
		if c.Subscriptions[credential] != old.Subscriptions[credential] {
			changed = append(changed, strings.TrimSuffix(credential.String(), "/"+object.NamespaceCredential))
		}
	}
	slices.Sort(changed)
	return changed
}

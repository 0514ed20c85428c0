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
	credential, isValid := credentialNamed(key.Value)
	id := r.text(value)
	switch {
	case !isValid:
		r.fail(key, "%.100q is no namespace, and no NAMESPACE/SECRET", key.Value)
	case !armid.IsGUID(id):
		// It is not quoted, since it may be another part of the credential.
		r.fail(value, "the subscription of %s must be its ID, which is a GUID", key.Value)
	case r.config.Subscriptions[credential] != "":
		r.fail(key, "the credential %s has a subscription already", credential)
	}
	r.config.Subscriptions[credential] = id
}

func credentialNamed(text string) (_ types.NamespacedName, isValid bool) {
	namespace, secret, isNamed := strings.Cut(text, "/")
	if !isNamed {
		secret = object.NamespaceCredential
	}
	return types.NamespacedName{Namespace: namespace, Name: secret}, len(validation.IsDNS1123Label(namespace))+len(validation.IsDNS1123Subdomain(secret)) == 0
}

// principal reads an entry whose key is a client ID, or names a credential as that of a subscription does.
func (r *reader) principal(key, value *yaml.Node) {
	credential, isValid := credentialNamed(key.Value)
	name, id := credential.String(), r.text(value)
	if armid.IsGUID(key.Value) {
		name, isValid = strings.ToLower(key.Value), true
	}
	switch {
	case !isValid:
		r.fail(key, "%.100q is no client ID, no namespace, and no NAMESPACE/SECRET", key.Value)
	case !armid.IsGUID(id):
		r.fail(value, "the principal of %s must be its object ID, which is a GUID", key.Value)
	case r.config.Principals[name] != "":
		r.fail(key, "the credential %s has a principal already", name)
	}
	r.config.Principals[name] = id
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

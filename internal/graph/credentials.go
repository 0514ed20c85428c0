package graph

import (
	"context"
	"slices"

	"k8s.io/apimachinery/pkg/types"

	"github.com/capz-armguard/armguard/internal/graph/object"
)

// Credential is a Secret that the subject writes, with the other objects that its subscription places.
type Credential struct {
	*object.Credential
	Places []*object.ASO
}

// Subscriptions holds the subscription of each of some ASO credentials, which files do not show.
type Subscriptions map[types.NamespacedName]string

// complete returns a Secret as it is written, unless that is nil or shows no subscription, as when it is encrypted.
func (s Subscriptions) complete(key object.Key, written object.Object) object.Object {
	subscription := s[types.NamespacedName{Namespace: key.Namespace, Name: key.Name}]
	if credential, isWritten := written.(*object.Credential); subscription == "" || isWritten && credential.SubscriptionID != "" {
		return written
	}
	credential := &object.Credential{SubscriptionID: subscription, HasSubscription: true}
	credential.SetGroupVersionKind(key.Kind.WithVersion("v1"))
	credential.Namespace, credential.Name = key.Namespace, key.Name
	return credential
}

// credentialOf prefers a Secret that is embedded beside the object, with which CAPZ overwrites the stored one. CAPZ
// applies entries in order and stops at a refusal, so a later entry is of no use to an object that has no Secret yet.
func (l *lookup) credentialOf(ctx context.Context, obj *object.ASO) *object.Credential {
	key := object.Key{Kind: object.SecretKind, Namespace: obj.Namespace, Name: obj.CredentialName()}
	credential := get[*object.Credential](ctx, l, key)
	if obj.Holder == nil {
		return credential
	}
	for _, embedded := range obj.Holder.Credentials {
		comesFirst := embedded.Path.Last().Index < obj.Path.Last().Index
		if embedded.Name == key.Name && (comesFirst || credential != nil) {
			credential = embedded
		}
	}
	return credential
}

// resolveCredentials finds what a Secret would move. In files, the objects are resolved with a Secret that stands alone
// anyway, but know nothing of one that is embedded elsewhere.
func (r Resolver) resolveCredentials(ctx context.Context, subject *Subject) error {
	credentials := object.CredentialsIn(subject.Object)
	mayMeetPolicy := r.FollowReferences || len(subject.Policies) > 0
	if len(credentials) == 0 || !mayMeetPolicy || subject.Use == UsedByClusterClass {
		return nil
	}
	l := r.lookup()
	l.setSubject(subject.Object)
	for _, credential := range credentials {
		if credential.Path != nil || r.FindDependents {
			subject.Credentials = append(subject.Credentials, Credential{Credential: credential, Places: l.placedBy(ctx, object.KeyOf(credential))})
		}
	}
	return l.err()
}

// placedBy leaves out the subject's own entries, and those of other Bundles that CAPZ has made objects of.
func (l *lookup) placedBy(ctx context.Context, credential object.Key) []*object.ASO {
	found := slices.Collect(linked[*object.ASO](ctx, l, object.AnyASOKind, credential))
	for _, kind := range object.BundleKinds {
		for bundle := range linked[*object.Bundle](ctx, l, kind, credential) {
			for _, entry := range bundle.Resources {
				if object.KeyOf(bundle) != l.subject && entry.PlacedBy() == credential && get[*object.ASO](ctx, l, object.KeyOf(entry)) == nil {
					found = append(found, entry)
				}
			}
		}
	}
	return slices.DeleteFunc(found, func(obj *object.ASO) bool {
		return obj.PlacedBy() != credential || l.ownObject(object.KeyOf(obj)) != nil
	})
}

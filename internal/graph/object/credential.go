package object

import (
	"encoding/base64"
	"strings"

	"github.com/capz-armguard/armguard/internal/arm/armid"
	"github.com/capz-armguard/armguard/internal/doc/fieldpath"
	"github.com/capz-armguard/armguard/internal/target/asokinds"
)

// SubscriptionKey is where an ASO credential has its subscription.
const SubscriptionKey = "AZURE_SUBSCRIPTION_ID"

// Credential is all that armguard keeps of a Secret.
type Credential struct {
	Meta
	// SubscriptionID is a GUID or empty, so that no other content of a Secret can reach a message.
	SubscriptionID string
	// ClientID is like SubscriptionID. IsFederated is set if that has nothing to sign in with but ASO's service account.
	ClientID    string
	IsFederated bool
	// HasSubscription is set if the key is there, whatever it holds.
	HasSubscription bool
	// EmbeddedIn is the ASOManaged that embeds the Secret, and Path its place there. Both are nil if it stands alone.
	EmbeddedIn *ASOManaged
	Path       *fieldpath.Path
	// SubscriptionPath is the field that has the subscription, from the root of the ASOManaged or the Secret.
	SubscriptionPath *fieldpath.Path
}

// CredentialsIn returns the Secrets with a subscription that obj embeds, or obj itself if it is one.
func CredentialsIn(obj Object) []*Credential {
	switch obj := obj.(type) {
	case *Credential:
		if obj.HasSubscription {
			return []*Credential{obj}
		}
	case *ASOManaged:
		return obj.Credentials
	}
	return nil
}

// PlacedBy is the key of the credential whose subscription is part of the object's ID, or of that of its node group. It
// is empty for most kinds, which take the subscription from their owner.
func (a *ASO) PlacedBy() Key {
	if a.Table == nil || a.Table.Scope != asokinds.InSubscription && KindOf(a) != ManagedClusterKind {
		return Key{}
	}
	return Key{Kind: SecretKind, Namespace: a.Namespace, Name: a.CredentialName()}
}

func reduceSecret(meta Meta, content map[string]any) Object {
	return reduceSecretAt(nil, meta, content)
}

func reduceSecretAt(path *fieldpath.Path, meta Meta, content map[string]any) *Credential {
	// kubectl copies the whole Secret into an annotation.
	meta.Annotations = nil
	credential := &Credential{Meta: meta, Path: path, SubscriptionPath: path.Child("stringData", SubscriptionKey)}
	credential.HasSubscription = at[string](content, "stringData", SubscriptionKey) != "" || at[string](content, "data", SubscriptionKey) != ""

	if at[string](content, "stringData", SubscriptionKey) == "" {
		credential.SubscriptionPath = path.Child("data", SubscriptionKey)
	}
	if subscription := secretEntry(content, SubscriptionKey); armid.IsGUID(subscription) {
		credential.SubscriptionID = subscription
	}
	if client := secretEntry(content, "AZURE_CLIENT_ID"); armid.IsGUID(client) {
		has := func(key string) bool {
			return at[any](content, "stringData", key) != nil || at[any](content, "data", key) != nil
		}
		credential.ClientID = client
		credential.IsFederated = !has("AZURE_CLIENT_SECRET") && !has("AZURE_CLIENT_CERTIFICATE") && !has("AZURE_USER_ASSIGNED_IDENTITY_CREDENTIALS") &&
			(!has("AUTH_MODE") || secretEntry(content, "AUTH_MODE") == "workloadidentity")
	}
	return credential
}

// secretEntry is empty for one that is absent, or is no base64.
func secretEntry(content map[string]any, key string) string {
	text := at[string](content, "stringData", key)
	if decoded, err := base64.StdEncoding.DecodeString(at[string](content, "data", key)); text == "" && err == nil {
		text = string(decoded)
	}
	return strings.TrimSpace(text)
}

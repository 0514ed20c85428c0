package object

import (
	"encoding/base64"
	"strings"

	"github.com/capz-armguard/armguard/internal/arm/armid"
)

// SubscriptionKey is where an ASO credential has its subscription.
const SubscriptionKey = "AZURE_SUBSCRIPTION_ID"

// Credential is all that armguard keeps of a Secret.
type Credential struct {
	Meta
	// SubscriptionID is a GUID or empty, so that no other content of a Secret can reach a message.
	SubscriptionID string
	// HasSubscription is set if the key is there, whatever it holds.
	HasSubscription bool
}

func reduceSecret(meta Meta, content map[string]any) Object {
	// kubectl copies the whole Secret into an annotation.
	meta.Annotations = nil
	credential := &Credential{Meta: meta}
	credential.HasSubscription = at[string](content, "stringData", SubscriptionKey) != "" || at[string](content, "data", SubscriptionKey) != ""

	subscription := at[string](content, "stringData", SubscriptionKey)
	if subscription == "" {
		if decoded, err := base64.StdEncoding.DecodeString(at[string](content, "data", SubscriptionKey)); err == nil {
			subscription = string(decoded)
		}
	}
	subscription = strings.TrimSpace(subscription)
	if armid.IsGUID(subscription) {
		credential.SubscriptionID = subscription
	}
	return credential
}

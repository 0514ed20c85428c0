package object

import (
	"cmp"
	"encoding/base64"
	"strings"

	"github.com/capz-armguard/armguard/internal/armid"
)

// Names from Azure Service Operator (ASO).
const (
	CredentialFromAnnotation = "serviceoperator.azure.com/credential-from"
	ResourceIDAnnotation     = "serviceoperator.azure.com/resource-id"
	NamespaceCredential      = "aso-credential"
	SubscriptionKey          = "AZURE_SUBSCRIPTION_ID"
)

// ASO is an object of any ASO kind.
type ASO struct {
	Meta
	Spec map[string]any
	// StatusID is the ARM ID that Azure has reported for the resource, if any.
	StatusID string
}

// AzureName is the name of the resource in Azure.
func (a *ASO) AzureName() string { return cmp.Or(at[string](a.Spec, "azureName"), a.Name) }

// AssignedID is the ARM ID that ASO has given the object, or "" before ASO has seen it.
func (a *ASO) AssignedID() string { return cmp.Or(a.StatusID, a.Annotations[ResourceIDAnnotation]) }

// Credential is all that armguard keeps of a Secret.
type Credential struct {
	Meta
	// SubscriptionID is a GUID or empty, so that no other content of a Secret can reach a message.
	SubscriptionID string
}

func reduceASO(meta Meta, content map[string]any) Object {
	return &ASO{Meta: meta, Spec: at[map[string]any](content, "spec"), StatusID: at[string](content, "status", "id")}
}

func reduceSecret(meta Meta, content map[string]any) Object {
	// kubectl copies the whole Secret into an annotation.
	meta.Annotations = nil
	credential := &Credential{Meta: meta}

	subscription := at[string](content, "stringData", SubscriptionKey)
	if subscription == "" {
		if decoded, err := base64.StdEncoding.DecodeString(at[string](content, "data", SubscriptionKey)); err == nil {
			subscription = string(decoded)
		}
	}
	if subscription = strings.TrimSpace(subscription); armid.IsGUID(subscription) {
		credential.SubscriptionID = subscription
	}
	return credential
}

package object

import (
	"cmp"

	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/capz-armguard/armguard/api/v1alpha1"
	"github.com/capz-armguard/armguard/internal/asokinds"
)

// Names from Azure Service Operator (ASO).
const (
	CredentialFromAnnotation  = "serviceoperator.azure.com/credential-from"
	ResourceIDAnnotation      = "serviceoperator.azure.com/resource-id"
	ChildIDOverrideAnnotation = "serviceoperator.azure.com/child-resource-id-override"
	ReconcilePolicyAnnotation = "serviceoperator.azure.com/reconcile-policy"
	NamespaceCredential       = "aso-credential"
)

// BundleKinds are the kinds, templates apart, that are read as a Bundle.
var BundleKinds = []schema.GroupKind{ASOClusterKind, ASOControlPlaneKind, ASOPoolKind}

// ASO is an object of any ASO kind.
type ASO struct {
	Meta
	// Path is the object's place in a Bundle, and nil if it stands alone.
	Path *field.Path
	Spec map[string]any
	// StatusID is the ARM ID that Azure has reported for the resource, if any.
	StatusID string
}

// Bundle is one of CAPZ's AzureASOManaged kinds, which embed whole objects.
type Bundle struct {
	Meta
	// Resources leaves out embedded objects that are not ASO's.
	Resources []*ASO
	// ProviderIDs are a pool's instances.
	ProviderIDs []string

	byKey map[Key]*ASO
}

// Find returns the embedded object with the key, or nil.
func (b *Bundle) Find(key Key) *ASO { return b.byKey[key] }

// ExplicitName returns spec.azureName, and whether it is written at all.
func (a *ASO) ExplicitName() (name string, written bool) {
	name, written = a.Spec["azureName"].(string)
	return name, written
}

// AzureName is the name that ASO gives most kinds of resource in Azure.
func (a *ASO) AzureName() string { return cmp.Or(at[string](a.Spec, "azureName"), a.Name) }

// AssignedID is the ARM ID that ASO has given the object, or "" before ASO has seen it.
func (a *ASO) AssignedID() string { return cmp.Or(a.StatusID, a.Annotations[ResourceIDAnnotation]) }

// CredentialName names the Secret that ASO signs in with. Without that Secret, ASO may use its global one.
func (a *ASO) CredentialName() string {
	return cmp.Or(a.Annotations[CredentialFromAnnotation], NamespaceCredential)
}

// OwnerFields returns spec.owner, or nil if that is no mapping.
func (a *ASO) OwnerFields() map[string]any { return at[map[string]any](a.Spec, "owner") }

// ReadReference reads the fields of a reference or an owner. What is not text counts as absent.
func ReadReference(fields map[string]any) v1alpha1.ResourceReference {
	return v1alpha1.ResourceReference{
		Group: at[string](fields, "group"), Kind: at[string](fields, "kind"), Name: at[string](fields, "name"), ARMID: at[string](fields, "armId"),
	}
}

func reduceASO(meta Meta, content map[string]any) *ASO {
	return &ASO{Meta: meta, Spec: at[map[string]any](content, "spec"), StatusID: at[string](content, "status", "id")}
}

func reduceBundle(meta Meta, content map[string]any) Object {
	spec, path := at[map[string]any](content, "spec"), specPath
	if OnlyForClusterClass(KindOf(&meta)) {
		spec, path = at[map[string]any](spec, "template", "spec"), templateSpecPath
	}
	bundle := &Bundle{Meta: meta, ProviderIDs: listAt[string](spec, "providerIDList"), byKey: map[Key]*ASO{}}
	for i, embedded := range listAt[map[string]any](spec, "resources") {
		if resource := reduceASO(reduceMeta(embedded), embedded); asokinds.IsASO(resource.GroupVersionKind()) {
			// CAPZ replaces whatever namespace is written.
			resource.Namespace, resource.Path = meta.Namespace, path.Child("resources").Index(i)
			bundle.Resources, bundle.byKey[KeyOf(resource)] = append(bundle.Resources, resource), resource
		}
	}
	return bundle
}

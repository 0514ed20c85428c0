// Package target is what is known about where objects go: the releases there, their schemas, and how they are set up.
package target

import (
	"cmp"
	"sync"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/capz-armguard/armguard/internal/arm/azurepolicy"
	"github.com/capz-armguard/armguard/internal/base/feature"
	"github.com/capz-armguard/armguard/internal/target/aliases"
	"github.com/capz-armguard/armguard/internal/target/asobodies"
	"github.com/capz-armguard/armguard/internal/target/asokinds"
	"github.com/capz-armguard/armguard/internal/target/crdpattern"
	"github.com/capz-armguard/armguard/internal/target/crdschema"
	"github.com/capz-armguard/armguard/internal/target/facts"
	"github.com/capz-armguard/armguard/internal/target/release"
)

// Target is one management cluster. It must not change once it is in use.
type Target struct {
	Gates feature.Gates
	// Releases are those that it is said to run. SetReleases keeps BuiltIn in step with them.
	Releases release.Set
	// ASO has the kinds of any release of ASO, and BuiltIn the CRDs of the cluster's releases.
	ASO     *asokinds.Table
	BuiltIn crdschema.Catalog
	// Bodies says what ASO sends for a spec.
	Bodies *asobodies.Table
	// Definitions are the user's own CRDs, which take the place of the built-in ones.
	Definitions crdschema.Definitions
	// CAPZCRDs are the kinds of ASO that CAPZ installs, and AdditionalCRDs those that the user has said are installed too.
	CAPZCRDs, AdditionalCRDs crdpattern.Pattern
	// AzurePolicy has the assignments that the user has given for all subscriptions. It is nil if there are none.
	AzurePolicy *azurepolicy.Evaluator
	// Facts are what Azure says about the subscriptions, and Validator is Azure's own judgement of requests. Either may be nil.
	Facts     facts.Source
	Validator facts.Validator
	// Principals are the object IDs that the user has given, by a client ID in lower case or by a Secret's NAMESPACE/NAME.
	Principals map[string]string

	policyLibrary *azurepolicy.Library
	policyOptions azurepolicy.Options
	resourceTypes func() azurepolicy.Types
}

// New returns a cluster whose releases are not stated.
func New(gates feature.Gates) *Target {
	aso := asokinds.Embedded()
	t := &Target{Gates: gates, ASO: aso, BuiltIn: crdschema.Embedded(), Bodies: asobodies.Embedded(), CAPZCRDs: crdpattern.Parse(aso.InstalledByCAPZ)}
	t.resourceTypes = sync.OnceValue(func() azurepolicy.Types { return resourceTypes{table: aliases.New(t.ASO, t.Bodies)} })
	return t
}

// SetReleases states which releases the cluster runs.
func (t *Target) SetReleases(releases release.Set) {
	t.Releases, t.BuiltIn = releases, crdschema.For(releases)
}

// Default is New with the default gates.
func Default() *Target { return New(feature.Defaults()) }

// HasASOKind reports whether the cluster's release of ASO has a kind for certain. The kind may be nil.
func (t *Target) HasASOKind(kind *asokinds.Kind) bool {
	return t.Releases.ASO().Has(kind.Presence()) == release.Yes
}

// Definition returns the CRD of a kind, or nil if none is known.
func (t *Target) Definition(kind schema.GroupKind) *crdschema.Definition {
	return cmp.Or(t.Definitions[kind], t.BuiltIn.Of(kind))
}

// Schema returns that of a kind and version, or nil.
func (t *Target) Schema(kind schema.GroupVersionKind) *crdschema.Schema {
	return t.DefinitionOf(kind).Version(kind.Version)
}

// DefinitionOf is Definition for one version. The built-in one stands in for a user's CRD that lacks the version.
func (t *Target) DefinitionOf(kind schema.GroupVersionKind) *crdschema.Definition {
	if own := t.Definitions[kind.GroupKind()]; own.Has(kind.Version) {
		return own
	}
	return t.BuiltIn.Of(kind.GroupKind())
}

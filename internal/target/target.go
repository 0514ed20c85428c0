// Package target is what is known about where objects go: the releases there, their schemas, and how they are set up.
package target

import (
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/capz-armguard/armguard/internal/base/feature"
	"github.com/capz-armguard/armguard/internal/target/asokinds"
	"github.com/capz-armguard/armguard/internal/target/crdpattern"
	"github.com/capz-armguard/armguard/internal/target/crdschema"
)

// Target is one management cluster. It must not change once it is in use.
type Target struct {
	Gates feature.Gates
	// Definitions are the user's own CRDs, which take the place of the built-in ones.
	Definitions crdschema.Definitions
	// AdditionalCRDs are the kinds of ASO that the user has said are installed, beyond CAPZ's.
	AdditionalCRDs crdpattern.Pattern
}

// Default returns a cluster with the releases that armguard is built for, and their default settings.
func Default() *Target { return &Target{Gates: feature.Defaults()} }

// ASOVersion names the release of ASO.
func (*Target) ASOVersion() string { return asokinds.Known().Version }

// ASOKind returns nil for a kind that the release of ASO does not have.
func (*Target) ASOKind(kind schema.GroupKind) *asokinds.Kind { return asokinds.Lookup(kind) }

// ASOKindsOf returns the names of the kinds in one of ASO's groups.
func (*Target) ASOKindsOf(group string) []string { return asokinds.KindsOf(group) }

// Serves reports whether there is a CRD for a version of one of CAPZ's kinds.
func (t *Target) Serves(kind schema.GroupVersionKind) bool {
	if own := t.Definitions[kind.GroupKind()]; own != nil {
		return own.Has(kind.Version)
	}
	return crdschema.For(kind) != nil
}

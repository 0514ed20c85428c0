package target

import (
	"time"

	"github.com/capz-armguard/armguard/internal/arm/armid"
	"github.com/capz-armguard/armguard/internal/arm/azurepolicy"
	"github.com/capz-armguard/armguard/internal/target/aliases"
	"github.com/capz-armguard/armguard/internal/target/facts"
)

// SetAzurePolicy takes the user's own documents, which may be nil, and says how all are evaluated. The target supplies the Types
// and the time.
func (t *Target) SetAzurePolicy(library *azurepolicy.Library, options azurepolicy.Options) {
	if t.policyLibrary, t.policyOptions = library, options; library != nil {
		t.AzurePolicy = t.evaluatorOf(library)
	}
}

func (t *Target) evaluatorOf(library *azurepolicy.Library) *azurepolicy.Evaluator {
	options := t.policyOptions
	options.Types, options.Now = t.resourceTypes(), time.Now()
	return azurepolicy.New(library, options)
}

// AzurePolicyIn returns what Azure says is assigned in a subscription, together with the user's own documents.
func (t *Target) AzurePolicyIn(from facts.Facts, subscription string) facts.Fact[facts.Policy] {
	return from.Policy(subscription, func(answered *azurepolicy.Library) *azurepolicy.Evaluator {
		if t.policyLibrary != nil {
			answered.Include(t.policyLibrary)
		}
		return t.evaluatorOf(answered)
	})
}

// resourceTypes implements azurepolicy.Types with what follows from ASO's tables.
type resourceTypes struct{ table *aliases.Table }

func (r resourceTypes) Alias(resourceType, apiVersion, name string) azurepolicy.Alias {
	path, state := r.table.Path(armid.Type(resourceType), apiVersion, name)
	return azurepolicy.Alias{Path: path, IsOfOtherType: state == aliases.OfOtherType}
}

func (r resourceTypes) IsIndexed(resourceType string) (isIndexed, isKnown bool) {
	return r.table.IsIndexed(armid.Type(resourceType))
}

// Package aso checks the objects of Azure Service Operator, standing alone or embedded in CAPZ's.
package aso

import (
	"slices"

	"github.com/capz-armguard/armguard/internal/check/rule"
	"github.com/capz-armguard/armguard/internal/doc"
	"github.com/capz-armguard/armguard/internal/graph"
)

// Rules returns the rules on ASO objects.
func Rules() []rule.Rule {
	rules := []rule.Rule{
		{
			ID: "aso-owner", Severity: rule.Error, Check: each(checkOwner),
			Summary: "An ASO object has one owner, in the form that its kind takes.",
			Doc: "Most kinds take `name` or `armId`. Extensions, such as role assignments, take `armId` or all of `group`, " +
				"`kind` and `name`. Database users take only `name`.",
		},
		{
			ID: "aso-owner-type", Severity: rule.Error, Check: each(checkOwnerType),
			Summary: "The owner is what the resource lives under in Azure.",
			Doc: "An `armId` names the parent type, a resource group for a top-level kind, or anything for an extension. In " +
				"files, a `name` that belongs only to an object of another kind is a warning, since the owner may be " +
				"applied from elsewhere. It is an error on the agent pool of a cluster whose ManagedCluster has another name.",
		},
		{
			ID: "aso-owner-missing", Severity: rule.Warning, Check: each(checkOwnerPresent),
			Summary: "An owner given by name exists.",
			Doc:     "It is looked for in the namespace: standing alone, embedded, or among what CAPZ makes for a cluster. It may arrive later, and ASO waits for it.",
		},
		{
			ID: "aso-owner-cycle", Severity: rule.Error, Check: each(checkNoCycle),
			Summary: "No object owns itself, directly or through others.",
			Doc:     "ASO would wait for ever for the owner to be ready.",
		},
		{
			ID: "aso-owner-changed", Severity: rule.Error, Reads: rule.TheChange, Check: checkOwnersUnchanged,
			Summary: "The owner of a resource that has been created stays.",
			Doc: "ASO marks such an object with its `resource-id` annotation. Files and embedded objects do not show that, so " +
				"there a resource counts as created if its earlier owner was valid and existed. A wrong owner can be corrected.",
		},
		{
			ID: "aso-subscription", Severity: rule.Error, Check: each(checkSubscription),
			Summary: "The owner is in the subscription of the object's credential.",
			Doc: "Each object has its own credential: the Secret in `serviceoperator.azure.com/credential-from`, or else " +
				"`aso-credential`. An unknown credential gives no finding, and nor does an owner outside any resource group. A " +
				"subscription ID that differs only in letter case is a warning, since ASO's releases differ on that. With " +
				"`reconcile-policy: skip` on the object or its Namespace, an `armId` may be in any subscription.",
		},
		{
			ID: "aso-subscription-changed", Severity: rule.Error, Reads: rule.TheChange, Check: checkSubscriptionsUnchanged,
			Summary: "The credential of a resource that has been created stays in its subscription.",
			Doc: "ASO does not move a resource, and stops working on one that its credential does not fit. That happens if the object " +
				"names another Secret, and in files also if the Secret itself changes. A resource counts as created as it does for `aso-owner-changed`. " +
				"It is a warning if the owner is not among the files.",
		},
		{
			ID: "aso-credential", Severity: rule.Error, Check: each(checkCredentialName),
			Summary: "`credential-from` names a Secret in the object's own namespace.",
			Doc:     "ASO refuses `namespace/name`.",
		},
		{
			ID: "aso-reference", Severity: rule.Error, Check: each(checkReferences),
			Summary: "A reference has a well-formed `armId`, or all of `group`, `kind` and `name`.",
			Doc: "That holds at any depth of the spec. In a kind or field that armguard does not know, a `reference` or " +
				"`…Reference` field counts as one if it has a reference's keys.",
		},
		{
			ID: "aso-reference-type", Severity: rule.Error, Check: each(checkReferenceTypes),
			Summary: "A reference names the type of resource that its field takes.",
			Doc: "ASO does not check this. armguard knows the types for the kinds that CAPZ installs, and for those used beside clusters. " +
				"It is a warning with `reconcile-policy: skip`, under which the reference is never sent.",
		},
		{
			ID: "aso-crd-missing", Severity: rule.Warning, Runs: rule.OnFiles, Check: each(checkCRDInstalled),
			Summary: "The kind's CRD is one that CAPZ installs, or is covered by `--crd-pattern` or by the pattern that the repository gives ASO.",
			Doc: "`armguard crd-pattern needed` prints the value for `ADDITIONAL_ASO_CRDS`. Each kind is reported once, and only " +
				"if the input has an object of CAPZ, installs ASO, or comes with `--crd-pattern`. That flag wins over the repository's own pattern.",
		},
	}
	rules = slices.Concat(rules, schemaRules(), outputRules(), identityRules())
	for i := range rules {
		rules[i].ForASO = true
		rules[i].RefusedBy = rule.Controller
	}
	return slices.Concat(rules, changeRules(), []rule.Rule{reconcilePolicyRule})
}

func each(check func(*rule.Pass, *graph.Resource)) func(*rule.Pass) {
	return func(p *rule.Pass) {
		for _, r := range p.Resources() {
			check(p, r)
		}
	}
}

// specOf returns some nested fields of the spec as it is written.
func specOf(r *graph.Resource, names ...string) doc.Value { return r.Value().Get("spec", names...) }

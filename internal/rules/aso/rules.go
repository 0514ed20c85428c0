// Package aso checks the objects of Azure Service Operator, standing alone or embedded in CAPZ's.
package aso

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/capz-armguard/armguard/internal/armid"
	"github.com/capz-armguard/armguard/internal/crdpattern"
	"github.com/capz-armguard/armguard/internal/object"
	"github.com/capz-armguard/armguard/internal/resolve"
	"github.com/capz-armguard/armguard/internal/rule"
	"github.com/capz-armguard/armguard/internal/suggest"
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
				"files, a `name` that belongs to an object of another kind is an error if they also hold objects of the " +
				"right kind. Otherwise the owner may be a namesake that is not among them.",
		},
		{
			ID: "aso-owner-missing", Severity: rule.Warning, Check: each(checkOwnerPresent),
			Summary: "An owner given by name exists.",
			Doc:     "It is looked for in the namespace, standing alone or embedded. It may arrive later, and ASO waits for it.",
		},
		{
			ID: "aso-owner-cycle", Severity: rule.Error, Check: each(checkNoCycle),
			Summary: "No object owns itself, directly or through others.",
			Doc:     "ASO would wait for ever for the owner to be ready.",
		},
		{
			ID: "aso-owner-changed", Severity: rule.Error, Check: checkOwnersUnchanged,
			Summary: "The owner of a resource that has been created stays.",
			Doc: "ASO marks such an object with its `resource-id` annotation. Files and embedded objects do not show that, so " +
				"there a resource counts as created if its earlier owner was valid and existed. A faulty owner can be corrected.",
		},
		{
			ID: "aso-subscription", Severity: rule.Error, Check: each(checkSubscription),
			Summary: "The owner is in the subscription of the object's credential.",
			Doc: "Each object has its own credential: the Secret in `serviceoperator.azure.com/credential-from`, or else " +
				"`aso-credential`. An unknown credential gives no finding. An owner outside any resource group, and a " +
				"subscription ID that differs only in letter case, are warnings, since ASO's releases differ on those.",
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
			Doc:     "ASO does not check this. armguard knows the types for the kinds that CAPZ installs, and for role definitions.",
		},
		{
			ID: "aso-crd-missing", Severity: rule.Warning, Check: each(checkCRDInstalled),
			Summary: "The kind's CRD is one that CAPZ installs, or is covered by `--crd-pattern`.",
			Doc:     "`armguard crd-pattern needed` prints the value for `ADDITIONAL_ASO_CRDS`. Files only.",
		},
	}
	for i := range rules {
		rules[i].ForASO, rules[i].BeyondCAPZ = true, true
	}
	return rules
}

func each(check func(*rule.Pass, *resolve.Resource)) func(*rule.Pass) {
	return func(p *rule.Pass) {
		for _, r := range p.Resources {
			check(p, r)
		}
	}
}

// fault ties the value to its resource, since an update may reorder the embedded ones.
func fault(p *rule.Pass, r *resolve.Resource, path *field.Path, value any, format string, args ...any) *rule.Finding {
	return p.Fault(path, fmt.Sprint(object.KeyOf(r), " ", value), format, args...)
}

// report turns the errors of a reference type's Validate into findings.
func report(p *rule.Pass, r *resolve.Resource, parent *field.Path, errs field.ErrorList) {
	for _, err := range errs {
		path := parent
		if child, isBelow := strings.CutPrefix(err.Field, parent.String()+"."); isBelow {
			path = parent.Child(child)
		}
		split := strings.LastIndex(err.Detail, "; ")
		fault(p, r, path, err.BadValue, "%s", err.Detail[:split]).Fix("%s", err.Detail[split+2:])
	}
}

// checkShape reports what keeps written from being a mapping of text under the allowed keys, and whether it is one.
func checkShape(p *rule.Pass, r *resolve.Resource, path *field.Path, written any, allowed []string) bool {
	fields, sound := written.(map[string]any)
	if !sound {
		remedy := "write the value under " + strings.Join(allowed[:min(len(allowed), 4)], ", ")
		if text, _ := written.(string); armid.LooksLikeID(text) && slices.Contains(allowed, "armId") {
			remedy = "write it as armId: ID"
		}
		fault(p, r, path, written, "the value must be a mapping").Fix("%s", remedy)
	}
	for _, key := range slices.Sorted(maps.Keys(fields)) {
		if _, isText := fields[key].(string); !slices.Contains(allowed, key) {
			fault(p, r, path.Child(key), key, "there is no field %.100q here", key).
				Fix("%s", suggest.DidYouMean(key, allowed, "use only "+strings.Join(allowed, ", "))).Conceal()
			sound = false
		} else if !isText && fields[key] != nil {
			fault(p, r, path.Child(key), fields[key], "the value must be text").Fix("put it in quotes").Conceal()
			sound = false
		}
	}
	return sound
}

func checkCRDInstalled(p *rule.Pass, r *resolve.Resource) {
	if name := crdpattern.NameOf(object.KindOf(r)); p.File != nil && !crdpattern.InstalledByCAPZ().Matches(name) && !p.File.AdditionalCRDs.Matches(name) {
		remedy := fmt.Sprintf("add %q to ADDITIONAL_ASO_CRDS, and pass that value as --crd-pattern", name)
		if r.Table == nil {
			remedy = suggest.DidYouMean(r.Kind, kindsOf(object.KindOf(r).Group), remedy)
		}
		fault(p, r, r.Path.Child("kind"), name, "CAPZ does not install the CRD of %.200q", name).Fix("%s", remedy)
	}
}

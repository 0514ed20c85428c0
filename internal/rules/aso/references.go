package aso

import (
	"cmp"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/capz-armguard/armguard/api/v1alpha1"
	"github.com/capz-armguard/armguard/internal/arm/armid"
	"github.com/capz-armguard/armguard/internal/arm/asoref"
	"github.com/capz-armguard/armguard/internal/base/suggest"
	"github.com/capz-armguard/armguard/internal/check/rule"
	"github.com/capz-armguard/armguard/internal/doc/fieldpath"
	"github.com/capz-armguard/armguard/internal/graph"
	"github.com/capz-armguard/armguard/internal/graph/object"
)

func checkReferences(p *rule.Pass, r *graph.Resource) {
	for _, ref := range r.References() {
		if ref.IsText || !checkShape(p, r, ref.Path, ref.Written, object.ReferenceKeys) {
			continue
		}
		fields, _ := ref.Written.(map[string]any)
		if wellKnown, _ := fields["wellKnownName"].(string); wellKnown != "" && ref.ResourceReference == (v1alpha1.ResourceReference{}) {
			continue
		}
		violations := ref.Violations()
		reportViolations(p, r, ref.Path, ref.ResourceReference, violations)
		if len(violations) > 0 || p.Graph.Target.ASOKind(ref.GroupKind()) != nil {
			continue
		}
		if kinds := p.Graph.Target.ASOKindsOf(ref.Group); len(kinds) > 0 {
			report(p, r, ref.Path.Child("kind"), ref.Kind, "ASO %s has no kind %.100q in %s", p.Graph.Target.ASOVersion(), ref.Kind, ref.Group).
				Fix("%s", suggest.DidYouMean(ref.Kind, kinds, "check that your ASO has it")).Warn()
		}
	}
}

func checkReferenceTypes(p *rule.Pass, r *graph.Resource) {
	fields := targets[object.KindOf(r).String()]
	if fields == nil {
		return
	}
	for _, ref := range r.References() {
		wanted := fields[strings.TrimPrefix(ref.Field, "agentPoolProfiles[].")]
		if wanted == anyType || len(ref.Violations()) > 0 {
			continue
		}
		var given armid.Type
		where := ref.Path.Child("armId")
		if id, err := armid.Parse(ref.ARMID); err == nil {
			given = id.Type
		} else if kind := p.Graph.Target.ASOKind(ref.GroupKind()); kind != nil {
			given, where = kind.Type, ref.Path.Child("kind")
		}
		isArcMember := object.KindOf(r) == object.FleetMemberKind && given.Is(arcCluster)
		if given != "" && !given.Is(wanted) && !isArcMember {
			// Whether a managed HSM works in place of a vault is not documented.
			isHSM := wanted == armid.KeyVault && strings.EqualFold(path.Base(string(given)), "managedHSMs")
			report(p, r, where, ref.ResourceReference, "the reference names a %s", given).Fix("name a %s", wanted).WarnIf(isHSM || r.IsReadOnly())
		}
	}
}

// reportViolations reports what is wrong with the reference at parent.
func reportViolations(p *rule.Pass, r *graph.Resource, parent *fieldpath.Path, written v1alpha1.ResourceReference, violations []asoref.Violation) {
	for _, v := range violations {
		path := parent
		if v.Field != "" {
			path = parent.Child(v.Field)
		}
		report(p, r, path, cmp.Or(v.Value, fmt.Sprint(written)), "%s", v.Problem).Fix("%s", v.Remedy)
	}
}

// checkShape reports an owner or a reference unless it is a mapping of strings with only the allowed keys. It returns
// true if there is no finding.
func checkShape(p *rule.Pass, r *graph.Resource, path *fieldpath.Path, written any, allowed []string) bool {
	fields, sound := written.(map[string]any)
	if !sound {
		remedy := "write the value under " + strings.Join(allowed[:min(len(allowed), 4)], ", ")
		if text, _ := written.(string); armid.LooksLikeID(text) && slices.Contains(allowed, "armId") {
			remedy = "write it as armId: ID"
		}
		report(p, r, path, written, "the value must be a mapping").Fix("%s", remedy)
	}
	for _, key := range slices.Sorted(maps.Keys(fields)) {
		_, isText := fields[key].(string)
		if !slices.Contains(allowed, key) {
			report(p, r, path.Child(key), key, "there is no field %.100q here", key).
				Fix("%s", suggest.DidYouMean(key, allowed, "use only "+strings.Join(allowed, ", "))).Conceal()
			sound = false
		} else if !isText && fields[key] != nil {
			report(p, r, path.Child(key), fields[key], "the value must be text").Fix("put it in quotes").Conceal()
			sound = false
		}
	}
	return sound
}

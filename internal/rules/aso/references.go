package aso

import (
	"path"
	"strings"

	"github.com/capz-armguard/armguard/api/v1alpha1"
	"github.com/capz-armguard/armguard/internal/armid"
	"github.com/capz-armguard/armguard/internal/asokinds"
	"github.com/capz-armguard/armguard/internal/object"
	"github.com/capz-armguard/armguard/internal/resolve"
	"github.com/capz-armguard/armguard/internal/rule"
	"github.com/capz-armguard/armguard/internal/suggest"
)

func checkReferences(p *rule.Pass, r *resolve.Resource) {
	for _, ref := range r.References() {
		if ref.IsText || !checkShape(p, r, ref.Path, ref.Written, object.ReferenceKeys) {
			continue
		}
		fields, _ := ref.Written.(map[string]any)
		if wellKnown, _ := fields["wellKnownName"].(string); wellKnown != "" && ref.ResourceReference == (v1alpha1.ResourceReference{}) {
			continue
		}
		errs := ref.Validate(ref.Path)
		report(p, r, ref.Path, errs)
		if kinds := kindsOf(ref.Group); len(errs) == 0 && len(kinds) > 0 && asokinds.Lookup(ref.GroupKind()) == nil {
			fault(p, r, ref.Path.Child("kind"), ref.Kind, "ASO %s has no kind %.100q in %s", asokinds.Known().Version, ref.Kind, ref.Group).
				Fix("%s", suggest.DidYouMean(ref.Kind, kinds, "check that your ASO has it")).WarnIf(true)
		}
	}
}

func kindsOf(group string) []string {
	var kinds []string
	for _, kind := range asokinds.Known().Kinds {
		if kind.Group == group {
			kinds = append(kinds, kind.Name)
		}
	}
	return kinds
}

func checkReferenceTypes(p *rule.Pass, r *resolve.Resource) {
	fields := targets[object.KindOf(r).String()]
	if fields == nil {
		return
	}
	for _, ref := range r.References() {
		wanted := fields[strings.TrimPrefix(ref.Field, "agentPoolProfiles[].")]
		if wanted == anyType || len(ref.Validate(ref.Path)) > 0 {
			continue
		}
		var given armid.Type
		where := ref.Path.Child("armId")
		if id, err := armid.Parse(ref.ARMID); err == nil {
			given = id.Type
		} else if kind := asokinds.Lookup(ref.GroupKind()); kind != nil {
			given, where = kind.Type, ref.Path.Child("kind")
		}
		if given != "" && !given.Is(wanted) {
			// Whether a managed HSM works in place of a vault is not documented.
			isHSM := wanted == armid.KeyVault && strings.EqualFold(path.Base(string(given)), "managedHSMs")
			fault(p, r, where, ref.ResourceReference, "the reference names a %s", given).Fix("name a %s", wanted).WarnIf(isHSM)
		}
	}
}

package policy

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation/field"
	infrav1 "sigs.k8s.io/cluster-api-provider-azure/api/v1beta1"
	infrav1exp "sigs.k8s.io/cluster-api-provider-azure/exp/api/v1beta1"

	"github.com/capz-armguard/armguard/internal/armid"
	"github.com/capz-armguard/armguard/internal/defaults"
	"github.com/capz-armguard/armguard/internal/inventory"
	"github.com/capz-armguard/armguard/internal/object"
	"github.com/capz-armguard/armguard/internal/region"
	"github.com/capz-armguard/armguard/internal/resolve"
	"github.com/capz-armguard/armguard/internal/rule"
)

func checkRoles(p *rule.Pass) {
	for _, f := range fences(p) {
		if allowed := f.policy.Spec.AllowedRoleDefinitions; allowed != nil {
			f.checkRoles(allowed)
		}
	}
}

func (f fence) checkRoles(allowed []string) {
	// Granting the same role elsewhere, or to someone else, is a new violation.
	check := func(path *field.Path, definition string, grantedAs any) {
		guid := definition
		if id, err := armid.Parse(armid.TidySlashes(definition)); err == nil && id.Type.Is(armid.RoleDefinition) {
			guid = id.Name
		}
		switch {
		case !armid.IsGUID(guid) && f.Use != resolve.UsedAsWritten:
		case !armid.IsGUID(guid):
			f.violation(path, fmt.Sprint(definition, grantedAs), "cannot tell which role this is").Fix("give the ARM ID of one of: %s", oneOf(allowed))
		case !slices.ContainsFunc(allowed, func(other string) bool { return strings.EqualFold(other, guid) }):
			f.violation(path, fmt.Sprint(guid, grantedAs), "does not allow the role %s", guid).Fix("use one of: %s", oneOf(allowed))
		}
	}
	if m, _ := object.MachineOf(f.Object); m.Identity == infrav1.VMIdentitySystemAssigned {
		check(m.RolePath().Child("definitionID"), cmp.Or(m.Role().DefinitionID, defaults.ContributorRole), m.Role().Scope)
	}
	for _, r := range f.Resources {
		if r.Table != nil && r.Table.Type.Is(armid.RoleAssignment) {
			reference, _ := r.Spec[inventory.RoleDefinitionField].(map[string]any)
			check(r.Path.Child("spec", inventory.RoleDefinitionField), object.ReadReference(reference).ARMID,
				[]any{reference, r.Owner, r.Spec["principalId"], r.Spec["principalIdFromConfig"]})
		}
	}
}

func checkLocations(p *rule.Pass) {
	limiting := slices.DeleteFunc(fences(p), func(f fence) bool { return f.policy.Spec.AllowedLocations == nil })
	if len(limiting) == 0 {
		return
	}
	check := func(path *field.Path, name string) {
		canonical := region.Canonical(name)
		for _, f := range limiting {
			if name != "" && canonical != "global" && !slices.Contains(f.policy.Regions, canonical) {
				f.violation(path, canonical, "does not allow the region %.100q", name).Fix("use one of: %s", oneOf(f.policy.Spec.AllowedLocations))
			}
		}
	}
	endpoints := func(subnet *field.Path, list infrav1.PrivateEndpoints) {
		for i, endpoint := range list {
			check(subnet.Child("privateEndpoints").Index(i).Child("location"), endpoint.Location)
		}
	}
	location := specPath.Child("location")
	switch obj := p.Object.(type) {
	case *infrav1.AzureCluster:
		check(location, obj.Spec.Location)
		for i, subnet := range obj.Spec.NetworkSpec.Subnets {
			endpoints(specPath.Child("networkSpec", "subnets").Index(i), subnet.PrivateEndpoints)
		}
	case *infrav1.AzureManagedControlPlane:
		check(location, obj.Spec.Location)
		endpoints(specPath.Child("virtualNetwork", "subnet"), obj.Spec.VirtualNetwork.Subnet.PrivateEndpoints)
	case *infrav1exp.AzureMachinePool:
		check(location, obj.Spec.Location)
	}
	if patched := inventory.PatchesOf(p.Object); patched != nil && patched.Result != nil {
		name, _ := patched.Result.Spec["location"].(string)
		check(patched.PathOf(name), name)
	}
	for _, r := range p.Resources {
		name, _ := r.Spec["location"].(string)
		check(r.Path.Child("spec", "location"), name)
	}
}

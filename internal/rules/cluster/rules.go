// Package cluster checks what every kind of cluster needs: a name, a region and an identity that it may use.
package cluster

import (
	"regexp"
	"slices"

	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/validation/field"
	infrav1 "sigs.k8s.io/cluster-api-provider-azure/api/v1beta1"
	infrav1exp "sigs.k8s.io/cluster-api-provider-azure/exp/api/v1beta1"

	"github.com/capz-armguard/armguard/internal/object"
	"github.com/capz-armguard/armguard/internal/region"
	"github.com/capz-armguard/armguard/internal/resolve"
	"github.com/capz-armguard/armguard/internal/rule"
	"github.com/capz-armguard/armguard/internal/suggest"
)

var specPath = field.NewPath("spec")

// Rules returns the rules on clusters as a whole.
func Rules() []rule.Rule {
	selfManaged := []schema.GroupKind{object.AzureClusterKind}
	clusters := []schema.GroupKind{object.AzureClusterKind, object.AKSControlPlaneKind}
	return []rule.Rule{
		{
			ID: "cluster-name", Severity: rule.Error, Kinds: selfManaged, Check: rule.On(checkName),
			Summary: "An AzureCluster's name has 2 to 44 lower-case letters, digits and inner hyphens.",
			Doc:     "CAPZ builds the names of Azure resources from it.",
		},
		{
			ID: "value-missing", Severity: rule.Error, BeyondCAPZ: true, Check: checkValuesPresent,
			Kinds:   slices.Concat(clusters, object.MachineKinds, []schema.GroupKind{object.AKSPoolKind}),
			Summary: "The region and the machine size are given.",
			Doc: "The CRDs require them, but CAPZ's mutating webhooks write an empty string where they are missing, and " +
				"that satisfies the CRD.",
		},
		{
			ID: "region-unknown", Severity: rule.Warning, Kinds: append(slices.Clone(clusters), object.AzureMachinePoolKind), Check: checkRegion,
			Summary: "The region is one that Azure has.",
			Doc: "armguard knows the public, China and US Government clouds. New regions appear, so this is a warning. A " +
				"cluster's region cannot be corrected after creation.",
		},
		{
			ID: "identity-ref", Severity: rule.Error, Kinds: selfManaged, Check: rule.On(checkIdentityRef),
			Summary: "An AzureCluster names its AzureClusterIdentity.",
			Doc:     "CAPZ has no credential of its own to fall back on.",
		},
		{
			ID: "identity-namespace", Severity: rule.Error, BeyondCAPZ: true, Kinds: clusters, Check: checkIdentityAllows,
			Summary: "The cluster's identity allows the cluster's namespace.",
			Doc: "Without `allowedNamespaces` an identity allows none, not even its own, and with `{}` all. Otherwise the " +
				"namespace must be in the list or match a selector that is not empty. CAPZ enforces this only in its " +
				"controller. From files, a selector is judged if the Namespace is among them, and an object without a " +
				"namespace gets a warning unless `--namespace` is given.",
		},
		{
			ID: "identity-fields", Severity: rule.Error, Kinds: []schema.GroupKind{object.IdentityKind}, Check: rule.On(checkIdentityFields),
			Summary: "An AzureClusterIdentity has only the fields of its type.",
			Doc:     "`resourceID` belongs to `UserAssignedMSI`, and the credentials path and cloud type to `UserAssignedIdentityCredential`.",
		},
	}
}

var validName = regexp.MustCompile(`^[a-z0-9][a-z0-9-]{0,42}[a-z0-9]$`)

// NameIsValid reports whether CAPZ accepts name for an AzureCluster.
func NameIsValid(name string) bool { return validName.MatchString(name) }

func checkName(p *rule.Pass, cluster *infrav1.AzureCluster) {
	if name := cluster.Name; name != "" && !NameIsValid(name) {
		p.Fault(field.NewPath("metadata", "name"), name, "%.100q (%d characters) cannot name an AzureCluster", name, len(name)).
			Fix("use 2 to 44 lower-case letters, digits and inner hyphens")
	}
}

// location returns an object's own region, if its kind has one.
func location(obj object.Object) (string, bool) {
	switch obj := obj.(type) {
	case *infrav1.AzureCluster:
		return obj.Spec.Location, true
	case *infrav1.AzureManagedControlPlane:
		return obj.Spec.Location, true
	case *infrav1exp.AzureMachinePool:
		return obj.Spec.Location, true
	}
	return "", false
}

func checkValuesPresent(p *rule.Pass) {
	if p.Use == resolve.UsedByClusterClass {
		return // Leaving a value to a patch is the usual way.
	}
	if name, hasOne := location(p.Object); hasOne && name == "" {
		p.Fault(specPath.Child("location"), "", "no region is given").Fix("set it, for example to westeurope")
	}
	noSize := func(path *field.Path) {
		p.Fault(path, "", "no machine size is given").Fix("set it, for example to Standard_D4s_v5").MayBePlaceholder = true
	}
	if m, ok := object.MachineOf(p.Object); ok && m.VMSize == "" {
		noSize(m.Path.Child("vmSize"))
	} else if pool, ok := p.Object.(*infrav1.AzureManagedMachinePool); ok && pool.Spec.SKU == "" {
		noSize(specPath.Child("sku"))
	}
}

func checkRegion(p *rule.Pass) {
	name, _ := location(p.Object)
	judgedOnCluster := object.KindOf(p.Object) == object.AzureMachinePoolKind && p.Cluster().Placement().Location != ""
	if canonical := region.Canonical(name); name != "" && !judgedOnCluster && !slices.Contains(region.Names, canonical) {
		p.Fault(specPath.Child("location"), name, "armguard knows no region %.100q", name).
			Fix("%s", suggest.DidYouMean(canonical, region.Names, "check it with `az account list-locations`"))
	}
}

package immutable

import (
	"reflect"

	"k8s.io/utils/ptr"
	infrav1 "sigs.k8s.io/cluster-api-provider-azure/api/v1beta1"

	"github.com/capz-armguard/armguard/internal/check/rule"
	"github.com/capz-armguard/armguard/internal/doc/fieldpath"
	"github.com/capz-armguard/armguard/internal/graph/object"
)

// checkAKS has the fields that the table cannot express.
func checkAKS(p *rule.Pass, old, current object.Object) {
	if is, ok := object.AgentPoolOf(current); ok {
		was, _ := object.AgentPoolOf(old)
		sameZones(p, is.Path.Child("availabilityZones"), was.AvailabilityZones, is.AvailabilityZones)
	}
	if is, ok := object.AKSControlPlaneOf(current); ok {
		was, _ := object.AKSControlPlaneOf(old)
		if is.Whole != nil {
			checkFleetMember(p, was.Whole.Spec.FleetsMember, is.Whole.Spec.FleetsMember)
		}
		checkExtensions(p, is.Path, was.Extensions, is.Extensions)
	}
}

func checkFleetMember(p *rule.Pass, was, is *infrav1.FleetsMember) {
	if was != nil && is != nil && was.Name != "" && was.Name != is.Name {
		// Without a name it gets the cluster's, from a label that a file need not show.
		changed(p, specPath.Child("fleetsMember", "name"), reflect.ValueOf(was.Name)).WarnIf(is.Name == "")
	}
}

func checkExtensions(p *rule.Pass, parent *fieldpath.Path, old, current []infrav1.AKSExtension) {
	byName := map[string]*infrav1.AKSExtension{}
	for i := range old {
		byName[old[i].Name] = &old[i]
	}
	for i, is := range current {
		was := byName[is.Name]
		path := parent.Child("extensions").Index(i)
		if was == nil {
			continue
		}
		same(p, path.Child("identity"), was.Identity, is.Identity)
		same(p, path.Child("scope"), ptr.Deref(was.Scope, infrav1.ExtensionScope{}), ptr.Deref(is.Scope, infrav1.ExtensionScope{}))
		sameWhileSet(p, path.Child("extensionType"), was.ExtensionType, is.ExtensionType)
		sameWhileSet(p, path.Child("plan"), was.Plan, is.Plan)
		sameWhileSet(p, path.Child("releaseTrain"), was.ReleaseTrain, is.ReleaseTrain)
		sameWhileSet(p, path.Child("version"), was.Version, is.Version)
	}
}

func sameWhileSet[T comparable](p *rule.Pass, path *fieldpath.Path, was, is *T) {
	if was != nil && is != nil {
		same(p, path, *was, *is)
	}
}

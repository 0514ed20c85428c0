package immutable

import (
	"reflect"

	"k8s.io/utils/ptr"
	infrav1 "sigs.k8s.io/cluster-api-provider-azure/api/v1beta1"

	"github.com/capz-armguard/armguard/internal/check/rule"
	"github.com/capz-armguard/armguard/internal/graph/object"
)

// checkAKS has the fields that the table cannot express.
func checkAKS(p *rule.Pass, old, current object.Object) {
	if is, ok := object.AgentPoolOf(current); ok {
		was, _ := object.AgentPoolOf(old)
		sameZones(p, was.AvailabilityZones, &is.AvailabilityZones)
	}
	if is, ok := object.AKSControlPlaneOf(current); ok {
		was, _ := object.AKSControlPlaneOf(old)
		if is.Whole != nil {
			checkFleetMember(p, was.Whole.Spec.FleetsMember, is.Whole.Spec.FleetsMember)
		}
		checkExtensions(p, was.Extensions, is.Extensions)
	}
}

func checkFleetMember(p *rule.Pass, was, is *infrav1.FleetsMember) {
	if was != nil && is != nil && was.Name != "" && was.Name != is.Name {
		// Without a name it gets the cluster's, from a label that a file need not show.
		changed(p, p.Field(&is.Name), reflect.ValueOf(was.Name)).WarnIf(is.Name == "")
	}
}

func checkExtensions(p *rule.Pass, old, current []infrav1.AKSExtension) {
	byName := map[string]*infrav1.AKSExtension{}
	for i := range old {
		byName[old[i].Name] = &old[i]
	}
	for i := range current {
		is := &current[i]
		was := byName[is.Name]
		if was == nil {
			continue
		}
		same(p, was.Identity, &is.Identity)
		if scope := ptr.Deref(was.Scope, infrav1.ExtensionScope{}); scope != ptr.Deref(is.Scope, infrav1.ExtensionScope{}) {
			changed(p, p.Field(&is.Scope), reflect.ValueOf(scope))
		}
		sameWhileSet(p, was.ExtensionType, is.ExtensionType)
		sameWhileSet(p, was.Plan, is.Plan)
		sameWhileSet(p, was.ReleaseTrain, is.ReleaseTrain)
		sameWhileSet(p, was.Version, is.Version)
	}
}

func sameWhileSet[T comparable](p *rule.Pass, was, is *T) {
	if was != nil && is != nil {
		same(p, *was, is)
	}
}

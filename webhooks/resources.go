package webhooks

import (
	"slices"

	admissionregistrationv1 "k8s.io/api/admissionregistration/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/capz-armguard/armguard/internal/graph/object"
	"github.com/capz-armguard/armguard/internal/live/kindfilter"
)

// This file has the resources and operations that the webhooks are registered for.

var writes = []admissionregistrationv1.OperationType{admissionregistrationv1.Create, admissionregistrationv1.Update}

// rules matches creates and updates of kinds of one group.
func rules(version string, kinds ...schema.GroupKind) []admissionregistrationv1.RuleWithOperations {
	if len(kinds) == 0 {
		return nil
	}
	var resources []string
	for _, kind := range kinds {
		plural, _ := meta.UnsafeGuessKindToResource(kind.WithVersion(version))
		resources = append(resources, plural.Resource)
	}
	slices.Sort(resources)
	return []admissionregistrationv1.RuleWithOperations{{
		Operations: writes,
		Rule:       admissionregistrationv1.Rule{APIGroups: []string{kinds[0].Group}, APIVersions: []string{version}, Resources: resources},
	}}
}

// only narrows rules to one operation.
func only(operation admissionregistrationv1.OperationType, matches []admissionregistrationv1.RuleWithOperations) []admissionregistrationv1.RuleWithOperations {
	for i := range matches {
		matches[i].Operations = []admissionregistrationv1.OperationType{operation}
	}
	return matches
}

// asoRules matches every version of the guarded ASO kinds, installed or not.
func asoRules(kinds kindfilter.Kinds) []admissionregistrationv1.RuleWithOperations {
	var matches []admissionregistrationv1.RuleWithOperations
	for _, guarded := range kinds.ASO() {
		matches = append(matches, admissionregistrationv1.RuleWithOperations{
			Operations: writes,
			Rule:       admissionregistrationv1.Rule{APIGroups: guarded.Groups, APIVersions: []string{"*"}, Resources: guarded.Resources},
		})
	}
	return matches
}

// namespaceRules has the subresources too, through which a Namespace's metadata can be written.
func namespaceRules() []admissionregistrationv1.RuleWithOperations {
	matches := only(admissionregistrationv1.Update, rules("v1", object.NamespaceKind))
	matches[0].Resources = append(matches[0].Resources, "namespaces/finalize", "namespaces/status")
	return matches
}

func statusRules(kinds kindfilter.Kinds) []admissionregistrationv1.RuleWithOperations {
	matches := only(admissionregistrationv1.Update, append(rules("v1beta1", kinds.Among(object.ValidatedCAPZKinds...)...), asoRules(kinds)...))
	for i, match := range matches {
		matches[i].Resources = nil
		for _, resource := range match.Resources {
			matches[i].Resources = append(matches[i].Resources, resource+"/status")
		}
	}
	return matches
}

func protectableRules(kinds kindfilter.Kinds) []admissionregistrationv1.RuleWithOperations {
	ofCAPZ := slices.DeleteFunc(slices.Clone(object.ProtectableKinds), func(kind schema.GroupKind) bool { return kind.Group != object.CAPZGroup })
	return slices.Concat(
		rules("v1beta2", object.ClusterKind, object.MachineDeploymentKind, object.MachinePoolKind),
		rules("v1beta2", object.KubeadmControlPlaneKind),
		rules("v1beta1", kinds.Among(ofCAPZ...)...),
		asoRules(kinds),
	)
}

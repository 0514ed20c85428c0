package webhooks

import (
	"fmt"
	"slices"
	"strings"

	admissionregistrationv1 "k8s.io/api/admissionregistration/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/utils/ptr"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"

	"github.com/capz-armguard/armguard/api/v1alpha1"
	"github.com/capz-armguard/armguard/internal/live/kindfilter"
	"github.com/capz-armguard/armguard/internal/model/object"
)

const timeoutSeconds = 5

var writes = []admissionregistrationv1.OperationType{admissionregistrationv1.Create, admissionregistrationv1.Update}

// ValidatingConfiguration registers Validate. Its names get their "armguard-" prefix from config/default.
func ValidatingConfiguration(kinds kindfilter.Kinds) *admissionregistrationv1.ValidatingWebhookConfiguration {
	return &admissionregistrationv1.ValidatingWebhookConfiguration{
		TypeMeta:   typeMeta("ValidatingWebhookConfiguration"),
		ObjectMeta: metav1.ObjectMeta{Name: "validating-webhook-configuration"},
		Webhooks: []admissionregistrationv1.ValidatingWebhook{
			validating("capz", admissionregistrationv1.Fail, rules("v1beta1", kinds.Among(object.ValidatedCAPZKinds...)...)),
			validating("aso", admissionregistrationv1.Fail, asoRules(kinds)),
			validating("policy", admissionregistrationv1.Fail, rules("v1alpha1", object.PolicyKind)),
			validatingCAPI(),
			deleting("protected", admissionregistrationv1.Fail, metav1.LabelSelectorOpIn, protectableRules(kinds)),
			// What has no label may still take something protected with it, but must never depend on armguard being up.
			deleting("deletion", admissionregistrationv1.Ignore, metav1.LabelSelectorOpNotIn, append(protectableRules(kinds), rules("v1", object.NamespaceKind)...)),
		},
	}
}

// validatingCAPI is for the kinds that serve other providers too, whose clusters must not depend on armguard.
func validatingCAPI() admissionregistrationv1.ValidatingWebhook {
	webhook := validating("capi", admissionregistrationv1.Ignore, rules("v1beta2", object.ClusterKind, object.ClusterClassKind, object.MachinePoolKind))
	webhook.MatchConditions = append(webhook.MatchConditions, admissionregistrationv1.MatchCondition{
		Name: "may-be-on-azure",
		Expression: "object.?spec.?infrastructureRef.?kind\n" +
			".or(object.?spec.?template.?spec.?infrastructureRef.?kind)\n" +
			".or(object.?spec.?infrastructure.?templateRef.?kind)\n" +
			".orValue('Azure').startsWith('Azure')",
	})
	return webhook
}

// deleting is for the deletions of the objects that have the protect label, or of those that have not.
func deleting(name string, onFailure admissionregistrationv1.FailurePolicyType, operator metav1.LabelSelectorOperator, matches []admissionregistrationv1.RuleWithOperations) admissionregistrationv1.ValidatingWebhook {
	for i := range matches {
		matches[i].Operations = []admissionregistrationv1.OperationType{admissionregistrationv1.Delete}
	}
	webhook := validating(name, onFailure, matches)
	webhook.ObjectSelector = &metav1.LabelSelector{
		MatchExpressions: []metav1.LabelSelectorRequirement{{Key: v1alpha1.ProtectLabel, Operator: operator, Values: []string{"true"}}},
	}
	webhook.MatchConditions = []admissionregistrationv1.MatchCondition{{
		Name: "is-neither-moved-nor-being-deleted",
		Expression: fmt.Sprintf("!oldObject.metadata.?annotations[?'%s'].hasValue() && !has(oldObject.metadata.deletionTimestamp)",
			object.DeleteForMoveAnnotation),
	}}
	return webhook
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

// MutatingConfiguration registers Default. Mutating webhooks run in the order of their configurations' names, and
// "armguard-" comes before "capz-".
func MutatingConfiguration(kinds kindfilter.Kinds) *admissionregistrationv1.MutatingWebhookConfiguration {
	owned := rules("v1beta1", kinds.Among(object.AzureClusterKind, object.AKSControlPlaneKind)...)
	for i := range owned {
		owned[i].Operations = []admissionregistrationv1.OperationType{admissionregistrationv1.Create}
	}
	return &admissionregistrationv1.MutatingWebhookConfiguration{
		TypeMeta:   typeMeta("MutatingWebhookConfiguration"),
		ObjectMeta: metav1.ObjectMeta{Name: "mutating-webhook-configuration"},
		Webhooks: []admissionregistrationv1.MutatingWebhook{
			mutating("owner", owned, admissionregistrationv1.MatchCondition{
				Name: "declares-an-owner",
				Expression: fmt.Sprintf("%s.exists(key, object.metadata.?annotations[?key].hasValue())",
					celList(v1alpha1.OwnerARMIDAnnotation, v1alpha1.OwnerNameAnnotation)),
			}),
			mutating("role", rules("v1beta1", kinds.Among(object.AzureMachineKind, object.AzureMachinePoolKind)...), admissionregistrationv1.MatchCondition{
				Name: "leaves-the-role-open",
				Expression: "object.?spec.?identity.orValue('') == 'SystemAssigned' &&\n" +
					"['scope', 'definitionID'].exists(key, object.spec.?systemAssignedIdentityRole[?key].orValue('') == '')",
			}),
		},
	}
}

var annotationsThatRulesRead = []string{
	v1alpha1.OwnerARMIDAnnotation, v1alpha1.OwnerNameAnnotation, v1alpha1.WaiveAnnotation,
	object.CredentialFromAnnotation, object.ResourceIDAnnotation, object.ChildIDOverrideAnnotation,
	object.ReconcilePolicyAnnotation, object.PrePauseAnnotation,
}

// changesWhatRulesRead keeps finalizer removal and most relabelling away from armguard, so they work while it is down.
func changesWhatRulesRead() admissionregistrationv1.MatchCondition {
	differs := func(field string, keys ...string) string {
		return fmt.Sprintf("%[1]s.exists(key, object.metadata.?%[2]s[?key] != oldObject.metadata.?%[2]s[?key])", celList(keys...), field)
	}
	return admissionregistrationv1.MatchCondition{
		Name: "changes-what-rules-read",
		Expression: strings.Join([]string{
			"oldObject == null",
			"object.?spec != oldObject.?spec",
			differs("labels", clusterv1.ClusterNameLabel),
			differs("annotations", annotationsThatRulesRead...),
		}, " ||\n"),
	}
}

// isNoDeletionForMove lets `clusterctl move` delete what it has copied. It first replaces all annotations, and so takes
// away credentials and reconcile policies, which a policy must refuse. Only those who could lift the policy get past.
func isNoDeletionForMove() admissionregistrationv1.MatchCondition {
	return admissionregistrationv1.MatchCondition{
		Name: "is-no-deletion-for-move",
		Expression: strings.Join([]string{
			"oldObject == null",
			"object.?spec != oldObject.?spec",
			fmt.Sprintf("object.metadata.?annotations.orValue({}) != {'%s': ''}", object.DeleteForMoveAnnotation),
			fmt.Sprintf("!authorizer.group('%s').resource('armpolicies').check('update').allowed()", v1alpha1.Group),
		}, " ||\n"),
	}
}

func celList(texts ...string) string { return "['" + strings.Join(texts, "', '") + "']" }

func validating(name string, onFailure admissionregistrationv1.FailurePolicyType, matches []admissionregistrationv1.RuleWithOperations) admissionregistrationv1.ValidatingWebhook {
	return admissionregistrationv1.ValidatingWebhook{
		Name:                    name + ".validation." + v1alpha1.Group,
		ClientConfig:            service(ValidatePath),
		Rules:                   matches,
		MatchConditions:         []admissionregistrationv1.MatchCondition{changesWhatRulesRead(), isNoDeletionForMove()},
		FailurePolicy:           &onFailure,
		MatchPolicy:             ptr.To(admissionregistrationv1.Equivalent),
		SideEffects:             ptr.To(admissionregistrationv1.SideEffectClassNone),
		TimeoutSeconds:          ptr.To[int32](timeoutSeconds),
		AdmissionReviewVersions: []string{"v1"},
	}
}

func mutating(name string, matches []admissionregistrationv1.RuleWithOperations, when admissionregistrationv1.MatchCondition) admissionregistrationv1.MutatingWebhook {
	return admissionregistrationv1.MutatingWebhook{
		Name:                    name + ".default." + v1alpha1.Group,
		ClientConfig:            service(DefaultPath),
		Rules:                   matches,
		MatchConditions:         []admissionregistrationv1.MatchCondition{when},
		FailurePolicy:           ptr.To(admissionregistrationv1.Fail),
		MatchPolicy:             ptr.To(admissionregistrationv1.Equivalent),
		SideEffects:             ptr.To(admissionregistrationv1.SideEffectClassNone),
		TimeoutSeconds:          ptr.To[int32](timeoutSeconds),
		AdmissionReviewVersions: []string{"v1"},
	}
}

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

// asoRules matches every version of the guarded ASO kinds, installed or not.
func asoRules(kinds kindfilter.Kinds) []admissionregistrationv1.RuleWithOperations {
	var matches []admissionregistrationv1.RuleWithOperations
	for _, group := range kinds.ASO() {
		matches = append(matches, admissionregistrationv1.RuleWithOperations{
			Operations: writes,
			Rule:       admissionregistrationv1.Rule{APIGroups: []string{group.Name}, APIVersions: []string{"*"}, Resources: group.Resources},
		})
	}
	return matches
}

func service(path string) admissionregistrationv1.WebhookClientConfig {
	return admissionregistrationv1.WebhookClientConfig{
		Service: &admissionregistrationv1.ServiceReference{Namespace: "system", Name: "webhook-service", Path: &path},
	}
}

func typeMeta(kind string) metav1.TypeMeta {
	return metav1.TypeMeta{APIVersion: admissionregistrationv1.SchemeGroupVersion.String(), Kind: kind}
}

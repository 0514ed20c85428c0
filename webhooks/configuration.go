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
	"github.com/capz-armguard/armguard/internal/guarded"
	"github.com/capz-armguard/armguard/internal/object"
)

const timeoutSeconds = 5

var writes = []admissionregistrationv1.OperationType{admissionregistrationv1.Create, admissionregistrationv1.Update}

// ValidatingConfiguration registers Validate. Its names get their "armguard-" prefix from config/default.
func ValidatingConfiguration(kinds guarded.Kinds) *admissionregistrationv1.ValidatingWebhookConfiguration {
	return &admissionregistrationv1.ValidatingWebhookConfiguration{
		TypeMeta:   typeMeta("ValidatingWebhookConfiguration"),
		ObjectMeta: metav1.ObjectMeta{Name: "validating-webhook-configuration"},
		Webhooks: []admissionregistrationv1.ValidatingWebhook{
			validating("capz", admissionregistrationv1.Fail, rules("v1beta1", kinds.Among(object.JudgedCAPZKinds...)...)),
			validating("aso", admissionregistrationv1.Fail, asoRules(kinds)),
			validating("policy", admissionregistrationv1.Fail, rules("v1alpha1", object.PolicyKind)),
			// These kinds serve other providers too, whose clusters must not depend on armguard.
			validating("capi", admissionregistrationv1.Ignore, rules("v1beta2", object.ClusterKind, object.MachinePoolKind)),
		},
	}
}

// MutatingConfiguration registers Default. Mutating webhooks run in the order of their configurations' names, and
// "armguard-" comes before "capz-".
func MutatingConfiguration(kinds guarded.Kinds) *admissionregistrationv1.MutatingWebhookConfiguration {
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
			differs("annotations", v1alpha1.OwnerARMIDAnnotation, v1alpha1.OwnerNameAnnotation, v1alpha1.WaiveAnnotation,
				object.CredentialFromAnnotation, object.ResourceIDAnnotation, object.ChildIDOverrideAnnotation, object.ReconcilePolicyAnnotation),
		}, " ||\n"),
	}
}

func celList(texts ...string) string { return "['" + strings.Join(texts, "', '") + "']" }

func validating(name string, onFailure admissionregistrationv1.FailurePolicyType, matches []admissionregistrationv1.RuleWithOperations) admissionregistrationv1.ValidatingWebhook {
	return admissionregistrationv1.ValidatingWebhook{
		Name:                    name + ".validation." + v1alpha1.Group,
		ClientConfig:            service(ValidatePath),
		Rules:                   matches,
		MatchConditions:         []admissionregistrationv1.MatchCondition{changesWhatRulesRead()},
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
func asoRules(kinds guarded.Kinds) []admissionregistrationv1.RuleWithOperations {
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

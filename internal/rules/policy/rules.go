// Package policy holds the fence that ARMPolicies put around a namespace, and the checks of a policy itself.
package policy

import (
	"fmt"
	"slices"
	"strings"

	metav1validation "k8s.io/apimachinery/pkg/apis/meta/v1/validation"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/capz-armguard/armguard/api/v1alpha1"
	"github.com/capz-armguard/armguard/internal/armid"
	"github.com/capz-armguard/armguard/internal/object"
	"github.com/capz-armguard/armguard/internal/region"
	"github.com/capz-armguard/armguard/internal/resolve"
	"github.com/capz-armguard/armguard/internal/rule"
	"github.com/capz-armguard/armguard/internal/scope"
	"github.com/capz-armguard/armguard/internal/suggest"
)

var specPath = field.NewPath("spec")

// Rules returns the rules of ARMPolicy.
func Rules() []rule.Rule {
	rules := []rule.Rule{
		{
			ID: "policy-scope", Severity: rule.Error, Check: checkScopes,
			Summary: "All that an object creates, refers to or grants a role on lies inside every policy of its namespace.",
			Doc: "The resources are those that `armguard ids` lists. A subscription or target that cannot be determined is " +
				"outside. What follows from another object in the " +
				"namespace is fenced through that object, so it need not have arrived.",
		},
		{
			ID: "policy-role", Severity: rule.Error, Check: checkRoles,
			Summary: "A role that is granted is among the policy's `allowedRoleDefinitions`.",
			Doc:     "That includes Contributor where CAPZ defaults to it. ASO's `wellKnownName` does not show the role's GUID, and is refused.",
		},
		{
			ID: "policy-location", Severity: rule.Error, Check: checkLocations,
			Summary: "A region that is used is among the policy's `allowedLocations`.",
			Doc:     "Letter case and spaces do not matter, and ASO's `global` is no region.",
		},
		{
			ID: "policy-invalid", Severity: rule.Error, Kinds: []schema.GroupKind{object.PolicyKind}, Check: rule.On(checkPolicy),
			Summary: "An ARMPolicy's selector, scopes and roles are well-formed.",
			Doc: "A scope is an ARM ID whose names may hold `*`. An unknown region is a warning. In files, a scope that " +
				"cannot be read allows nothing, and such a selector picks every namespace.",
		},
	}
	for i := range rules {
		rules[i].Fence, rules[i].BeyondCAPZ = true, true
	}
	return rules
}

// fence is one policy around one object.
type fence struct {
	*rule.Pass
	policy *object.Policy
}

func fences(p *rule.Pass) []fence {
	all := make([]fence, 0, len(p.Policies))
	for _, policy := range p.Policies {
		if p.Auditing || policy.Spec.Mode != v1alpha1.PolicyAudit {
			all = append(all, fence{Pass: p, policy: policy})
		}
	}
	return all
}

// violation only warns on a ClusterClass's template. The objects that are made from it are fenced themselves.
func (f fence) violation(path *field.Path, value, format string, args ...any) *rule.Finding {
	finding := f.Fault(path, f.policy.Name+" "+value, "ARMPolicy %q %s", f.policy.Name, fmt.Sprintf(format, args...)).
		WarnIf(!f.policy.Enforces() || f.Use == resolve.UsedByClusterClass)
	finding.Policy, finding.Forbidden = f.policy.Name, true
	return finding
}

// oneOf names the first few allowed values.
func oneOf(allowed []string) string {
	const shown = 5
	switch more := len(allowed) - shown; {
	case len(allowed) == 0:
		return "none"
	case more > 0:
		return fmt.Sprintf("%s and %d more", strings.Join(allowed[:shown], ", "), more)
	}
	return strings.Join(allowed, ", ")
}

func checkPolicy(p *rule.Pass, policy *object.Policy) {
	spec, selectorPath := &policy.Spec, specPath.Child("namespaceSelector")
	for _, err := range metav1validation.ValidateLabelSelector(&spec.NamespaceSelector, metav1validation.LabelSelectorValidationOptions{}, selectorPath) {
		p.Fault(selectorPath, err, "the selector is not valid: %.300s", err.ErrorBody()).Fix("correct it")
	}
	scopes := func(name string, texts []string) {
		for i, text := range texts {
			if _, err := scope.Parse(text); err != nil {
				p.Fault(specPath.Child(name).Index(i), text, "%.300q is not a scope: %v", text, err).
					Fix("write it like /subscriptions/{subscription}/resourceGroups/team-*")
			}
		}
	}
	scopes("allowedOwners", spec.AllowedOwners)
	scopes("allowedReferences", spec.AllowedReferences)
	scopes("allowedRoleScopes", spec.AllowedRoleScopes)
	for i, role := range spec.AllowedRoleDefinitions {
		if !armid.IsGUID(role) {
			p.Fault(specPath.Child("allowedRoleDefinitions").Index(i), role, "%.100q is not a role's GUID", role).
				Fix("use the name that `az role definition list` prints")
		}
	}
	for i, name := range spec.AllowedLocations {
		if canonical := region.Canonical(name); !slices.Contains(region.Names, canonical) {
			p.Fault(specPath.Child("allowedLocations").Index(i), name, "armguard knows no region %.100q", name).
				Fix("%s", suggest.DidYouMean(canonical, region.Names, "check it with `az account list-locations`")).WarnIf(true)
		}
	}
}

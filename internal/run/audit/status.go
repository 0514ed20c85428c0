package audit

import (
	"cmp"
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/capz-armguard/armguard/api/v1alpha1"
	"github.com/capz-armguard/armguard/internal/check/rule"
	"github.com/capz-armguard/armguard/internal/graph/object"
	"github.com/capz-armguard/armguard/internal/lower/request"
	"github.com/capz-armguard/armguard/internal/target/facts"
)

var (
	subscriptionRules = []string{"arm-id-subscription", "aso-subscription", "owner-subscription"}
	// notAsked are the reasons for not being verified that no one can remove, so Ready goes by what was checked.
	notAsked   = []string{v1alpha1.LookupDisabledReason, v1alpha1.NotCheckedReason}
	worstFirst = []v1alpha1.DependencyState{v1alpha1.DependencyMissing, v1alpha1.DependencyUnknown, v1alpha1.DependencyNotReadable, v1alpha1.DependencyExists}
)

// WriteTo replaces all of a report's status but its Paused condition.
func (a *Assessment) WriteTo(report *v1alpha1.ARMReport) {
	rank := func(f Finding) int {
		switch {
		case f.Severity != rule.Error:
			return 2
		case slices.Contains(subscriptionRules, f.Rule.ID):
			return 0
		}
		return 1
	}
	slices.SortStableFunc(a.Findings, func(x, y Finding) int { return rank(x) - rank(y) })
	slices.SortStableFunc(a.Dependencies, func(x, y Dependency) int {
		return cmp.Or(slices.Index(worstFirst, x.State())-slices.Index(worstFirst, y.State()), cmp.Compare(x.Relation, y.Relation))
	})

	status := &report.Status
	*status = v1alpha1.ARMReportStatus{Conditions: status.Conditions}
	for i, f := range a.Findings {
		if f.Severity == rule.Error {
			status.ErrorCount++
		} else {
			status.WarningCount++
		}
		if i < v1alpha1.MaxListedFindings {
			status.Findings = append(status.Findings, f.Status())
		}
	}
	for i, d := range a.Dependencies {
		if d.State() == v1alpha1.DependencyMissing {
			status.MissingCount++
		} else if d.State() == v1alpha1.DependencyUnknown {
			status.UnknownCount++
		}
		if i < v1alpha1.MaxListedDependencies {
			status.Dependencies = append(status.Dependencies, d.status())
		}
	}

	verified := a.verified()
	for _, condition := range []metav1.Condition{a.ready(status, verified), verified} {
		condition.ObservedGeneration = report.Generation
		condition.Message = Clip(condition.Message)
		meta.SetStatusCondition(&status.Conditions, condition)
	}
}

func (d Dependency) status() v1alpha1.Dependency {
	entry := v1alpha1.Dependency{
		ID:       Clip(d.ID.String()),
		Relation: string(d.Relation),
		Object:   Clip(d.Object.String()),
		Field:    Clip(d.Path.String()),
		State:    d.State(),
	}
	if d.Problem != nil {
		entry.Reason = string(d.Problem.Reason)
		entry.Message = Clip(d.Problem.Text)
	}
	return entry
}

// Describe says what is wrong with a dependency that is not known to exist.
func (d Dependency) Describe() string {
	switch {
	case d.Err != nil:
		return fmt.Sprintf("%s, %s: %v", d.Object, d.Path, d.Problem)
	case d.State() == v1alpha1.DependencyMissing:
		return fmt.Sprintf("%s does not exist", d.ID)
	}
	return fmt.Sprintf("whether %s exists is not known: %v", d.ID, d.Problem)
}

// isLasting is true of a question that Azure has no answer to, whoever asks and however long one waits.
func isLasting(problem *facts.Problem) bool { return problem.Has(facts.NotReadable, facts.NotFound) }

func (a *Assessment) verified() metav1.Condition {
	unknown := func(reason facts.Reason, message string) metav1.Condition {
		return metav1.Condition{Type: v1alpha1.VerifiedCondition, Status: metav1.ConditionUnknown, Reason: string(reason), Message: message}
	}
	if i := slices.IndexFunc(a.Dependencies, func(d Dependency) bool { return d.State() == v1alpha1.DependencyUnknown }); i >= 0 {
		return unknown(a.Dependencies[i].Problem.Reason, a.Dependencies[i].Describe())
	}
	switch problem := a.Unanswered; {
	case problem == nil:
	case isLasting(problem):
		return unknown(v1alpha1.NotCheckedReason, problem.Text)
	default:
		return unknown(problem.Reason, problem.Text)
	}
	if i := slices.IndexFunc(a.Findings, func(f Finding) bool { return f.Rule.OfCoverage }); i >= 0 {
		f := a.Findings[i]
		return unknown(v1alpha1.NotCheckedReason, fmt.Sprintf("%s, %s: %s", object.KeyOf(f.Object), f.Path, f.Problem))
	}
	return metav1.Condition{Type: v1alpha1.VerifiedCondition, Status: metav1.ConditionTrue, Reason: v1alpha1.VerifiedCondition}
}

// ready also sets the severity. It goes by the first entries, which are the worst.
func (a *Assessment) ready(status *v1alpha1.ARMReportStatus, verified metav1.Condition) metav1.Condition {
	ready := metav1.Condition{Type: v1alpha1.ReadyCondition, Status: metav1.ConditionFalse}
	switch {
	case status.ErrorCount > 0:
		first := status.Findings[0]
		status.Severity = v1alpha1.SeverityError
		ready.Reason = v1alpha1.RuleErrorsReason
		ready.Message = fmt.Sprintf("%s, %s: %s", first.Object, first.Field, first.Message)
		if slices.Contains(subscriptionRules, first.Rule) {
			ready.Reason = v1alpha1.SubscriptionMismatchReason
		}
	case status.MissingCount > 0:
		status.Severity = v1alpha1.SeverityWarning
		ready.Reason = v1alpha1.ReferenceNotFoundReason
		ready.Message = a.Dependencies[0].Describe()
		if a.Dependencies[0].Relation == request.OwnedBy {
			ready.Reason = v1alpha1.WaitingForOwnerReason
		}
	case verified.Status != metav1.ConditionTrue && !slices.Contains(notAsked, verified.Reason):
		ready.Status = metav1.ConditionUnknown
		ready.Reason = v1alpha1.NotVerifiedReason
		ready.Message = verified.Message
	default:
		ready.Status = metav1.ConditionTrue
		ready.Reason = v1alpha1.ReadyReason
	}
	return ready
}

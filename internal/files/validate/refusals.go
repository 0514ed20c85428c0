package validate

import (
	"fmt"
	"slices"

	"github.com/capz-armguard/armguard/internal/files/deployer"
	"github.com/capz-armguard/armguard/internal/files/load"
	"github.com/capz-armguard/armguard/internal/model/plan"
)

// followRefusals adds what the deployers do when the API server refuses one of their objects.
func followRefusals(old, current []*member) {
	force(current)
	refusedIn := map[*deployer.Deployer]*member{}
	for _, m := range slices.Backward(current) {
		if m.deployer != nil && m.Made == nil && slices.ContainsFunc(m.Refusals, func(refusal plan.Refusal) bool { return !refusal.IsDoubtful }) {
			refusedIn[m.deployer] = m
		}
	}
	for _, m := range old {
		if m.deployer == nil || m.isUnread() || refusedIn[m.deployer.Next] == nil {
			continue
		}
		// Flux and Helm prune only when they have applied all else, while Argo CD prunes all the same.
		if m.counterpart == nil && m.Removal.Cause == "" && m.deployer.Kind != deployer.Application {
			m.Removal.Condition = plan.JoinConditions(m.Removal.Condition, fmt.Sprintf("once %s is admitted", refusedIn[m.deployer.Next]))
		}
		if fate := m.deployer.Next.Remediate(m.written()); fate.Outcome == deployer.Deleted {
			condition := plan.JoinConditions(fmt.Sprintf("if admission denies %s", refusedIn[m.deployer.Next]), fate.Condition)
			m.remake(plan.Removal{Cause: fate.Reason, Condition: condition, Remedy: fate.Remedy})
		}
	}
}

// remake is for an old member that is deleted, so that any which takes its place is refused only as a new object would be.
func (m *member) remake(removal plan.Removal) {
	if next := m.counterpart; next != nil {
		next.Refusals = slices.DeleteFunc(next.Refusals, func(refusal plan.Refusal) bool { return refusal.IsOfChange })
	}
	m.Removal = removal
	m.unpair()
}

// force deletes each object whose update is refused as invalid, where its deployer answers that by making it anew.
func force(current []*member) {
	forced := map[*load.Entry]plan.Removal{}
	for _, m := range current {
		i := slices.IndexFunc(m.Refusals, func(refusal plan.Refusal) bool { return refusal.IsInvalid })
		if i < 0 || m.deployer == nil || m.counterpart == nil || m.Made != nil {
			continue
		}
		if fate := m.deployer.WriteOf(m.written()).Forced; fate.Outcome == deployer.Deleted {
			forced[m.entry] = plan.Removal{Cause: fmt.Sprintf("%s for %s", fate.Reason, m.Refusals[i].Path), Condition: fate.Condition, Remedy: fate.Remedy}
		}
	}
	for _, m := range current {
		if removal, isForced := forced[m.entry]; isForced && m.counterpart != nil {
			m.counterpart.remake(removal)
		}
	}
}

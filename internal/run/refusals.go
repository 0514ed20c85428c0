package run

import (
	"fmt"
	"slices"

	"github.com/capz-armguard/armguard/internal/graph/object"
	"github.com/capz-armguard/armguard/internal/plan"
	"github.com/capz-armguard/armguard/internal/source/deployer"
	"github.com/capz-armguard/armguard/internal/source/load"
)

// followRefusals adds what the deployers do when the API server refuses one of their objects.
func followRefusals(old, current []*member) {
	force(current)
	refusedIn := map[*deployer.Deployer]*member{}
	for _, m := range slices.Backward(current) {
		if m.deployer != nil && m.GeneratedFrom == nil && slices.ContainsFunc(m.Refusals, func(refusal plan.Refusal) bool { return !refusal.IsDoubtful }) {
			refusedIn[m.deployer] = m
		}
	}
	for _, m := range old {
		if m.deployer == nil || m.isUnread() || refusedIn[m.deployer.Next] == nil {
			continue
		}
		// Flux and Helm prune only when they have applied all else, while Argo CD prunes all the same.
		if m.counterpart == nil && m.Fate.Reason == "" && m.deployer.Kind != deployer.Application {
			m.Fate.Condition = plan.JoinConditions(m.Fate.Condition, fmt.Sprintf("once %s is admitted", refusedIn[m.deployer.Next]))
		}
		if fate := m.deployer.Next.Remediate(m.written()); fate.Outcome == plan.Deleted {
			fate.Condition = plan.JoinConditions(fmt.Sprintf("if admission denies %s", refusedIn[m.deployer.Next]), fate.Condition)
			m.remake(fate)
		}
	}
}

// withoutNamespace returns the deployers that fail, since they go on applying objects to a Namespace that is deleted.
func withoutNamespace(old, current []*member) []plan.Unseen {
	type placed struct{ entrance, namespace string }
	deleted := map[placed]*member{}
	for _, m := range unpaired(old) {
		if m.key().Kind == object.NamespaceKind && !m.IsUncertain && m.Fate.Outcome != plan.Left {
			deleted[placed{entrance: m.Entrance, namespace: m.key().Name}] = m
		}
	}
	for _, m := range current {
		if m.key().Kind == object.NamespaceKind {
			delete(deleted, placed{entrance: m.Entrance, namespace: m.key().Name})
		}
	}
	var failing []plan.Unseen
	isListed := map[*deployer.Deployer]bool{}
	for _, m := range current {
		if namespace := deleted[placed{entrance: m.Entrance, namespace: m.key().Namespace}]; namespace != nil && m.deployer != nil && !isListed[m.deployer] {
			isListed[m.deployer] = true
			failing = append(failing, plan.Unseen{
				Object:    m.entry.Root.Deployer(),
				Reason:    fmt.Sprintf("its sync fails once %s is deleted, since it still applies %s", namespace, m),
				Condition: plan.JoinConditions(namespace.Fate.Condition, "unless something makes the Namespace anew"),
				IsRefused: true,
			})
		}
	}
	return failing
}

// remake is for an old member that is deleted, so that any which takes its place is refused only as a new object would be.
func (m *member) remake(fate plan.Fate) {
	if next := m.counterpart; next != nil {
		next.Refusals = slices.DeleteFunc(next.Refusals, func(refusal plan.Refusal) bool { return refusal.IsOfChange })
	}
	m.Fate = fate
	m.unpair()
}

// force deletes each object whose update is refused as invalid, where its deployer answers that by making it anew.
func force(current []*member) {
	forced := map[*load.Entry]plan.Fate{}
	for _, m := range current {
		i := slices.IndexFunc(m.Refusals, func(refusal plan.Refusal) bool { return refusal.IsInvalid })
		if i < 0 || m.deployer == nil || m.counterpart == nil || m.GeneratedFrom != nil {
			continue
		}
		if fate := m.deployer.WriteOf(m.written()).Forced; fate.Outcome == plan.Deleted {
			fate.Reason = fmt.Sprintf("%s for %s", fate.Reason, m.Refusals[i].Path)
			forced[m.entry] = fate
		}
	}
	for _, m := range current {
		if fate, isForced := forced[m.entry]; isForced && m.counterpart != nil {
			m.counterpart.remake(fate)
		}
	}
}

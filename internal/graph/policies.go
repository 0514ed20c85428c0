package graph

import (
	"context"
	"errors"
	"fmt"

	"github.com/capz-armguard/armguard/internal/graph/object"
)

// resolvePolicies keeps its errors apart, since a policy that cannot be read must not count as none.
func (l *lookup) resolvePolicies(ctx context.Context, subject *Subject) {
	name := subject.Object.GetNamespace()
	if name == "" {
		return
	}
	candidates, err := l.source.Policies(ctx, name)
	if err != nil {
		subject.PoliciesErr = fmt.Errorf("finding the ARMPolicies of namespace %s: %w", name, err)
	}
	if len(candidates) == 0 {
		return
	}
	own := &lookup{source: l.source, errs: new([]error)}
	labels := object.NamespaceLabels(name, get[*object.Meta](ctx, own, object.Key{Kind: object.NamespaceKind, Name: name}))
	subject.PoliciesErr = errors.Join(subject.PoliciesErr, own.err())
	for _, candidate := range candidates {
		if policy, ok := candidate.(*object.Policy); ok && policy.Selects(labels) {
			subject.Policies = append(subject.Policies, policy)
		}
	}
}

package resolve

import (
	"context"
	"slices"

	"github.com/capz-armguard/armguard/internal/object"
)

// resolvePolicies keeps its errors apart, since a policy that cannot be read must not count as none.
func (l *lookup) resolvePolicies(ctx context.Context, subject *Subject) {
	name := subject.Object.GetNamespace()
	if name == "" {
		return
	}
	own, key := &lookup{source: l.source}, object.Key{Kind: object.NamespaceKind, Name: name}
	candidates := linkedInAnyOrder[*object.Policy](ctx, own, object.PolicyKind, key)
	if own.err == nil {
		candidates = append(candidates, linkedInAnyOrder[*object.Policy](ctx, own, object.PolicyKind, object.AnyNamespace)...)
	}
	if len(candidates) > 0 {
		labels := object.NamespaceLabels(name, get[*object.Meta](ctx, own, key))
		subject.Policies = slices.DeleteFunc(candidates, func(p *object.Policy) bool { return !p.Selects(labels) })
	}
	subject.PoliciesErr = own.err
}

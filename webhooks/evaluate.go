package webhooks

import (
	"context"
	"slices"
	"time"

	kerrors "k8s.io/apimachinery/pkg/util/errors"

	"github.com/capz-armguard/armguard/internal/check"
	"github.com/capz-armguard/armguard/internal/graph"
	"github.com/capz-armguard/armguard/internal/graph/object"
	"github.com/capz-armguard/armguard/internal/live/store"
)

// readBudget is how many objects one look at a request may fetch from the API server. Few requests need ten.
const readBudget = 64

// evaluation is what one source makes of a request.
type evaluation struct {
	check.Verdict
	// mayLag is set if an object was not found, and its arrival could refuse the request.
	mayLag bool
	// isUnderPolicy is set if a policy is enforced on the object. It then passes only if all that it names could be read.
	isUnderPolicy bool
	// isOverBudget is set if some Secrets have counted as not known.
	isOverBudget bool
	// lookupErr is about objects that have then counted as not known.
	lookupErr error
	// blockingErr leaves no verdict: the policies could not be read, or the request has ended.
	blockingErr error
}

func (e evaluation) mayRefuse() bool { return e.blockingErr != nil || e.Refuses() }

func (e evaluation) allErrors() error {
	return kerrors.NewAggregate([]error{e.lookupErr, e.blockingErr})
}

// evaluate gives look-ups until the deadline. The rules still run after that, on what is known.
func (g *Guard) evaluate(ctx context.Context, source graph.Source, deadline time.Time, w write) evaluation {
	lookups, cancel := context.WithDeadline(ctx, deadline)
	defer cancel()
	lookups, budget := store.WithBudget(lookups, readBudget)
	resolver := g.resolver(graph.Remembering(source))
	resolver.FindDependents = true
	request := check.Request{WarnOnly: g.WarnOnly || w.isRepair, DryRun: w.isDryRun}
	var newErr, oldErr, policiesErr error
	request.New.Subject, newErr = resolver.Resolve(lookups, w.object)
	if w.old != nil {
		request.Old.Subject, oldErr = resolver.Resolve(lookups, w.old)
	}
	// No policy applies to Cluster API's own kinds. What a topology becomes is checked again when it is made.
	takesPolicies := object.KindOf(w.object).Group != object.CAPIGroup
	if takesPolicies {
		policiesErr = request.New.PoliciesErr
	}

	var change topologyChange
	var rendered []check.Request
	var renderErr, storedErr error
	if needsRendering(w) {
		old, _ := w.old.(*object.Cluster)
		resolver.FindDependents = false
		change, renderErr = renderChange(lookups, resolver, resolver, w.object.(*object.Cluster), old)
		rendered, storedErr = change.requests(lookups)
		request.New.Topology = change.current.Rendering
		request.Old.Topology = change.old.Rendering
	}

	verdict, err := g.evaluateAll(ctx, request, rendered)
	return evaluation{
		Verdict:       verdict,
		mayLag:        change.mayLag() || request.New.Incomplete && (w.old == nil || len(request.New.Policies) > 0),
		isUnderPolicy: takesPolicies && slices.ContainsFunc(request.New.Policies, (*object.Policy).Enforces),
		isOverBudget:  budget.IsExceeded(),
		lookupErr:     kerrors.NewAggregate([]error{newErr, oldErr, renderErr, storedErr}),
		blockingErr:   kerrors.NewAggregate([]error{policiesErr, err}),
	}
}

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
	"github.com/capz-armguard/armguard/internal/run"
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
	// hasEnforcedRule is set if an ARMRule is enforced in the namespace, whatever the kind of the object.
	hasEnforcedRule bool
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
	objects := g.Graph(lookups, source)
	if !w.isOfController {
		objects.SetFacts(g.Target.Facts)
	}
	// No policy applies to Cluster API's own kinds. What a topology becomes is checked again when it is made.
	takesPolicies := object.KindOf(w.object).Group != object.CAPIGroup
	policies, policiesErr := objects.Policies(w.object.GetNamespace())
	request := check.Request{New: objects.Arriving(w.object), WarnOnly: g.WarnOnly || w.isRepair, DryRun: w.isDryRun}
	if w.old != nil {
		request.Old = objects.Arriving(w.old)
	}
	if needsRendering(w) {
		run.Render(lookups, request.New, request.Old)
	}
	verdict, err := g.CheckWrite(ctx, request)
	result := evaluation{
		Verdict:       verdict,
		mayLag:        lacksTemplate(request.New.Topology) || (w.old == nil || len(policies) > 0) && request.New.IsIncomplete(),
		isUnderPolicy: takesPolicies && slices.ContainsFunc(policies, object.Policy.Enforces),
		blockingErr:   err,
	}
	result.hasEnforcedRule = slices.ContainsFunc(policies, isEnforcingRule)
	result.isOverBudget, result.lookupErr = budget.IsExceeded(), objects.Err()
	if takesPolicies {
		result.blockingErr = kerrors.NewAggregate([]error{policiesErr, err})
	} else if request.New.Topology != nil {
		result.lookupErr = kerrors.NewAggregate([]error{policiesErr, result.lookupErr})
	}
	return result
}

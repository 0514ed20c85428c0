//go:build deployers && linux

package deployers

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
)

// order says which deployer runs next. In a cluster they all run at once, and a race decides. Here all are paused but
// one, so that each end of a race is seen every time.
type order struct {
	isReversed bool
	// syncsByHand has someone sync and prune each Application that does not do so by itself.
	syncsByHand bool
}

var (
	// parentsFirst lets a deployer get its new spec before it sees the commit, and a new one take over before an old one ends.
	parentsFirst = order{}
	// childrenFirst is the opposite.
	childrenFirst = order{isReversed: true, syncsByHand: true}
	settingUp     = order{syncsByHand: true}
)

// history is what is known of a deployer or a source.
type history struct {
	// depth is the number of deployers above it, and bornAt the commit at which it appeared.
	depth  int
	bornAt string
	// ranWith is all that it had read when it last ran, and failure why that failed.
	ranWith, failure string
}

// A scenario with more steps than this has deployers that undo each other's work.
const maxSteps = 100

// settle runs deployers until none has anything new to read, and then tries the failed ones once more.
func (r *run) settle(ctx context.Context, o order) (state, error) {
	depth := 0
	hasRetried := false
	for range maxSteps {
		s, err := r.quietState(ctx, depth)
		if err != nil {
			return nil, err
		}
		if sources := r.waiting(s, s.of("GitRepository", "HelmChart")); len(sources) > 0 {
			if err := r.step(ctx, s, sources[0], o); err != nil {
				return nil, err
			}
			continue
		}
		waiting := r.waiting(s, s.deployers())
		if s.isCollecting() {
			waiting = waiting.where(isDeleting)
		}
		if len(waiting) == 0 && (hasRetried || len(r.failures(s)) == 0) {
			return s, nil
		}
		if len(waiting) == 0 {
			hasRetried = true
			r.forgetFailures()
			continue
		}
		next := slices.MinFunc(waiting, func(a, b *unstructured.Unstructured) int { return slices.Compare(r.rank(a, o), r.rank(b, o)) })
		if err := r.step(ctx, s, next, o); err != nil {
			return nil, err
		}
		depth = r.deployers[next.GetUID()].depth + 1
	}
	return nil, errors.New("the deployers do not settle")
}

// quietState waits until Kubernetes has deleted all that it can without a deployer. What is new in it gets the depth.
func (r *run) quietState(ctx context.Context, depth int) (s state, err error) {
	err = poll(ctx, func(ctx context.Context) (_ bool, err error) {
		s, err = r.observe(ctx)
		return !s.isCollecting() || slices.ContainsFunc(s.deployers(), isDeleting), err
	})
	if err != nil {
		return nil, fmt.Errorf("waiting for deletions: %w", err)
	}
	for _, obj := range slices.Concat(s.deployers(), s.of("GitRepository", "HelmChart")) {
		if r.deployers[obj.GetUID()] == nil {
			r.deployers[obj.GetUID()] = &history{depth: depth, bornAt: r.commit}
		}
		// A set may have made it before the set's own turn.
		if len(obj.GetOwnerReferences()) > 0 && r.deployers[obj.GetOwnerReferences()[0].UID] != nil {
			r.deployers[obj.GetUID()].depth = r.deployers[obj.GetOwnerReferences()[0].UID].depth + 1
		}
	}
	return s, nil
}

func (r *run) forgetFailures() {
	for _, h := range r.deployers {
		if h.failure != "" {
			h.ranWith = "nothing"
		}
	}
}

func (r *run) waiting(s, candidates state) state {
	return candidates.where(func(obj *unstructured.Unstructured) bool {
		return isDeleting(obj) || r.deployers[obj.GetUID()].ranWith != r.readBy(s, obj)
	})
}

// readBy changes whenever an object may have something new to do.
func (r *run) readBy(s state, obj *unstructured.Unstructured) string {
	switch key := r.keyOf(obj); {
	case key == "Kustomization/flux-system/flux-system" || key == "Application/argocd/acme-root":
		return fmt.Sprint(r.entryFiles)
	case obj.GetKind() == "GitRepository":
		return fmt.Sprint(r.commit, obj.Object["spec"])
	default:
		return fmt.Sprint(r.commit, obj.Object["spec"], s.inputs())
	}
}

// rank is lowest for the deployer that runs first.
func (r *run) rank(deployer *unstructured.Unstructured, o order) []int {
	h := r.deployers[deployer.GetUID()]
	isOld := h.bornAt != r.commit
	rank := []int{number(isDeleting(deployer)), h.depth, number(isOld)}
	if o.isReversed {
		// A set cannot be paused, and runs whenever one of its Applications does.
		rank = []int{number(isDeleting(deployer)), number(deployer.GetKind() == "ApplicationSet"), number(isOld), h.depth}
	}
	for _, letter := range r.keyOf(deployer) + "\x00" {
		rank = append(rank, int(letter))
	}
	if o.isReversed {
		for i := range rank {
			rank[i] = -rank[i]
		}
	}
	return rank
}

func number(is bool) int {
	if is {
		return 1
	}
	return 0
}

// step lets one deployer or source do its work.
func (r *run) step(ctx context.Context, s state, obj *unstructured.Unstructured, o order) error {
	h := r.deployers[obj.GetUID()]
	isFirstTurn := h.ranWith == ""
	h.ranWith = r.readBy(s, obj)
	var result verdict
	var err error
	switch kind := obj.GetKind(); {
	case isDeleting(obj):
		result.message = "finalized"
		err = r.finalize(ctx, obj)
	case kind == "Application":
		result, err = r.syncApplication(ctx, obj, o.syncsByHand)
	case kind == "ApplicationSet":
		result, err = r.refreshSet(ctx, obj)
	default:
		result, err = r.reconcileFlux(ctx, obj, isFirstTurn)
	}
	if err != nil {
		return fmt.Errorf("%s: %w\n%v\n%s", r.keyOf(obj), err, obj.Object["status"], r.lastLogs())
	}
	h.failure = result.cause()
	r.logf("%s: %s: %s: %.400s", r.id, r.keyOf(obj), cmp.Or(h.failure, "done"), result.message)
	return nil
}

package store

import (
	"context"
	"sync/atomic"
)

// Budget bounds how many objects one request fetches from the API server. Past it, the caches answer, and a Secret is
// not known.
type Budget struct {
	left atomic.Int64
}

type budgetKey struct{}

// WithBudget returns a context in which the store fetches at most so many objects.
func WithBudget(ctx context.Context, reads int64) (context.Context, *Budget) {
	budget := &Budget{}
	budget.left.Store(reads)
	return context.WithValue(ctx, budgetKey{}, budget), budget
}

// IsExceeded reports whether any object was not fetched for want of budget.
func (b *Budget) IsExceeded() bool { return b.left.Load() < 0 }

// spend reports whether ctx allows one more read.
func spend(ctx context.Context) bool {
	budget, isLimited := ctx.Value(budgetKey{}).(*Budget)
	return !isLimited || budget.left.Add(-1) >= 0
}

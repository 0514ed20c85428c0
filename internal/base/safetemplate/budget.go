package safetemplate

import (
	"context"
	"errors"
	"reflect"
)

// ErrOverBudget is for work that would take more than its budget.
var ErrOverBudget = errors.New("it would take too much time or memory")

// Budget is what some templates may cost together, roughly in bytes that they read or make. It is for one goroutine.
type Budget struct {
	ctx  context.Context
	left float64
	err  error
	// whole is the budget that this is a part of, if any.
	whole *Budget
}

// NewBudget returns a budget that also ends with ctx.
func NewBudget(ctx context.Context, size int) *Budget {
	return &Budget{ctx: ctx, left: float64(size)}
}

// Part returns a smaller budget, whose costs this one pays too.
func (b *Budget) Part(size int) *Budget {
	return &Budget{ctx: b.ctx, left: float64(size), whole: b}
}

// Spend takes a cost off the budget. Once it has failed, it always does.
func (b *Budget) Spend(cost int) error { return b.spend(float64(cost)) }

// spend takes a float, so that no product of sizes can overflow.
func (b *Budget) spend(cost float64) error {
	b.left -= max(cost, 0)
	if b.err == nil && b.left < 0 {
		b.err = ErrOverBudget
	}
	if b.err == nil && b.whole != nil {
		b.err = b.whole.spend(cost)
	} else if b.err == nil {
		b.err = b.ctx.Err()
	}
	return b.err
}

// Weigh spends the size that a value has when it is written out. It stops early, even if the value holds itself.
func (b *Budget) Weigh(value any) error { return b.weigh(reflect.ValueOf(value), 0) }

const (
	valueCost = 16
	maxDepth  = 100
)

func (b *Budget) weigh(value reflect.Value, depth int) error {
	if value.Kind() == reflect.Interface {
		value = value.Elem()
	}
	if depth > maxDepth {
		return b.spend(b.left + 1)
	}
	// The depth pays for indentation.
	if err := b.Spend(valueCost + depth); err != nil {
		return err
	}
	switch value.Kind() {
	case reflect.String:
		return b.Spend(value.Len())
	case reflect.Slice:
		for i := 0; i < value.Len() && b.err == nil; i++ {
			_ = b.weigh(value.Index(i), depth+1) // The budget keeps the error.
		}
	case reflect.Map:
		for entry := value.MapRange(); b.err == nil && entry.Next(); {
			_ = b.weigh(entry.Key(), depth+1)
			_ = b.weigh(entry.Value(), depth+1)
		}
	}
	return b.err
}

package controllers

import (
	"context"
	"slices"
	"time"

	"k8s.io/client-go/util/workqueue"

	"github.com/capz-armguard/armguard/internal/graph/object"
	"github.com/capz-armguard/armguard/internal/live/store"
	"github.com/capz-armguard/armguard/internal/run/audit"
)

// Foresight has Azure asked about each stored cluster and group before a webhook needs the answers. It runs on every replica.
type Foresight struct {
	Store   *store.Store
	Auditor *audit.Auditor
	// Period is how often each object's questions are renewed.
	Period time.Duration
}

// NeedLeaderElection is false, since every replica serves the webhooks.
func (*Foresight) NeedLeaderElection() bool { return false }

// Start runs until ctx ends.
func (f *Foresight) Start(ctx context.Context) error {
	queue := workqueue.NewTypedDelayingQueue[object.Key]()
	defer context.AfterFunc(ctx, queue.ShutDown)()
	enqueue := func(obj object.Object) {
		if slices.Contains(audit.PlacingKinds, object.KindOf(obj)) {
			queue.AddAfter(object.KeyOf(obj), settleTime)
		}
	}
	f.Store.OnChange(enqueue)
	for _, kind := range audit.PlacingKinds {
		for _, obj := range f.Store.OfKind(kind, "") {
			enqueue(obj)
		}
	}
	for key, isOver := queue.Get(); !isOver; key, isOver = queue.Get() {
		switch stored, err := f.Store.Get(ctx, key); {
		case err != nil || f.Store.Ready() != nil:
			queue.AddAfter(key, settleTime)
		case stored != nil:
			f.Auditor.Foresee(ctx, stored)
			queue.AddAfter(key, f.Period)
		}
		queue.Done(key)
	}
	return nil
}

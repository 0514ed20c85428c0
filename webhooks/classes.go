package webhooks

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	kerrors "k8s.io/apimachinery/pkg/util/errors"

	"github.com/capz-armguard/armguard/internal/check"
	"github.com/capz-armguard/armguard/internal/check/rule"
	"github.com/capz-armguard/armguard/internal/graph"
	"github.com/capz-armguard/armguard/internal/graph/object"
	"github.com/capz-armguard/armguard/internal/run"
)

const (
	maxBrokenClusters = 5
	classTimeout      = 2 * time.Second
)

// brokenClusters warns of the stored Clusters that get new errors from a write of their class. It never denies, since
// their own edits may be on their way. old is nil for a create.
func (g *Guard) brokenClusters(ctx context.Context, class *object.ClusterClass, old object.Object) []string {
	if object.ProviderOf(class) != object.Azure {
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, classTimeout)
	defer cancel()
	before := g.Graph(ctx, g.Cache)
	now := before.With(class)
	if old != nil {
		before = before.With(old)
	}
	clusters := now.Linked(object.ClusterKind, object.KeyOf(class))
	err := now.Err()
	var warnings, gaps []string
	broken, checked := 0, 0
	for _, obj := range clusters {
		cluster, isDecoded := obj.(*object.Cluster)
		if !isDecoded || cluster.DeletionTimestamp != nil {
			checked++
			continue
		}
		var verdict check.Verdict
		if verdict, err = g.underClass(ctx, now.Node(cluster), before.Node(cluster), old != nil); err != nil {
			break
		}
		checked++
		gap := slices.IndexFunc(verdict.Decisions, func(f *check.Decision) bool { return f.Rule.OfCoverage })
		if gap >= 0 && gaps == nil && !verdict.Refuses() {
			gaps = []string{warning(fmt.Sprintf("%s was not fully checked: %s", object.KeyOf(cluster), verdict.Decisions[gap].Problem))}
		}
		i := slices.IndexFunc(verdict.Decisions, func(f *check.Decision) bool { return f.Severity == rule.Error })
		if i < 0 {
			continue
		}
		broken++
		if broken <= maxBrokenClusters {
			f := verdict.Decisions[i]
			warnings = append(warnings, warning(fmt.Sprintf("this breaks %s: [%s] %s", object.KeyOf(cluster), f.Rule.ID, f.FullMessage())))
		}
	}
	if more := broken - maxBrokenClusters; more > 0 {
		warnings = append(warnings, warning(fmt.Sprintf("this breaks %d more Clusters; `armguard validate --old` lists them all", more)))
	}
	if err != nil {
		warnings = append(warnings, warning(fmt.Sprintf("only %d of the class's %d Clusters were checked: %v", checked, len(clusters), err)))
	}
	return append(warnings, gaps...)
}

// underClass evaluates a stored Cluster as if the change of its class were an update of its own.
func (g *Guard) underClass(ctx context.Context, now, before *graph.Node, isEdit bool) (check.Verdict, error) {
	if isEdit {
		run.Render(ctx, now, before)
	} else {
		run.Render(ctx, now, nil)
	}
	verdict, err := g.CheckWrite(ctx, check.Request{New: now, Old: before})
	if ctx.Err() != nil {
		return check.Verdict{}, errors.New("the time for that is up")
	}
	_, policiesErr := now.Graph.Policies(now.Object.GetNamespace())
	return verdict, kerrors.NewAggregate([]error{now.Graph.Err(), policiesErr, err})
}

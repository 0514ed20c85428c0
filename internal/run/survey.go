package run

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/capz-armguard/armguard/internal/arm/armid"
	"github.com/capz-armguard/armguard/internal/graph"
	"github.com/capz-armguard/armguard/internal/graph/object"
	"github.com/capz-armguard/armguard/internal/lower"
	"github.com/capz-armguard/armguard/internal/lower/rights"
	"github.com/capz-armguard/armguard/internal/lower/sent"
	"github.com/capz-armguard/armguard/internal/source/load"
	"github.com/capz-armguard/armguard/internal/target/facts"
)

// Reach is where in Azure some objects are.
type Reach struct {
	// Subscriptions are by their IDs in lower case.
	Subscriptions map[string]*Presence
	// Unplaced are the credentials whose subscription is not known.
	Unplaced sets.Set[string]
}

// Presence is what the objects have in one subscription.
type Presence struct {
	Regions sets.Set[string]

	cloud  string
	groups sets.Set[string]
	own    []armid.ID
}

// In returns that of a subscription, and adds one if there is none.
func (r *Reach) In(subscription string) *Presence {
	subscription = strings.ToLower(subscription)
	if r.Subscriptions[subscription] == nil {
		r.Subscriptions[subscription] = &Presence{Regions: sets.New[string](), groups: sets.New[string]()}
	}
	return r.Subscriptions[subscription]
}

// footprint is one request's part of a Reach.
type footprint struct {
	by                   facts.Credential
	subscription, region string
	groups               []string
	id                   armid.ID
	hasID                bool
}

// Explore asks the target's facts all that the driver's rules do about a set, and says where its objects are.
func (d *Driver) Explore(ctx context.Context, set *load.Set, options Options) (*Reach, error) {
	reach := &Reach{Subscriptions: map[string]*Presence{}, Unplaced: sets.New[string]()}
	_, err := eachScope(ctx, d, set, options, "Asking Azure about the objects", footprintsOf, func(nodes []*graph.Node, all [][]footprint) {
		for _, f := range slices.Concat(all...) {
			reach.add(f)
		}
		// A credential that nothing uses yet is there for what comes next.
		if len(nodes) > 0 {
			for _, subscription := range rights.Subscriptions(nodes[0].Graph) {
				reach.In(subscription)
			}
		}
	})
	return reach, err
}

func (r *Reach) add(f footprint) {
	if f.subscription == "" {
		r.Unplaced.Insert(f.by.String())
		return
	}
	presence := r.In(f.subscription)
	presence.cloud = cmp.Or(presence.cloud, f.by.Cloud)
	presence.Regions.Insert(f.region).Delete("", "global")
	presence.groups.Insert(f.groups...).Delete("")
	if f.hasID {
		presence.own = append(presence.own, f.id)
	}
}

func footprintsOf(n *graph.Node, _ *load.Entry) (all []footprint) {
	for _, each := range lower.Requests(n) {
		r := sent.Of(n, each)
		f := footprint{by: r.Azure.By, subscription: r.Subscription, groups: []string{strings.ToLower(r.Group())}, id: r.ID}
		if r.IsSent() && r.Type != "" {
			if location := r.Text("location"); location.IsSet() {
				f.region = facts.Plain(location.Text)
			}
			f.hasID = r.HasID()
		}
		if r.ASO != nil && object.KindOf(r.ASO) == object.ManagedClusterKind && !n.Graph.IsVariable(r.ASO.Placement().NodeGroup) {
			f.groups = append(f.groups, strings.ToLower(r.ASO.Placement().NodeGroup))
		}
		if r.IsSent() || r.Subscription != "" {
			all = append(all, f)
		}
	}
	return all
}

// surveyWorkers mostly wait for Azure.
const surveyWorkers = 8

// Survey asks about one subscription what a later change of the objects may need, and what a plan does.
func (d *Driver) Survey(ctx context.Context, subscription string, presence *Presence) error {
	azure := facts.Facts{Source: d.Target.Facts, By: facts.Credential{Cloud: presence.cloud}}
	if azure.Subscription(subscription).Problem.LacksSubscription() {
		return ctx.Err()
	}
	steps := slices.Concat(azure.Offers(subscription, sets.List(presence.Regions), facts.Namespaces()), azure.Inventory(subscription))
	steps = append(steps, func() { d.Target.AzurePolicyIn(azure, subscription) })
	for _, group := range slices.Sorted(maps.Keys(presence.groups)) {
		if armid.CheckGroupName(group) == nil {
			steps = append(steps, func() { azure.Contents(subscription, group); azure.Locks(subscription, group) })
		}
	}
	for _, id := range presence.own {
		steps = append(steps, func() {
			if existing := azure.Resource(id); existing.Problem == nil && id.Type.Is(armid.AKSCluster) {
				azure.UpgradeProfile(id)
			}
		})
	}
	d.Progress.Begin("Asking Azure about "+subscription, len(steps))
	var workers errgroup.Group
	workers.SetLimit(surveyWorkers)
	for _, step := range steps {
		workers.Go(func() error {
			defer d.Progress.Step()
			if ctx.Err() == nil {
				step()
			}
			return ctx.Err()
		})
	}
	return workers.Wait()
}

package plan

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/capz-armguard/armguard/internal/arm/armid"
	"github.com/capz-armguard/armguard/internal/arm/region"
	"github.com/capz-armguard/armguard/internal/base/wildcard"
	"github.com/capz-armguard/armguard/internal/lower/request"
	"github.com/capz-armguard/armguard/internal/lower/sent"
	"github.com/capz-armguard/armguard/internal/target/facts"
)

// This file is about what Azure has, and no manifest does.

// azure returns the facts about a resource's subscription, if there are any.
func (r *resource) azure() (_ facts.Facts, subscription string, isKnown bool) {
	n := r.definedIn.Node
	subscription = facts.SubscriptionOf(r.id)
	if n.Graph.Facts == nil || !armid.IsGUID(subscription) || r.isStandIn {
		return facts.Facts{}, "", false
	}
	return facts.Facts{Source: n.Graph.Facts, By: n.SenderCredential(r.ASO)}, subscription, true
}

// findExisting turns a creation into what it is for a resource that Azure has already.
func (c *comparison) findExisting() {
	for _, created := range c.changes {
		res := created.resource
		if _, _, isKnown := res.azure(); created.Action != Create || !isKnown || len(c.old.same(res)) > 0 {
			continue
		}
		isFoundByItself := res.Lifecycle == request.CreateIfMissing && (res.Type == armid.ResourceGroup || res.Type == armid.VirtualNetwork)
		switch existing := sent.Of(res.definedIn.Node, res.Request).Existing(); {
		case existing.IsMissing() && isFoundByItself && existing.Outdated.IsZero():
			created.Condition = strings.TrimPrefix(strings.TrimPrefix(created.Condition, unlessItExists), ", and ")
		case existing.Problem != nil:
		case !existing.Outdated.IsZero():
			created.Condition = JoinConditions(created.Condition, "unless it is still there, as it was on "+facts.DateOf(existing.Outdated))
		case res.Lifecycle == request.CreateIfMissing:
			created.Action, created.Condition, created.Reason = Ignored, "", "it exists in Azure, and CAPZ uses it as it is"
		default:
			takeOver(created, existing.Value)
		}
	}
}

func takeOver(taken *Change, existing *facts.Resource) {
	res := taken.resource
	taken.Action, taken.Machines = Update, 0
	taken.Reason = "this is a takeover: it exists in Azure, so it is overwritten with what the object says, and deleted with that"
	taken.markTakeover()
	// A snapshot has few fields, so more may differ.
	for _, field := range []struct{ property, was string }{{"kind", existing.Kind}, {"location", existing.Location}, {"sku.name", existing.SKU.Name}} {
		names := strings.Split(field.property, ".")
		value := res.BodyWithoutSecrets().Get(names[0], names[1:]...)
		is, _ := value.Raw().(string)
		if field.was == "" || !value.IsSet() || !value.HasPlace() || region.Canonical(is) == region.Canonical(field.was) {
			continue
		}
		taken.Fields = append(taken.Fields, Field{Object: value.Place().Object, Path: value.Place().Path, Old: field.was, New: is, Properties: []string{field.property}})
		if field.property == "location" {
			taken.Action, taken.Reason = Refused, fmt.Sprintf("it exists in Azure in %.64q, and cannot move", field.was)
		}
	}
}

// deleteStrangers adds all else that Azure lists in a group that is deleted.
func (c *comparison) deleteStrangers() {
	isDeletion := func(each *Change) bool { return each.Action == Delete || each.Action == Replace }
	groups := slices.DeleteFunc(slices.Clone(c.changes), func(each *Change) bool { return !isDeletion(each) || each.Type != armid.ResourceGroup })
	if len(groups) == 0 || groups[0].resource.definedIn.Graph.Facts == nil {
		return
	}
	// An ID with a star stands for one of each machine.
	listed, patterns := map[string]bool{}, []string{}
	for _, each := range c.changes {
		if listed[strings.ToLower(each.ID)] = listed[strings.ToLower(each.ID)] || isDeletion(each); isDeletion(each) && strings.Contains(each.ID, request.Random) {
			patterns = append(patterns, each.ID)
		}
	}
	for _, group := range groups {
		azure, subscription, isKnown := group.resource.azure()
		if !isKnown || strings.ContainsAny(group.ID, "{"+request.Random) {
			continue
		}
		contents := azure.Contents(subscription, path.Base(group.ID))
		if contents.Problem != nil {
			if !contents.IsMissing() {
				group.addReason("what else it holds is not known, since " + contents.Problem.Text)
			}
			continue
		}
		for _, stranger := range contents.Value.Value {
			id, err := armid.Parse(stranger.ID)
			if key := strings.ToLower(stranger.ID); listed[key] || wildcard.MatchAny(patterns, key) {
				continue
			}
			listed[strings.ToLower(stranger.ID)] = true
			res := group.resource.definedIn.resourceAt(id.Type, stranger.ID)
			res.Err, res.Outline, res.Path = err, func() string { return stranger.ID }, group.resource.Path
			deleted := c.add(Delete, res, fmt.Sprintf("Azure has it in %s, which is deleted, and no manifest has it", describe(group.resource)))
			deleted.Condition, deleted.cause = conditionOf(res, group), group
			if !contents.Outdated.IsZero() {
				deleted.Condition = JoinConditions(deleted.Condition, "if it is still there, as it was on "+facts.DateOf(contents.Outdated))
			}
		}
	}
}

package denials

import (
	"cmp"
	"strings"

	"github.com/capz-armguard/armguard/internal/arm/armid"
	"github.com/capz-armguard/armguard/internal/arm/azurepolicy"
	"github.com/capz-armguard/armguard/internal/base/memo"
	"github.com/capz-armguard/armguard/internal/graph"
	"github.com/capz-armguard/armguard/internal/graph/object"
	"github.com/capz-armguard/armguard/internal/lower/aso"
	"github.com/capz-armguard/armguard/internal/lower/request"
	"github.com/capz-armguard/armguard/internal/lower/sent"
)

// This file finds the resource group and the subscription that a request goes to, for the definitions that read their tags or the
// like. A group that ASO manages is as the input has it. CAPZ leaves one alone that exists already, so any other is as Azure has it.

func (s *subject) holder(id string) any {
	if !strings.Contains(strings.ToLower(id), "/resourcegroups/") {
		return s.inAzure(id)
	}
	group := managedGroups(s.node.Graph)[strings.ToLower(id)]
	if s.ASO != nil {
		// This finds it without its subscription too.
		if chain, _ := s.ASO.Chain(); isManagedGroup(chain[len(chain)-1]) {
			group = chain[len(chain)-1]
		}
	}
	if group == nil {
		return s.inAzure(id)
	}
	return memo.Get(&group.Memo, s.policy.Value.Evaluator, func() any {
		own := &subject{node: s.node, Request: aso.Request(group, request.AsReported), policy: s.policy}
		return s.policy.Value.Changed(own.request())
	})
}

// inAzure returns a group or a subscription as a body, or nil.
func (s *subject) inAzure(text string) any {
	id, err := armid.Parse(text)
	if err != nil || s.node.Graph.Facts == nil {
		return nil
	}
	found := sent.Of(s.node, s.Request).Azure.Resource(id)
	if found.Problem != nil {
		return nil
	}
	s.holderOutdated = cmp.Or(found.Outdated, s.holderOutdated)
	body, tags := map[string]any{}, map[string]any{}
	for name, value := range found.Value.Tags {
		if body["tags"], tags[name] = tags, value; value == azurepolicy.Withheld {
			tags[name] = &azurepolicy.Unknown{Cause: azurepolicy.InAzure, What: "a tag that the snapshot leaves out, since it may be secret", IsPresent: true}
		}
	}
	held := found.Value
	for name, value := range map[string]string{"location": held.Location, "managedBy": held.ManagedBy, "tenantId": held.TenantID, "displayName": held.DisplayName} {
		if value != "" {
			body[name] = value
		}
	}
	return body
}

func isManagedGroup(r *graph.Resource) bool {
	return object.KindOf(r) == object.ResourceGroupKind && aso.LifecycleOf(r.ReconcilePolicy()) != request.ReadOnly && !r.IsMadeByCAPZ()
}

// managedGroups are by their IDs in lower case. One that two objects stand for is nil, since either may win.
func managedGroups(g *graph.Graph) map[string]*graph.Resource {
	return memo.Get(&g.Memo, "managed groups", func() map[string]*graph.Resource {
		groups := map[string]*graph.Resource{}
		for _, n := range g.Nodes {
			if _, isHolder := n.Object.(*object.ASOManaged); !isHolder && n.Key().Kind != object.ResourceGroupKind || n.Use() == graph.UsedByClusterClass {
				continue
			}
			for _, r := range n.Resources() {
				if own := aso.Request(r, request.AsReported); own.Type == armid.ResourceGroup && own.Err == nil && isManagedGroup(r) {
					id := strings.ToLower(own.ID.String())
					if _, isRepeat := groups[id]; isRepeat {
						r = nil
					}
					groups[id] = r
				}
			}
		}
		return groups
	})
}

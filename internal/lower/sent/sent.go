// Package sent puts an object's requests and references beside what Azure says of them. The rules, the plan and the reports share it.
package sent

import (
	"path"
	"slices"
	"strings"

	"github.com/capz-armguard/armguard/internal/arm/armid"
	"github.com/capz-armguard/armguard/internal/base/wildcard"
	"github.com/capz-armguard/armguard/internal/doc"
	"github.com/capz-armguard/armguard/internal/graph"
	"github.com/capz-armguard/armguard/internal/graph/object"
	"github.com/capz-armguard/armguard/internal/graph/redact"
	"github.com/capz-armguard/armguard/internal/graph/variables"
	"github.com/capz-armguard/armguard/internal/lower/aso"
	"github.com/capz-armguard/armguard/internal/lower/request"
	"github.com/capz-armguard/armguard/internal/target/facts"
)

// Request is one with the facts that its sender's credential gets.
type Request struct {
	*request.Request
	Node  *graph.Node
	Azure facts.Facts
	// Subscription is empty if it is not known.
	Subscription string
}

// Of takes a request of a node. Azure may be asked only if the graph has facts.
func Of(n *graph.Node, r *request.Request) Request {
	sent := Request{Request: r, Node: n, Azure: facts.Facts{Source: n.Graph.Facts, By: n.SenderCredential(r.ASO)}, Subscription: r.ID.Subscription}
	if r.Err != nil {
		sent.Subscription = facts.SubscriptionOf(r.Address())
	}
	if !armid.IsGUID(sent.Subscription) {
		sent.Subscription = ""
	}
	return sent
}

// Group is the name of the resource group, or empty if there is none or it is not known.
func (r Request) Group() string {
	if group := GroupIn(r.Address()); r.Subscription != "" && r.isKnown(group) {
		return group
	}
	return ""
}

// GroupIn is Group for an address.
func GroupIn(address string) string {
	const at = 4
	segments := strings.Split(address, "/")
	if len(segments) <= at || !strings.EqualFold(segments[at-1], "resourceGroups") || strings.ContainsAny(segments[at], "{"+request.Random) {
		return ""
	}
	return segments[at]
}

func (r Request) isKnown(text string) bool {
	return !strings.ContainsAny(text, "{"+request.Random) && !r.Node.Graph.IsVariable(text) && r.Node.EnclosingTopology().WithoutRandom(text, "") == text
}

// HasID is false if any part is not known, or is one that Cluster API makes up.
func (r Request) HasID() bool { return r.Err == nil && r.isKnown(r.ID.String()) }

// Scope is the ID, or for a name that a controller makes up that of the nearest resource above. It is empty if more is not known.
func (r Request) Scope() string {
	if r.Subscription == "" || r.Node.Graph.IsVariable(r.Address()) || strings.Contains(path.Dir(r.Address()), "{") {
		return ""
	}
	for scope := r.Address(); len(scope) > 1; scope = path.Dir(scope) {
		if _, err := armid.Parse(scope); err == nil && r.isKnown(scope) {
			return scope
		}
	}
	return facts.ScopeOf(r.Subscription)
}

var errNoID = &facts.Problem{Reason: facts.IDNotKnown, Text: "its ID is not known"}

// Existing is the resource as Azure has it.
func (r Request) Existing() facts.Fact[facts.Resource] {
	if !r.HasID() {
		return facts.Fact[facts.Resource]{Problem: errNoID}
	}
	return r.Azure.Resource(r.ID)
}

// Pattern is the address with a star for what Cluster API makes up.
func (r Request) Pattern() string {
	return r.Node.EnclosingTopology().WithoutRandom(r.Address(), request.Random)
}

// MayExistUnseen reports whether Azure may have the resource although Existing cannot find it, since its ID is not known. That
// is false for machines that come and go, and in a running cluster, where all that exists has its name.
func (r Request) MayExistUnseen() bool {
	if r.HasID() || r.Machines() != nil || r.Node.Graph.IsLive {
		return false
	}
	if r.Err != nil || r.Group() == "" || r.Node.Graph.IsVariable(r.Address()) {
		return true
	}
	// A group's list has a cluster, but not its pools.
	const topLevel = 9
	segments := strings.SplitN(r.Pattern(), "/", topLevel+1)
	pattern, all := strings.Join(segments[:min(len(segments), topLevel)], "/"), r.Azure.Contents(r.Subscription, r.Group())
	if all.Problem != nil {
		return !all.IsMissing()
	}
	return slices.ContainsFunc(all.Value.Value, func(listed *facts.Resource) bool { return wildcard.Match(pattern, listed.ID) })
}

// Text returns a value of the body.
func (r Request) Text(name string, more ...string) (text doc.Text) {
	text.Fill(r.Body().Get(name, more...))
	return text
}

// Location is the region that the request names. That of an agent pool is its cluster's, and has no place if only Azure knows it.
func (r Request) Location() (location doc.Text) {
	if !r.Type.Is(armid.AgentPool) {
		return r.Text("location")
	}
	switch cluster := r.Node.Cluster(); {
	case r.ASO != nil && r.ASO.Parent() != nil:
		location.Fill(aso.Body(r.ASO.Parent()).Get("location"))
	case r.ASO != nil && r.ASO.Owner.ARMID != "":
		if id, err := armid.Parse(r.ASO.Owner.ARMID); err == nil && r.isKnown(id.String()) {
			if owner := r.Azure.Resource(id); owner.Problem == nil {
				location.Text = owner.Value.Location
			}
		}
	case cluster.AKS != nil:
		location.Fill(r.Node.Graph.ViewsOf(cluster.AKS).Field(&cluster.AKS.Spec.Location))
	}
	return location
}

// Machines returns the deployment or control plane if the request stands for one of each of its machines, and otherwise nil.
func (r Request) Machines() *object.MachineGroup {
	group, _ := r.Node.Object.(*object.MachineGroup)
	return group
}

// Cause is the field that makes a controller send the request.
func (r Request) Cause() doc.Value {
	if group := r.Machines(); group != nil {
		return r.Node.Value().At(group.InfrastructurePath)
	}
	if body := r.Body(); body.Document != nil {
		return body
	}
	return r.Node.Value().At(object.SpecPath)
}

// Name says briefly what the request is for, as in "subnets/nodes".
func (r Request) Name() string {
	return path.Base(string(r.Type)) + "/" + variables.Plain(path.Base(redact.ID(r.Pattern())))
}

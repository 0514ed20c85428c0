package subscription

import (
	"errors"
	"slices"

	"github.com/capz-armguard/armguard/internal/arm/armid"
	"github.com/capz-armguard/armguard/internal/arm/region"
	"github.com/capz-armguard/armguard/internal/base/memo"
	"github.com/capz-armguard/armguard/internal/check/rule"
	"github.com/capz-armguard/armguard/internal/doc"
	"github.com/capz-armguard/armguard/internal/graph/object"
	"github.com/capz-armguard/armguard/internal/lower/request"
	"github.com/capz-armguard/armguard/internal/lower/sent"
	"github.com/capz-armguard/armguard/internal/target/facts"
)

// This file is about what must be there before a request: its subscription, its owner and what it refers to.

// placed returns the requests whose subscription is known, and not known to be missing.
func placed(p *rule.Pass) []sent.Request {
	return memo.Get(&p.Memo, "placed requests", func() []sent.Request {
		return slices.DeleteFunc(slices.Clone(p.Outgoing()), func(r sent.Request) bool {
			return r.Subscription == "" || r.Azure.Subscription(r.Subscription).Problem.LacksSubscription()
		})
	})
}

var errNoSubscription = &facts.Problem{Reason: facts.IDNotKnown, Text: "the input does not show its subscription"}

// checkPlacement says once for each credential that no rule could ask about a request.
func checkPlacement(p *rule.Pass) {
	for _, r := range p.Outgoing() {
		var unfilled *armid.UnfilledError
		var lacking *request.NoCredentialError
		if r.Subscription != "" || r.Err == nil || !errors.As(r.Err, &lacking) && !errors.As(r.Err, &unfilled) || p.Graph.IsVariable(r.Address()) {
			continue // Any other cause has a finding of its own.
		}
		if cause := r.Azure.By.String(); !p.HasReported(cause) {
			finding := p.Unanswered(r.Cause(), errNoSubscription, "%s was not checked against Azure", r.Name()).Keyed(cause).OncePer(cause)
			if lacking != nil {
				finding.Fix("add the credential to the input, or the namespace to the setting subscriptions")
			}
		}
	}
}

func checkSubscription(p *rule.Pass) {
	for _, r := range p.Outgoing() {
		if r.Subscription == "" || p.HasReported(facts.ScopeOf(r.Subscription)) {
			continue
		}
		var finding *rule.Finding
		found := r.Azure.Subscription(r.Subscription)
		switch {
		case found.Problem.LacksSubscription():
			finding = p.At(subscriptionField(r), "the subscription %s does not exist", r.Subscription).Fix("correct its ID; `az account list` prints those that you can use")
		case found.Problem == nil && slices.Contains([]string{"Disabled", "Warned", "Deleted"}, found.Value.State):
			finding = p.At(subscriptionField(r), "the subscription %s has the state %s, in which it takes no write", r.Subscription, found.Value.State).
				Fix("have it enabled again, or use another")
		default:
			continue // The rules that need an answer say that there is none.
		}
		finding.Keyed(facts.ScopeOf(r.Subscription)).OncePer(facts.ScopeOf(r.Subscription)).AsOf(found.Outdated)
	}
}

// subscriptionField is the one that a request's subscription follows from, or the nearest that is in no Secret.
func subscriptionField(r sent.Request) doc.Value {
	cluster := r.Node.SendingCluster()
	switch {
	case r.ASO != nil && r.ASO.Owner.ARMID != "":
		return r.Node.Value().At(r.ASO.OwnerValuePath())
	case r.ASO == nil && cluster.SelfManaged != nil:
		return r.Node.Graph.ViewsOf(cluster.SelfManaged).Field(&cluster.SelfManaged.Spec.SubscriptionID)
	case r.ASO == nil && cluster.AKS != nil:
		return r.Node.Graph.ViewsOf(cluster.AKS).Field(&cluster.AKS.Spec.SubscriptionID)
	}
	return r.Cause()
}

func checkDependencies(p *rule.Pass) {
	for _, d := range sent.Dependencies(p.Node, p.Node, func(r request.Resource) bool { return p.Created().Has(r.ID) }) {
		at := p.Value().At(d.Path)
		switch {
		case d.Problem == nil:
		case d.Err != nil:
			p.Unanswered(at, d.Problem, "this was not looked up").Keyed(d.Written)
		case !d.IsMissing():
			p.Unanswered(at, d.Problem, "whether %q exists is not known", d.ID).Keyed(d.ID)
		case !d.Problem.LacksSubscription() || !sendsTo(p, d.ID.Subscription):
			finding := p.At(at, "%q does not exist: %v", d.ID, d.Problem).Fix("create it first, or correct the ID").Keyed(d.ID).AsOf(d.Outdated).WarnIf(d.IsInferred)
			if cluster := p.Cluster().SelfManaged; cluster != nil && d.Use == request.WithNetwork {
				finding.See(p.FieldOf(cluster, &cluster.Spec.NetworkSpec.Subnets), "the subnets that the cluster creates")
			}
		}
	}
}

// sendsTo reports whether azure-subscription speaks for a subscription that does not exist.
func sendsTo(p *rule.Pass, subscription string) bool {
	return slices.ContainsFunc(p.Outgoing(), func(r sent.Request) bool {
		return armid.SameName(r.Subscription, subscription) && r.Azure.Subscription(subscription).Problem.LacksSubscription()
	})
}

func checkRegions(p *rule.Pass) {
	wanted := region.Canonical(p.Cluster().Placement().Location)
	if wanted == "" {
		return
	}
	for _, d := range sent.Dependencies(p.Node, p.Node, func(r request.Resource) bool { return !mustShareRegion(p, r) || p.Created().Has(r.ID) }) {
		if d.Problem != nil {
			continue
		}
		if found := region.Canonical(d.Value.Location); armid.Conflict(found, wanted) {
			p.At(p.Value().At(d.Path), "%q is in %.64q, but the cluster is in %.64q", d.ID, found, wanted).
				Fix("use one in the cluster's region").Keyed(d.ID.String() + " " + wanted).AsOf(d.Outdated)
		}
	}
}

var regional = []armid.Type{armid.DiskEncryptionSet, armid.Image, armid.CapacityReservationGroup, armid.PublicIP, armid.PublicIPPrefix, armid.VirtualNetwork}

// mustShareRegion leaves out the fields that take a resource of any type or from any region.
func mustShareRegion(p *rule.Pass, r request.Resource) bool {
	isOfCluster := (r.ASO == nil || r.ASO.IsMain()) && p.Key().Kind != object.ReportKind
	takesAnyRegion := r.Use == request.RoleScope || r.Path.Has("peerings", "privateLinkServiceID")
	return r.ID.Type.In(regional) && isOfCluster && !takesAnyRegion
}

package subscription

import (
	"fmt"
	"net/netip"
	"slices"
	"strings"

	"github.com/capz-armguard/armguard/internal/arm/armid"
	"github.com/capz-armguard/armguard/internal/base/printable"
	"github.com/capz-armguard/armguard/internal/check/rule"
	"github.com/capz-armguard/armguard/internal/doc"
	"github.com/capz-armguard/armguard/internal/lower/rights"
	"github.com/capz-armguard/armguard/internal/lower/sent"
	rightsrules "github.com/capz-armguard/armguard/internal/rules/rights"
	"github.com/capz-armguard/armguard/internal/target/facts"
)

// This file is about what a subscription has of a provider: its registration, its regions and its features.

// providerOf has no value for what ARM serves itself, which is always there.
func providerOf(r sent.Request) facts.Fact[facts.Provider] {
	namespace := facts.NamespaceOf(r.Type)
	if strings.EqualFold(namespace, "Microsoft.Resources") || strings.EqualFold(namespace, "Microsoft.Authorization") {
		return facts.Fact[facts.Provider]{}
	}
	return r.Azure.Provider(r.Subscription, namespace)
}

func checkProviders(p *rule.Pass) {
	for _, r := range placed(p) {
		provider, namespace := providerOf(r), facts.NamespaceOf(r.Type)
		cause := strings.ToLower(r.Subscription + " " + namespace)
		if provider.Problem != nil {
			p.UnansweredOnce(r, r.Cause(), provider.Problem, "the registration and the regions of "+namespace+" were")
		}
		if provider.Value == nil || !provider.Value.IsUnregistered() || p.HasReported(cause) {
			continue
		}
		verdict := rightsrules.Judge(p, r, rights.Need{Action: namespace + "/register/action", Scope: facts.ScopeOf(r.Subscription)})
		if verdict.Problem == nil && !verdict.IsLacking {
			continue
		}
		isCertain, who := verdict.IsLacking && verdict.Unless == "", "is not known to have the right to register it"
		if isCertain {
			who = "may not register it"
		}
		p.At(r.Cause(), "the provider %s is not registered in the subscription %s, and %s %s", namespace, r.Subscription, r.Azure.By, who).
			Fix("register it with `az provider register --namespace %s --subscription %s`", namespace, r.Subscription).
			Keyed(cause).OncePer(cause).AsOf(provider.Outdated, verdict.Outdated).WarnIf(!isCertain || p.IsAlone())
	}
}

func checkTypeRegions(p *rule.Pass) {
	for _, r := range placed(p) {
		provider := providerOf(r)
		if provider.Value == nil || provider.Value.Type(r.Type) == nil || len(provider.Value.Type(r.Type).Locations) == 0 {
			continue
		}
		var regions []string
		for _, name := range provider.Value.Type(r.Type).Locations {
			regions = append(regions, facts.Plain(name))
		}
		// A global type lists itself in several ways, and takes regions too.
		location := r.Location()
		if region := regionOf(location); region == "" || region == "global" || slices.Contains(regions, region) || slices.Contains(regions, "global") || r.Existing().Problem == nil {
			continue
		}
		const mostRegions = 8
		p.At(location, "the subscription cannot have %s in %.64q", r.Type, regionOf(location)).
			Fix("use a region that has the type: %s", printable.Few(regions, mostRegions)).Keyed(fmt.Sprint(r.Type, " ", regionOf(location))).
			AsOf(provider.Outdated).WarnIf(r.MayExistUnseen())
	}
}

func checkFeatures(p *rule.Pass) {
	for _, m := range machinesOf(p) {
		if field := m.demands(p).hostEncryption; field != nil {
			checkFeature(p, m.Request, field, facts.HostEncryption)
		}
	}
	for _, r := range placed(p) {
		if !r.Type.Is(armid.AKSCluster) {
			continue
		}
		properties := r.Body().Get("properties")
		if field := switchAt(properties, "podIdentityProfile", "enabled"); field.IsOn {
			checkFeature(p, r, field, facts.PodIdentity).Warn()
		}
		for _, item := range itemsAt(properties, "apiServerAccessProfile", "authorizedIPRanges") {
			if text, _ := item.Raw().(string); item.IsSet() && isServiceTag(text) {
				checkFeature(p, r, item, facts.ServiceTagsInAKS).Warn()
			}
		}
	}
}

func isServiceTag(text string) bool {
	address, _, _ := strings.Cut(text, "/")
	_, err := netip.ParseAddr(address)
	return err != nil && text != "" && (text[0] < '0' || text[0] > '9')
}

// checkFeature returns a finding that is not nil.
func checkFeature(p *rule.Pass, r sent.Request, field doc.Valued, feature facts.Feature) *rule.Finding {
	state := r.Azure.Feature(r.Subscription, feature)
	switch {
	case state.IsMissing(): // Azure has done away with it.
	case state.Problem != nil:
		return p.UnansweredOnce(r, field, state.Problem, "the feature "+feature.Name+" was")
	case state.Value.IsUnregistered():
		return p.At(field, "this needs the feature %s/%s, which the subscription has not registered", feature.Namespace, feature.Name).
			Fix("register it with `az feature register --namespace %s --name %s --subscription %s`", feature.Namespace, feature.Name, r.Subscription).
			Keyed(feature.Name + " " + r.Subscription).AsOf(state.Outdated)
	}
	return &rule.Finding{}
}

package aso_test

import (
	"fmt"
	"strings"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/capz-armguard/armguard/internal/armid"
	"github.com/capz-armguard/armguard/internal/asokinds"
	"github.com/capz-armguard/armguard/internal/feature"
	"github.com/capz-armguard/armguard/internal/moddir"
	"github.com/capz-armguard/armguard/internal/rule"
	. "github.com/capz-armguard/armguard/internal/testkit/fixture"
	"github.com/capz-armguard/armguard/internal/testkit/ruletest"
	"github.com/capz-armguard/armguard/internal/testkit/upstream"
)

func errorsOf(t *testing.T, text string) []string {
	t.Helper()
	var errs []string
	for _, f := range ruletest.Validate(t, text, "", feature.Defaults()).Findings {
		if f.Severity == rule.Error {
			errs = append(errs, fmt.Sprintf("%s %s %s", f.Rule, f.Object.Kind, f.Field))
		}
	}
	return errs
}

func TestEveryKindTakesItsOwnParentAndNoOther(t *testing.T) {
	registered := 0
	for _, text := range upstream.Files(t, moddir.ASO, "internal/controllers/controller_resources*.go") {
		registered += strings.Count(text, "registration.StorageType{")
	}
	g := NewWithT(t)
	g.Expect(asokinds.Known().Kinds).To(HaveLen(registered))

	for _, kind := range asokinds.Known().Kinds {
		if kind.OwnerShape != asokinds.KnownOwner {
			continue
		}
		ownedBy := func(parent armid.Type) string {
			id := armid.Format(Home, "common", parent, "a", "b", "c", "d")
			return Manifest{}.AddASO(strings.TrimSuffix(kind.Group, ".azure.com")+"/"+kind.Name, "one", "{owner: {armId: "+id+"}}").YAML()
		}
		g.Expect(errorsOf(t, ownedBy(asokinds.Lookup(kind.OwnerKind()).Type))).To(BeEmpty())
		g.Expect(errorsOf(t, ownedBy("Other.Provider/things"))).To(ConsistOf("aso-owner-type " + kind.Name + " spec.owner.armId"))
	}
}

func TestASOsOwnSamplesGetOnlyTheErrorsThatTheyHave(t *testing.T) {
	samples := upstream.Files(t, moddir.ASO, "samples/*/*/*.yaml")
	g := NewWithT(t)
	g.Expect(len(samples)).To(BeNumerically(">", 300))
	var errs []string
	for _, sample := range samples {
		errs = append(errs, errorsOf(t, sample)...)
	}
	g.Expect(errs).To(ConsistOf(
		"aso-reference SmartDetectorAlertRule spec.scopeReferences[0].ARMID",                    // The field is armId.
		"aso-reference Secret spec.parameters.customerCertificate.secretSource.reference.armId", // It holds {placeholders}.
	))
}

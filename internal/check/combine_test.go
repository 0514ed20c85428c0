package check_test

import (
	"fmt"
	"testing"

	. "github.com/onsi/gomega"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/capz-armguard/armguard/internal/arm/armid"
	"github.com/capz-armguard/armguard/internal/base/feature"
	. "github.com/capz-armguard/armguard/internal/testkit/fixture"
	. "github.com/capz-armguard/armguard/internal/testkit/ruletest"
)

func fingerprints(t *testing.T, text string) []string {
	t.Helper()
	var all []string
	for _, f := range Validate(t, text, "", feature.Defaults()).Findings {
		all = append(all, f.Fingerprint)
	}
	NewWithT(t).Expect(all).To(HaveEach(MatchRegexp(`^[0-9a-f]{32}$`)))
	NewWithT(t).Expect(sets.New(all...)).To(HaveLen(len(all)), "no two are the same")
	return all
}

func TestAFingerprintSurvivesMovedLinesAndReorderedLists(t *testing.T) {
	good, other := ID(Home, armid.UserAssignedIdentity), ID(Home, armid.Subnet)
	unchecked := func(name string) Manifest {
		return Manifest{}.AddASO("future/Vault", name, "{owner: {armId: "+GroupID(Home, "common")+"}}")
	}
	before := fingerprints(t, identities(vault, good, other, vault).Join(unchecked("a")).Join(unchecked("b")).YAML())
	moved := "# a new comment\n" + unchecked("b").Join(unchecked("a")).Join(identities(good, other, vault, vault)).YAML()
	g := NewWithT(t)
	g.Expect(before).To(HaveLen(4))
	g.Expect(fingerprints(t, moved)).To(ConsistOf(before))
}

func TestAFingerprintTellsValuesAndObjectsApart(t *testing.T) {
	g, first := NewWithT(t), fingerprints(t, wrong.YAML())
	g.Expect(fingerprints(t, wrong.Set(Pool, PoolDiskKey, vault+"2").YAML())).NotTo(Equal(first))
	g.Expect(fingerprints(t, wrong.In("other").YAML())).NotTo(Equal(first))
	g.Expect(fingerprints(t, wrong.Set(Pool, Waive, "arm-id-type=why").YAML())).To(Equal(first))
}

func TestASecretCannotBeGuessedFromAFingerprint(t *testing.T) {
	withKey := func(key string) []string {
		return fingerprints(t, SelfManaged().SetText(Pool, "spec.template.sshPublicKey", key).YAML())
	}
	NewWithT(t).Expect(withKey("hunter2")).To(Equal(withKey("hunter3")))
}

func TestACauseIsReportedOnceAndEveryObjectIsCounted(t *testing.T) {
	var m Manifest
	for i := range 9 {
		m = m.AddASO("future/Vault", fmt.Sprint("keys-", i), "{owner: {armId: "+GroupID(Home, "common")+"}}")
	}
	g := NewWithT(t)
	report := Validate(t, m.Set("Vault", Waive, "not-checked=seen to").YAML(), "", feature.Defaults())
	g.Expect(report.Summary).To(And(HaveField("Warnings", 2), HaveField("Unchecked", 9)))
	g.Expect(report.Findings).To(HaveExactElements(
		And(HaveField("Message", ContainSubstring("here and in 7 more")), HaveField("Related", HaveLen(5))),
		And(HaveField("Message", ContainSubstring("waived")), HaveField("Object.Name", "keys-8")),
	))
}

package lookup_test

import (
	"testing"
	"time"

	. "github.com/onsi/gomega"
	"k8s.io/utils/clock"

	"github.com/capz-armguard/armguard/internal/arm/armid"
	"github.com/capz-armguard/armguard/internal/azure/armclient"
	"github.com/capz-armguard/armguard/internal/azure/lookup"
	"github.com/capz-armguard/armguard/internal/target/facts"
	"github.com/capz-armguard/armguard/internal/testkit/fakearm"
	. "github.com/capz-armguard/armguard/internal/testkit/fixture"
)

func userOf(t *testing.T, fake *fakearm.Server) *lookup.User {
	t.Helper()
	options := fake.Options
	options.AllowsValidation = true
	client, err := armclient.New(options, clock.RealClock{})
	NewWithT(t).Expect(err).NotTo(HaveOccurred())
	return lookup.NewUser(t.Context(), client)
}

func TestAUserWaitsAsLongAsAzureAsks(t *testing.T) {
	g, fake := NewWithT(t), fakearm.ForTest(t)
	user, answered := userOf(t, fake), make(chan facts.Fact[facts.Resource])
	fake.Answer(image, fakearm.Throttled(2*time.Second))
	go func() { answered <- ask(user, facts.Credential{}, image) }()
	g.Eventually(fake.Requests, "30s").WithArguments(image).ShouldNot(BeEmpty())
	fake.Answer(image, fakearm.In("westus"))
	g.Expect(<-answered).To(in("westus"))
	g.Expect(fake.Requests(image)).To(HaveLen(2))
}

func TestALongPauseEndsAllAskingInItsSubscription(t *testing.T) {
	g, fake := NewWithT(t), fakearm.ForTest(t)
	user, account := userOf(t, fake), ID(Home, armid.StorageAccount)
	id, err := armid.Parse(account)
	g.Expect(err).NotTo(HaveOccurred())
	fake.Answer(fakearm.ValidatePath, fakearm.Throttled(time.Hour))
	for _, version := range []string{"2023-01-01", "2024-01-01"} {
		_, problem := user.Validate(facts.Credential{}, facts.Submission{ID: id, APIVersion: version, Body: map[string]any{}})
		g.Expect(problem).To(HaveField("Reason", facts.Throttled))
	}
	g.Expect(fake.Requests("")).To(HaveLen(1))
	g.Expect(user.Tally()).To(And(HaveField("Validated", BeEmpty()), HaveField("LeftOut", ConsistOf("Azure gave no verdict"))))
}

func TestAFailedLoginIsTriedOnce(t *testing.T) {
	g, fake := NewWithT(t), fakearm.ForTest(t)
	t.Setenv("AZURE_CLIENT_SECRET", fakearm.WrongSecret)
	user := userOf(t, fake)
	g.Expect(user.LoginErr()).To(Succeed())
	g.Expect(ask(user, facts.Credential{}, image)).To(lacksFor(facts.NoCredential))
	fake.Answer(fakearm.TokenPath("tenant"), fakearm.Outage)
	g.Expect(ask(user, facts.Credential{}, ID(Away, armid.Image))).To(lacksFor(facts.NoCredential))
	g.Expect(user.LoginErr()).To(MatchError(Not(ContainSubstring(fakearm.WrongSecret))))
}

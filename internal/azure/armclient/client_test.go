package armclient_test

import (
	"context"
	"crypto/tls"
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	"k8s.io/client-go/util/cert"
	clocktesting "k8s.io/utils/clock/testing"

	"github.com/capz-armguard/armguard/internal/arm/armid"
	"github.com/capz-armguard/armguard/internal/azure/armclient"
	"github.com/capz-armguard/armguard/internal/target"
	"github.com/capz-armguard/armguard/internal/target/facts"
	"github.com/capz-armguard/armguard/internal/testkit/fakearm"
	. "github.com/capz-armguard/armguard/internal/testkit/fixture"
)

var (
	image     = ID(Home, armid.Image)
	principal = armclient.Credential{Method: armclient.ClientSecret, TenantID: "tenant", ClientID: "first", Secret: []byte("hunter2")}
)

type bench struct {
	*WithT
	ctx    context.Context
	fake   *fakearm.Server
	clock  *clocktesting.FakeClock
	client *armclient.Client
}

func newBench(t *testing.T) *bench {
	t.Helper()
	b := &bench{WithT: NewWithT(t), ctx: t.Context(), fake: fakearm.ForTest(t), clock: clocktesting.NewFakeClock(time.Now())}
	var err error
	b.client, err = armclient.New(b.fake.Options, b.clock)
	b.Expect(err).NotTo(HaveOccurred())
	return b
}

func (b *bench) as(credential armclient.Credential) *armclient.Session {
	session, err := b.client.As(credential)
	b.Expect(err).NotTo(HaveOccurred())
	return session
}

// source is a session that waits for each answer.
type source struct {
	ctx context.Context
	*armclient.Session
}

func (s source) Answer(_ facts.Credential, q *facts.Question) facts.Answer {
	return s.Session.Answer(s.ctx, q).Answer
}

func (b *bench) facts(credential armclient.Credential) facts.Facts {
	return facts.Facts{Source: source{ctx: b.ctx, Session: b.as(credential)}}
}

// reason is empty if the resource exists.
func (b *bench) reason(credential armclient.Credential, text string) facts.Reason {
	id, err := armid.Parse(text)
	b.Expect(err).NotTo(HaveOccurred())
	if problem := b.facts(credential).Resource(id).Problem; problem != nil {
		return problem.Reason
	}
	return ""
}

func TestOnlyARealNotFoundMeansMissing(t *testing.T) {
	b := newBench(t)
	for reply, want := range map[fakearm.Reply]facts.Reason{
		fakearm.In("westus"): "",
		fakearm.Missing:      facts.NotFound,
		fakearm.Failure(404, "ParentResourceNotFound"): facts.NotFound,
		{Status: 404}: facts.NotFound,
		fakearm.Failure(404, "InvalidResourceType"): facts.NotReadable,
		{Status: 405}:     facts.NotReadable,
		fakearm.Forbidden: facts.Forbidden,
		fakearm.Failure(401, "InvalidAuthenticationTokenTenant"): facts.Forbidden,
		fakearm.Throttled(time.Second):                           facts.Throttled,
		fakearm.Outage:                                           facts.Unavailable,
		{Status: 200, Body: "<html>"}:                            facts.Unavailable,
		// The SDK would answer this one by registering the provider.
		{Status: 409, Body: `{"error": {"code": "MissingSubscriptionRegistration", "details": [{"target": "Microsoft.Compute"}]}}`}: facts.NotReadable,
	} {
		b.fake.Answer(image, reply)
		b.clock.Step(time.Hour)
		b.Expect(b.reason(principal, image)).To(Equal(want), "%+v", reply)
	}
}

func TestAThousandClustersMakeOneRequestPerPeriodAndCredential(t *testing.T) {
	b := newBench(t)
	b.fake.Answer(image, fakearm.In("westus"))
	for period := range 2 {
		var clusters sync.WaitGroup
		for range 1000 {
			clusters.Go(func() { b.Expect(b.reason(principal, image)).To(BeEmpty()) })
		}
		clusters.Wait()
		b.Expect(b.reason(principal, strings.ToUpper(image))).To(BeEmpty())
		b.Expect(b.fake.Requests("/images/")).To(HaveLen(period + 1))
		b.clock.Step(b.fake.Options.Period)
	}

	b.Expect(b.reason(principal, image)).To(BeEmpty())
	other, impostor := principal, principal
	other.ClientID, impostor.Secret = "second", []byte(fakearm.WrongSecret)
	b.Expect(b.reason(impostor, image)).To(Equal(facts.NoCredential))
	b.Expect(b.reason(other, image)).To(BeEmpty())
	b.Expect(b.fake.Requests("/images/")[3:]).To(ConsistOf(HaveField("Client", "second")))
}

func TestAMissingResourceIsAskedForLessAndLess(t *testing.T) {
	b := newBench(t)
	var askedAt []int
	for second := range 200 {
		b.Expect(b.reason(principal, image)).To(Equal(facts.NotFound))
		if len(b.fake.Requests(image)) > len(askedAt) {
			askedAt = append(askedAt, second)
		}
		b.clock.Step(time.Second)
	}
	b.Expect(askedAt).To(Equal([]int{0, 1, 3, 7, 15, 31, 63, 123, 183}))
}

func TestRetryAfterHoldsTheWholeSubscription(t *testing.T) {
	b := newBench(t)
	b.fake.Answer(image, fakearm.Throttled(10*time.Minute))
	b.Expect(b.reason(principal, image)).To(Equal(facts.Throttled))
	b.clock.Step(9 * time.Minute)
	b.Expect(b.reason(principal, GroupID(Home, "a"))).To(Equal(facts.Throttled))
	b.Expect(b.reason(principal, GroupID(Away, "a"))).To(Equal(facts.NotFound))
	b.Expect(b.fake.Requests(Home)).To(HaveLen(1))
	b.clock.Step(time.Minute)
	b.Expect(b.reason(principal, GroupID(Home, "a"))).To(Equal(facts.NotFound))
}

func TestReadsAreLimitedPerSubscription(t *testing.T) {
	b := newBench(t)
	china := principal
	china.Cloud = "AzureChinaCloud" // One read in three seconds, after the first burst.
	for i := range 25 {
		b.Expect(b.reason(china, GroupID(Home, fmt.Sprint(i)))).To(Equal(facts.NotFound))
	}
	b.Expect(b.reason(china, GroupID(Away, "a"))).To(Equal(facts.NotFound))
	short, cancel := context.WithTimeout(b.ctx, 100*time.Millisecond)
	defer cancel()
	b.ctx = short
	b.Expect(b.reason(china, GroupID(Home, "one-more"))).To(Equal(facts.Throttled))
	b.clock.Step(time.Hour)
	b.Expect(b.reason(china, GroupID(Home, "0"))).To(Equal(facts.NotFound), "the last answer stands")
	b.Expect(b.fake.Requests(Home)).To(HaveLen(25))
}

func TestVersionsAndPaths(t *testing.T) {
	b := newBench(t)
	vault, gallery := ID(Home, armid.KeyVault), ID(Home, armid.GalleryImage)
	for _, id := range []string{vault + "/keys/a", gallery + "/versions/latest", GroupID(Home, "東京")} {
		b.Expect(b.reason(principal, id)).To(Equal(facts.NotFound))
	}
	b.Expect(b.reason(principal, ID(Home, "Microsoft.ApiManagement/service/products/apis"))).To(Equal(facts.NotReadable))
	b.Expect(b.reason(principal, ID(Home, "Microsoft.KeyVault/unlisted"))).To(Equal(facts.NotReadable))
	request := func(path, version string) OmegaMatcher {
		return And(HaveField("Path", path), HaveField("Version", version))
	}
	b.Expect(b.fake.Requests("")).To(HaveExactElements(
		request("/subscriptions/"+Home+"/providers/Microsoft.KeyVault", "2021-04-01"),
		request(vault+"/keys/a", "2023-07-01"), request(gallery, "2023-07-03"), request(GroupID(Home, "東京"), "2021-04-01"),
	))
}

func TestPagingStaysOnTheSameHost(t *testing.T) {
	b := newBench(t)
	b.Expect(b.facts(principal).Sizes(Home, "westus").Value).To(HaveValue(And(HaveKey("standard_d2s_v5"), HaveKey("standard_b2s"), HaveLen(5))))

	var reached atomic.Bool
	elsewhere := httptest.NewUnstartedServer(http.NotFoundHandler())
	elsewhere.TLS, elsewhere.Config.ConnState = &tls.Config{MinVersion: tls.VersionTLS12}, func(net.Conn, http.ConnState) { reached.Store(true) }
	elsewhere.StartTLS()
	defer elsewhere.Close()
	b.fake.Answer("/subscriptions/"+Away+"/providers/Microsoft.Compute/skus", fakearm.Reply{Status: 200, Body: `{"nextLink": "` + elsewhere.URL + `/more"}`})
	b.Expect(b.facts(principal).Sizes(Away, "westus").Problem).To(MatchError(ContainSubstring("another host")))
	b.Expect(reached.Load()).To(BeFalse())
}

func TestWaysToSignIn(t *testing.T) {
	b := newBench(t)
	certificate, key, err := cert.GenerateSelfSignedCertKey("client", nil, nil)
	b.Expect(err).NotTo(HaveOccurred())
	for _, credential := range []armclient.Credential{
		{Method: armclient.ClientCertificate, TenantID: "tenant", ClientID: "certified", Secret: append(certificate, key...)},
		{Method: armclient.WorkloadIdentity, TenantID: "tenant", ClientID: "federated", Cloud: "AzureUSGovernmentCloud"},
		{Method: armclient.UserLogin, ClientID: "user"},
	} {
		b.Expect(b.reason(credential, image)).To(Equal(facts.NotFound))
		b.Expect(b.fake.Requests(image)).To(ContainElement(HaveField("Client", credential.ClientID)))
	}
	for message, credential := range map[string]armclient.Credential{
		"certificate cannot be read":     {Method: armclient.ClientCertificate, Secret: []byte("hunter2")},
		"not used with --azure-endpoint": {Method: armclient.ManagedIdentity, ClientID: "node"},
		"cannot reach the cloud":         {Method: armclient.ClientSecret, Cloud: "AzureGermanCloud"},
		"invalid tenantID":               {Method: armclient.ClientSecret, TenantID: "example.com/x", ClientID: "a", Secret: []byte("b")},
	} {
		b.Expect(b.client.As(credential)).Error().To(MatchError(ContainSubstring(message)))
	}
	b.Expect(fmt.Sprintf("%v %#v %s", principal, principal, principal)).To(Equal(`client "first" client "first" client "first"`))
}

func TestOnlyARefusedSignInMeansNoCredential(t *testing.T) {
	b := newBench(t)
	for status, want := range map[int]facts.Reason{
		http.StatusUnauthorized:       facts.NoCredential,
		http.StatusTooManyRequests:    facts.Throttled,
		http.StatusRequestTimeout:     facts.Unavailable,
		http.StatusServiceUnavailable: facts.Unavailable,
	} {
		b.fake.Answer(fakearm.TokenPath(principal.TenantID), fakearm.Reply{Status: status, Body: `{"error": "no"}`})
		b.clock.Step(time.Hour)
		b.Expect(b.reason(principal, image)).To(Equal(want), "status %d", status)
	}

	ended, cancel := context.WithDeadline(b.ctx, time.Now())
	defer cancel()
	b.ctx = ended
	b.Expect(b.reason(principal, GroupID(Home, "late"))).To(Equal(facts.Unavailable))

	b.ctx = t.Context()
	b.fake.Close()
	b.Expect(b.reason(principal, GroupID(Home, "unreachable"))).To(Equal(facts.Unavailable))
}

func TestAnEmptyListOfSizesIsNoAnswer(t *testing.T) {
	b := newBench(t)
	b.fake.Answer("/subscriptions/"+Home+"/providers/Microsoft.Compute/skus", fakearm.Reply{Status: 200, Body: `{"value": []}`})
	b.Expect(b.facts(principal).Sizes(Home, "westus").Problem).To(MatchError("no VM sizes are listed for this region"))
}

func TestOnlyWhatIsTheSameForEveryoneIsSharedBetweenCredentials(t *testing.T) {
	b, other := newBench(t), principal
	other.ClientID = "second"
	const builtIn = "/providers/Microsoft.Authorization/policyDefinitions"
	b.fake.Put("/subscriptions/"+Home+"/providers/Microsoft.Authorization/policyAssignments/a", `{"properties": {"policyDefinitionId": "`+builtIn+`/d"}}`)
	b.fake.Answer(builtIn, fakearm.Reply{Status: 200, Body: `{"value": [{"id": "` + builtIn + `/d", "properties": {"policyRule": {"if": {"field": "name", "equals": "x"}, "then": {"effect": "deny"}}}}]}`})
	to := target.Default()
	first := to.AzurePolicyIn(b.facts(principal), Home).Value
	b.Expect(first.Rules()).To(HaveLen(1))
	b.Expect(to.AzurePolicyIn(b.facts(other), Home).Value.Rules()).To(HaveLen(1))
	b.Expect(b.fake.Requests("/policyAssignments")).To(HaveLen(2))
	b.Expect(b.fake.Requests(builtIn)).To(HaveLen(1))

	b.clock.Step(b.fake.Options.Period)
	b.Expect(to.AzurePolicyIn(b.facts(principal), Home).Value).To(BeIdenticalTo(first), "the same answers keep their evaluator")
	b.Expect(b.fake.Requests("/policyAssignments")).To(HaveLen(3))
	b.Expect(b.facts(other).Sizes(Home, "westus").Value).To(Equal(b.facts(principal).Sizes(Home, "westus").Value))
	b.Expect(b.fake.Requests("/skus")).To(HaveLen(4), "each credential reads both pages itself")
}

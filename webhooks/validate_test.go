package webhooks_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"unicode"

	. "github.com/onsi/gomega"
	"github.com/prometheus/client_golang/prometheus"
	admissionv1 "k8s.io/api/admission/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/controller-runtime/pkg/webhook"
	"sigs.k8s.io/controller-runtime/pkg/webhook/admission"

	"github.com/capz-armguard/armguard/internal/armid"
	"github.com/capz-armguard/armguard/internal/catalog"
	"github.com/capz-armguard/armguard/internal/defaults"
	"github.com/capz-armguard/armguard/internal/engine"
	"github.com/capz-armguard/armguard/internal/feature"
	"github.com/capz-armguard/armguard/internal/object"
	"github.com/capz-armguard/armguard/internal/resolve"
	. "github.com/capz-armguard/armguard/internal/testkit/fixture"
	"github.com/capz-armguard/armguard/webhooks"
)

const namespace = "default"

func sourceOf(tb testing.TB, m Manifest) resolve.Source {
	tb.Helper()
	var objects []object.Object
	for _, source := range m.In(namespace).Objects {
		obj, err := object.Decode(source.Object)
		NewWithT(tb).Expect(err).NotTo(HaveOccurred())
		defaults.CAPZ(obj)
		objects = append(objects, obj)
	}
	return resolve.NewIndex(objects)
}

type unreachable struct{}

func (unreachable) Get(context.Context, object.Key) (object.Object, error) {
	return nil, errors.New("connection refused")
}

func (unreachable) Linked(context.Context, schema.GroupKind, object.Key) ([]object.Object, error) {
	return nil, errors.New("connection refused")
}

func (unreachable) Policies(context.Context, string) ([]object.Object, error) {
	return nil, errors.New("connection refused")
}

func newGuard(tb testing.TB, cache, live resolve.Source) *webhooks.Guard {
	tb.Helper()
	judge, err := engine.New(catalog.Rules(), feature.Defaults())
	NewWithT(tb).Expect(err).NotTo(HaveOccurred())
	return &webhooks.Guard{Engine: judge, Cache: cache, Live: live, Metrics: webhooks.NewMetrics(prometheus.NewRegistry())}
}

func creation(tb testing.TB, m Manifest, kind string) admission.Request {
	tb.Helper()
	obj := m.Get(kind)
	request := admissionv1.AdmissionRequest{Operation: admissionv1.Create, Namespace: namespace, Kind: metav1.GroupVersionKind(obj.GroupVersionKind())}
	var err error
	request.Object.Raw, err = json.Marshal(obj)
	NewWithT(tb).Expect(err).NotTo(HaveOccurred())
	return admission.Request{AdmissionRequest: request}
}

func TestTheAPIServerHasTheLastWordOverTheCache(t *testing.T) {
	home, away := sourceOf(t, SelfManaged()), sourceOf(t, SelfManaged().Set(AzureCluster, "spec.subscriptionID", Away))
	request := creation(t, SelfManaged().Set(Pool, ClusterLabel, "atlas").Set(Pool, PoolDiskKey, ID(Away, armid.DiskEncryptionSet)), Pool)
	for name, c := range map[string]struct {
		cache, live resolve.Source
		allowed     bool
		warnings    OmegaMatcher
	}{
		"both deny":           {home, home, false, BeEmpty()},
		"the cache is stale":  {home, away, true, BeEmpty()},
		"the cache is behind": {sourceOf(t, Manifest{}), home, false, BeEmpty()},
		"the cache is enough": {away, unreachable{}, true, BeEmpty()},
		"nothing is known":    {sourceOf(t, Manifest{}), unreachable{}, true, ConsistOf(ContainSubstring("checks against related objects were left out"))},
	} {
		response := newGuard(t, c.cache, c.live).Validate(t.Context(), request)
		NewWithT(t).Expect(response.Allowed).To(Equal(c.allowed), name)
		NewWithT(t).Expect(response.Warnings).To(c.warnings, name)
	}
}

func TestARequestIsPostponedWhileARefusalCannotBeConfirmedOrPoliciesCannotBeRead(t *testing.T) {
	expectPostponed := func(guard *webhooks.Guard, request admission.Request, text string) {
		g, response := NewWithT(t), guard.Validate(t.Context(), request)
		g.Expect(response.Allowed).To(BeFalse())
		g.Expect(response.Result).To(And(HaveField("Code", BeEquivalentTo(503)), HaveField("Details.RetryAfterSeconds", BeEquivalentTo(1))))
		g.Expect(response.Result.Message).To(And(ContainSubstring("try again"), ContainSubstring(text)))
	}
	faulty := creation(t, SelfManaged().Set(Pool, PoolDiskKey, ID(Away, armid.DiskEncryptionSet)), Pool)
	cached := newGuard(t, sourceOf(t, SelfManaged()), unreachable{})
	expectPostponed(cached, faulty, "[arm-id-subscription]")
	cached.WarnOnly = true
	NewWithT(t).Expect(cached.Validate(t.Context(), faulty).Allowed).To(BeTrue())

	blind, correct := newGuard(t, unreachable{}, unreachable{}), creation(t, SelfManaged(), Pool)
	blind.WarnOnly = true
	expectPostponed(blind, correct, "finding the ARMPolicies of namespace default: connection refused")
	correct.Operation, correct.OldObject = admissionv1.Update, correct.Object
	expectPostponed(blind, correct, "connection refused")
	NewWithT(t).Expect(blind.Validate(t.Context(), creation(t, SelfManaged(), MachinePool)).Allowed).To(BeTrue())
}

func TestHostileTextStaysTextInDenialsAndWarnings(t *testing.T) {
	const hostile = "\x1b[2J\n\u202e"
	m := ASOManaged().AddASO("network/VirtualNetwork", "net", "{owner: {armId: "+GroupID(Home, "common")+"}}").
		SetText("VirtualNetwork", "spec.key"+hostile[:1]+"\n.otherReference.armId", hostile).SetText("VirtualNetwork", "metadata.name", hostile)
	guard, request := newGuard(t, sourceOf(t, m), sourceOf(t, m)), creation(t, m, "VirtualNetwork")
	isInert := And(ContainSubstring(`spec.key\x1b\n.otherReference`), Not(MatchRegexp("[\x1b\n\u202e]")))
	NewWithT(t).Expect(guard.Validate(t.Context(), request).Result.Message).To(isInert)
	guard.WarnOnly = true
	NewWithT(t).Expect(guard.Validate(t.Context(), request).Warnings).To(ConsistOf(isInert))
}

func TestResponsesAreBounded(t *testing.T) {
	g := NewWithT(t)
	guard := newGuard(t, sourceOf(t, SelfManaged()), sourceOf(t, SelfManaged()))
	request := creation(t, SelfManaged().Set(Pool, "spec.identity", "UserAssigned").
		Set(Pool, "spec.userAssignedIdentities", "["+strings.Repeat("{providerID: x},", 300)+"]"), Pool)

	causes := guard.Validate(t.Context(), request).Result.Details.Causes
	g.Expect(causes).To(HaveLen(201))
	g.Expect(causes[200].Message).To(ContainSubstring("100 more errors"))

	guard.WarnOnly = true
	warnings := guard.Validate(t.Context(), request).Warnings
	g.Expect(warnings).To(HaveLen(15))
	g.Expect(warnings[14]).To(ContainSubstring("286 more warnings"))
}

// FuzzAdmission checks that no object crashes a webhook, that warn mode denies none, and that the API server
// would drop no warning.
func FuzzAdmission(f *testing.F) {
	m := SelfManaged().WithMachine().Join(AKS()).Join(ASOManaged()).AddASO("authorization/RoleAssignment", "grant", "{owner: {name: x}}").
		SetText(Pool, Waive, "\x1b[2J\nx=y").Set(AzureCluster, OwnerName, "landing")
	for i, obj := range m.Objects {
		raw := creation(f, m, obj.GetKind()).Object.Raw
		f.Add(uint8(i), raw, raw)
		f.Add(uint8(i), []byte(`{"spec": 1}`), []byte(nil))
	}
	source := sourceOf(f, m)
	guard := newGuard(f, source, source)
	guard.WarnOnly = true
	f.Fuzz(func(t *testing.T, kind uint8, obj, old []byte) {
		request := creation(t, m, m.Objects[int(kind)%len(m.Objects)].GetKind())
		if request.Object.Raw, request.OldObject.Raw = obj, old; len(old) > 0 {
			request.Operation = admissionv1.Update
		}
		for _, response := range []admission.Response{guard.Default(t.Context(), request), guard.Validate(t.Context(), request)} {
			if !response.Allowed || strings.ContainsFunc(fmt.Sprint(response.Warnings), unicode.IsControl) {
				t.Errorf("unexpected response %+v", response)
			}
		}
	})
}

func TestViolationsComeInTheOrderOfThePoliciesNames(t *testing.T) {
	source := sourceOf(t, SelfManaged().WithPolicy("second", GroupID(Away, "other")).WithPolicy("first", GroupID(Away, "other")))
	NewWithT(t).Expect(newGuard(t, source, source).Validate(t.Context(), creation(t, SelfManaged(), Pool)).Result.Details.Causes).
		To(HaveExactElements(HaveField("Message", ContainSubstring(`"first"`)), HaveField("Message", ContainSubstring(`"second"`))))
}

func TestOnlyAReviewIsAnswered(t *testing.T) {
	server := webhook.NewServer(webhook.Options{})
	newGuard(t, unreachable{}, unreachable{}).Register(server)
	for body, want := range map[string]string{
		`{"apiVersion": "admission.k8s.io/v1", "request": {"uid": "1"}}`: `200 {"apiVersion":"admission.k8s.io/v1","response":{"uid":"1","allowed":true`,
		`{}`:  "400 the body is not an AdmissionReview",
		`{"r`: "400 ",
		`{"request": {"name": "` + strings.Repeat("x", 7<<20) + `"}}`: "400 ",
	} {
		answer := httptest.NewRecorder()
		server.WebhookMux().ServeHTTP(answer, httptest.NewRequestWithContext(t.Context(), http.MethodPost, webhooks.ValidatePath, strings.NewReader(body)))
		NewWithT(t).Expect(fmt.Sprint(answer.Code, " ", answer.Body)).To(HavePrefix(want))
	}
}

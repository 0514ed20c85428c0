package webhooks_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"testing"
	"unicode"

	. "github.com/onsi/gomega"
	"github.com/prometheus/client_golang/prometheus"
	admissionv1 "k8s.io/api/admission/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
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
	request := creation(t, SelfManaged().Set(Pool, PoolDiskKey, ID(Away, armid.DiskEncryptionSet)), Pool)
	for name, c := range map[string]struct {
		cache, live resolve.Source
		allowed     bool
		warnings    OmegaMatcher
	}{
		"both deny":              {home, home, false, BeEmpty()},
		"the cache is stale":     {home, away, true, BeEmpty()},
		"the cache is behind":    {sourceOf(t, Manifest{}), home, false, BeEmpty()},
		"the cache is enough":    {away, unreachable{}, true, BeEmpty()},
		"it cannot be confirmed": {home, unreachable{}, true, ConsistOf(ContainSubstring("checks against related objects were left out"))},
	} {
		response := newGuard(t, c.cache, c.live).Validate(t.Context(), request)
		NewWithT(t).Expect(response.Allowed).To(Equal(c.allowed), name)
		NewWithT(t).Expect(response.Warnings).To(c.warnings, name)
	}
}

func TestWithoutLookupsOwnFaultsAreDeniedAndTheFenceIsClosed(t *testing.T) {
	response := newGuard(t, unreachable{}, unreachable{}).Validate(t.Context(), creation(t, SelfManaged().Set(Pool, PoolDiskKey, "keys"), Pool))
	NewWithT(t).Expect(response.Result.Details.Causes).To(ConsistOf(
		HaveField("Field", PoolDiskKey), HaveField("Message", ContainSubstring("[policy-scope] the namespace's policies cannot be read")),
	))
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

package webhooks_test

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"testing"

	. "github.com/onsi/gomega"
	admissionv1 "k8s.io/api/admission/v1"
	"sigs.k8s.io/controller-runtime/pkg/webhook/admission"

	"github.com/capz-armguard/armguard/internal/graph"
	"github.com/capz-armguard/armguard/internal/graph/object"
	. "github.com/capz-armguard/armguard/internal/testkit/fixture"
	"github.com/capz-armguard/armguard/internal/testkit/ruletest"
	"github.com/capz-armguard/armguard/webhooks"
)

// stored lists the objects of the one namespace, or fails with err.
type stored struct {
	objects []object.Object
	err     error
}

func (*stored) Ready() error { return nil }

func (s *stored) Protected(context.Context, string) ([]object.Object, error) {
	return slices.DeleteFunc(slices.Clone(s.objects), func(obj object.Object) bool { return !object.HoldsProtected(obj) }), s.err
}

func (s *stored) WithResources(context.Context, string) ([]object.Object, error) {
	return slices.Clone(s.objects), s.err
}

func guardOver(tb testing.TB, m Manifest) *webhooks.Guard {
	tb.Helper()
	objects := ruletest.Decode(tb, m.In(namespace))
	source := graph.NewIndex(objects)
	guard := newGuard(tb, source, source)
	guard.Stored = &stored{objects: objects}
	return guard
}

func deletion(tb testing.TB, m Manifest, kind string) admission.Request {
	tb.Helper()
	request := creation(tb, m, kind)
	request.Operation = admissionv1.Delete
	request.Object, request.OldObject = request.OldObject, request.Object
	return request
}

func TestADeletionThatCannotBeJudgedIsNotAdmitted(t *testing.T) {
	m := ProtectedSubnets(3).WithResourceGroup("unrelated", "unrelated")
	request := deletion(t, m, "ResourceGroup")
	NewWithT(t).Expect(guardOver(t, m).Validate(t.Context(), request).Allowed).To(BeTrue())

	ended, cancel := context.WithCancel(t.Context())
	cancel()
	unlisted, unread := guardOver(t, m), guardOver(t, m)
	unlisted.Stored = &stored{err: errors.New("connection refused")}
	unread.Cache = unreachable{}
	undecodable := deletion(t, SelfManaged().Set(Pool, "spec.strategy.rollingUpdate.maxSurge", "99999999999"), Pool)
	for cause, response := range map[string]admission.Response{
		"context canceled":               guardOver(t, m).Validate(ended, request),
		"try again: connection refused":  unlisted.Validate(t.Context(), request),
		"reading VirtualNetwork default": unread.Validate(t.Context(), request),
		"decoding AzureMachinePool":      guardOver(t, m).Validate(t.Context(), undecodable),
	} {
		NewWithT(t).Expect(response.Result).To(And(HaveField("Code", BeEquivalentTo(503)), HaveField("Message", ContainSubstring(cause))))
	}
	NewWithT(t).Expect(guardOver(t, SelfManaged()).Validate(t.Context(), undecodable).Allowed).To(BeTrue(), "nothing is protected")
}

func TestOneLabelThatIsLeftProtects(t *testing.T) {
	m := ProtectedSubnets(25)
	guard, request := guardOver(t, m), deletion(t, m, "ResourceGroup")
	unlabelled := m.In(namespace)
	for _, obj := range unlabelled.Objects {
		obj.SetLabels(nil)
	}
	guard.Live = sourceOf(t, unlabelled)
	NewWithT(t).Expect(guard.Validate(t.Context(), request).Allowed).To(BeTrue())

	for i, obj := range m.Objects {
		if object.IsProtected(obj) {
			oneLeft := Manifest{Objects: slices.Clone(unlabelled.Objects)}
			oneLeft.Objects[i] = obj
			guard.Live = sourceOf(t, oneLeft)
			denial := guard.Validate(t.Context(), request).Result
			ruletest.ExpectHarmless(t, denial)
			NewWithT(t).Expect(denial.Message).To(ContainSubstring("[protected] VirtualNetworksSubnet default/%s is protected", obj.GetName()))
		}
	}
}

// groupDeletion returns the work of denying the deletion of a group with some protected subnets.
func groupDeletion(tb testing.TB, subnets int) func() {
	tb.Helper()
	m := ProtectedSubnets(subnets)
	guard, request := guardOver(tb, m), deletion(tb, m, "ResourceGroup")
	return func() {
		if response := guard.Validate(tb.Context(), request); response.Allowed {
			tb.Fatal("the deletion is admitted")
		}
	}
}

func TestTenTimesTheLabelsTakeAtMostTwelveTimesTheAllocations(t *testing.T) {
	few, many := testing.AllocsPerRun(1, groupDeletion(t, 100)), testing.AllocsPerRun(1, groupDeletion(t, 1000))
	NewWithT(t).Expect(many / few).To(BeNumerically("<=", 12))
}

func BenchmarkProtection(b *testing.B) {
	for _, subnets := range []int{100, 1000, 10000} {
		b.Run(fmt.Sprint(subnets, " subnets"), func(b *testing.B) {
			deny := groupDeletion(b, subnets)
			b.ReportAllocs()
			for b.Loop() {
				deny()
			}
		})
	}
}

func TestUnderAPolicyWhatCannotBeReadIsNotAdmitted(t *testing.T) {
	m := Manifest{}.AddASO("network/VirtualNetwork", "net", "{location: northeurope, owner: {name: elsewhere}}")
	request := creation(t, m, "VirtualNetwork")
	for mode, isAllowed := range map[string]bool{"Enforce": false, "Warn": true} {
		cache := sourceOf(t, Manifest{}.WithPolicy("team", GroupID(Home, "kit")).Set(Policy, "spec.mode", mode).
			Add("{apiVersion: v1, kind: Namespace, metadata: {name: default}}"))
		NewWithT(t).Expect(newGuard(t, cache, unreachable{}).Validate(t.Context(), request).Allowed).To(Equal(isAllowed), mode)
	}
}

func TestUnderAPolicyAClusterWhoseMachinesCannotBeListedIsNotAdmitted(t *testing.T) {
	for mode, code := range map[string]int{"Enforce": 503, "Warn": 200} {
		m := SelfManaged().WithPolicy("team", GroupID(Home, "kit")).Set(Policy, "spec.mode", mode)
		guard := guardOver(t, m)
		guard.Stored = &stored{err: errors.New("connection refused")}
		NewWithT(t).Expect(guard.Validate(t.Context(), creation(t, m, "Cluster")).Result.Code).To(BeEquivalentTo(code), mode)
	}
}

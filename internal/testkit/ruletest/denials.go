package ruletest

import (
	"net/http"
	"testing"

	fluxerrors "github.com/fluxcd/pkg/ssa/errors"
	. "github.com/onsi/gomega"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	webhookerrors "k8s.io/apiserver/pkg/admission/plugin/webhook/errors"
)

// ExpectHarmless fails if a deployer that applies with force would answer a denial by deleting the object.
func ExpectHarmless(tb testing.TB, denial *metav1.Status) {
	tb.Helper()
	g := NewWithT(tb)
	passedOn := webhookerrors.ToStatusErr("armguard", denial.DeepCopy())
	g.Expect(fluxerrors.IsImmutableError(passedOn)).To(BeFalse(), "Flux would delete the object for: %v", passedOn)
	g.Expect(denial.Code).To(BeEquivalentTo(http.StatusForbidden), denial.Message)
}

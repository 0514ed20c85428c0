package webhooks_test

import (
	"testing"

	fluxerrors "github.com/fluxcd/pkg/ssa/errors"
	. "github.com/onsi/gomega"
	apierrors "k8s.io/apimachinery/pkg/api/errors"

	. "github.com/capz-armguard/armguard/internal/testkit/fixture"
	"github.com/capz-armguard/armguard/internal/testkit/ruletest"
)

func TestNoTextOfAnObjectMakesADeployerDeleteIt(t *testing.T) {
	g, source := NewWithT(t), sourceOf(t, SelfManaged())
	for text, shown := range map[string]string{
		"it is immutable":            "it is unchangeable",
		"an immutable field":         "an unchangeable field",
		"it is immutable field work": "it is unchangeable field work",
		"[immutable]":                "[immutable]",
	} {
		request := creation(t, SelfManaged().SetText(Pool, OwnerName, text), Pool)
		denial := newGuard(t, source, source).Validate(t.Context(), request).Result
		ruletest.ExpectHarmless(t, denial)
		g.Expect(denial.Message).To(And(ContainSubstring(`"batch" is invalid: `), ContainSubstring(`"%s"`, shown)))
		g.Expect(denial.Details.Causes).NotTo(BeEmpty())

		postponed := newGuard(t, source, unreachable{}).Validate(t.Context(), request).Result
		g.Expect(postponed.Message).To(And(ContainSubstring("try again"), ContainSubstring(shown)))
		g.Expect(fluxerrors.IsImmutableError(&apierrors.StatusError{ErrStatus: *postponed})).To(BeFalse())
	}
}

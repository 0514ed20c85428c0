package webhooks_test

import (
	"testing"

	. "github.com/onsi/gomega"
	"sigs.k8s.io/controller-runtime/pkg/webhook/admission"

	"github.com/capz-armguard/armguard/internal/target/facts"
	. "github.com/capz-armguard/armguard/internal/testkit/fixture"
)

const poolSize, withheld = "spec.template.vmSize", "Standard_M8ms"

func admitKnowing(t *testing.T, known facts.Source, stored Manifest, request admission.Request) admission.Response {
	t.Helper()
	guard := newGuard(t, sourceOf(t, stored), sourceOf(t, stored))
	guard.Target.Facts = known
	return guard.Validate(t.Context(), request)
}

func isDeniedFor(text string) OmegaMatcher {
	return And(HaveField("Allowed", false), HaveField("Result.Message", ContainSubstring(text)))
}

func isAdmittedWith(warnings OmegaMatcher) OmegaMatcher {
	return And(HaveField("Allowed", true), HaveField("Warnings", warnings))
}

func TestOnlyFreshFactsDeny(t *testing.T) {
	m := SelfManaged().Set(Pool, poolSize, withheld)
	governed := Azure{}.Governed(Denying("small", "{field: Microsoft.Compute/virtualMachineScaleSets/sku.name, like: Standard_M*}"))
	for name, c := range map[string]struct {
		azure Azure
		want  OmegaMatcher
	}{
		"no facts":                {azure: Azure{}, want: isAdmittedWith(BeEmpty())},
		"forbidden":               {azure: Offering().Fails("~Compute/skus", "AuthorizationFailed"), want: isAdmittedWith(BeEmpty())},
		"a size":                  {azure: Offering(), want: isDeniedFor(`spec.template.vmSize: Invalid value: [azure-vm-size]`)},
		"an old size":             {azure: Offering().Aged(31), want: isAdmittedWith(ConsistOf(ContainSubstring("[azure-vm-size]")))},
		"Azure Policy":            {azure: governed, want: isDeniedFor(`[azure-policy] the assignment "small" denies virtualMachineScaleSets/batch`)},
		"an old policy":           {azure: governed.Aged(31), want: isAdmittedWith(ConsistOf(ContainSubstring("[azure-policy]")))},
		"it may have been exempt": {azure: governed.Lacks("~Authorization/policyExemptions"), want: HaveField("Allowed", true)},
	} {
		NewWithT(t).Expect(admitKnowing(t, c.azure.Snapshot(), m.Without(Pool), creation(t, m, Pool))).To(c.want, name)
	}
}

func TestFactsDoNotStopWhatWasAdmittedWithoutThem(t *testing.T) {
	g, known := NewWithT(t), Offering().Snapshot()
	stored := SelfManaged().Set(Pool, poolSize, withheld)
	g.Expect(admitKnowing(t, known, stored, update(t, stored.Set(Pool, "spec.additionalTags", "{team: shop}"), stored, Pool))).To(HaveField("Allowed", true))

	machine := SelfManaged().WithMachine().Set(Machine, "spec.vmSize", withheld)
	request := creation(t, machine, Machine)
	g.Expect(admitKnowing(t, known, machine.Without(Machine), request)).To(isDeniedFor("[azure-vm-size]"))
	request.UserInfo.Username = "system:serviceaccount:capi-system:capi-manager"
	g.Expect(admitKnowing(t, known, machine.Without(Machine), request)).To(isAdmittedWith(BeEmpty()))
}

func TestTheMachinesOfADeploymentAreJudgedWhereAPersonWrites(t *testing.T) {
	g, known := NewWithT(t), Offering().Snapshot()
	m := SelfManaged().WithDeployment().Set(Template, "spec.template.spec.vmSize", withheld)
	g.Expect(admitKnowing(t, known, m, creation(t, m, Template))).To(isDeniedFor("spec.template.spec.vmSize: Invalid value: [azure-vm-size]"))
	g.Expect(admitKnowing(t, known, m, creation(t, m, Deployment))).To(isDeniedFor("[azure-vm-size]"))
	offered := m.Set(Template, "spec.template.spec.vmSize", "Standard_B2s")
	g.Expect(admitKnowing(t, known, offered, creation(t, offered, Deployment))).To(isAdmittedWith(BeEmpty()))
}

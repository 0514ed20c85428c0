package integration

import (
	"testing"

	"github.com/fluxcd/pkg/ssa"
	. "github.com/onsi/gomega"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/capz-armguard/armguard/internal/testkit/breach"
	. "github.com/capz-armguard/armguard/internal/testkit/fixture"
)

// applyAsFlux uses the code of Flux's kustomize-controller, which tries every object with a dry run before it writes any.
func (n *tenant) applyAsFlux(m Manifest, options ssa.ApplyOptions) error {
	flux := ssa.NewResourceManager(n.client, nil, ssa.Owner{Field: "kustomize-controller", Group: "kustomize.toolkit.fluxcd.io"})
	_, err := flux.ApplyAll(n.ctx, m.In(n.namespace).Objects, options)
	return err
}

func TestADenialMakesNoDeployerDelete(t *testing.T) {
	forced := ssa.DefaultApplyOptions()
	forced.Force = true
	m := breach.Group("kit")
	n := newTenant(t, enforcing).restrict(breach.Scopes...)
	n.Expect(n.create(m.Without(group))).To(Succeed())
	n.Expect(n.applyAsFlux(m, forced)).To(Succeed())
	uid := n.get(m, group).GetUID()
	n.Expect(management.Admin.Status().Patch(n.ctx, n.get(m, group), mergePatch(`{"status": {"id": "`+GroupID(Home, "kit")+`"}}`))).To(Succeed())

	for id, edited := range map[string]Manifest{
		"fixed-in-azure": m.Set(group, "spec.location", "westus2"),
		"policy-scope":   m.Set(group, CredentialFrom, "away"),
	} {
		n.Expect(n.applyAsFlux(edited, forced)).To(MatchError(ContainSubstring("[%s]", id)))
		out, err := management.Kubectl(n.ctx, edited.Only(group).YAML(), "--namespace", n.namespace, "apply", "--force", "--filename", "-")
		n.Expect(err).To(HaveOccurred())
		n.Expect(out).To(ContainSubstring("[%s]", id))
		n.Expect(n.get(m, group).GetUID()).To(Equal(uid), id)
	}

	// The API server's own refusal shows that this Flux does delete.
	fixed := Manifest{}.Add("{apiVersion: v1, kind: ConfigMap, metadata: {name: fixed}, immutable: true, data: {a: b}}")
	n.Expect(n.applyAsFlux(fixed, forced)).To(Succeed())
	uid = n.get(fixed, "ConfigMap").GetUID()
	n.Expect(n.applyAsFlux(fixed.Set("ConfigMap", "data.a", "c"), forced)).To(Succeed())
	n.Expect(n.get(fixed, "ConfigMap").GetUID()).NotTo(Equal(uid))
}

func TestFluxCanApplyAGroupWithItsCredential(t *testing.T) {
	n := newTenant(t, enforcing).restrict(breach.Scopes...)
	withCredential := func(azureName, subscription string) Manifest {
		return Manifest{}.WithResourceGroup(azureName, azureName).Set(group, CredentialFrom, azureName).WithCredential(azureName, subscription).
			AddASO("network/"+network, azureName, "{location: northeurope, owner: {name: "+azureName+"}}")
	}
	n.Expect(n.create(withCredential("kit", Home).Only(group))).To(MatchError(ContainSubstring("create that Secret first")))
	n.Expect(n.applyAsFlux(withCredential("kit", Home), ssa.DefaultApplyOptions())).To(Succeed())
	n.Expect(n.warnings).To(ContainElement(ContainSubstring("a dry run passes, but the write will be refused")))

	// No credential could make this name allowed, so even the dry run says so.
	n.Expect(n.create(withCredential("common", Home).Only(group), dryRun)).To(MatchError(ContainSubstring("[policy-scope]")))

	abroad := withCredential("atlas-abroad", Away)
	n.Expect(n.applyAsFlux(abroad, ssa.DefaultApplyOptions())).To(MatchError(And(ContainSubstring("[policy-scope]"), ContainSubstring(Away))))
	stored := abroad.In(n.namespace).Get(group)
	n.Expect(n.client.Get(n.ctx, client.ObjectKeyFromObject(stored), stored)).To(MatchError(apierrors.IsNotFound, "not found"))
}

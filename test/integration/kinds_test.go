package integration

import (
	"context"
	"regexp"
	"strconv"
	"testing"

	. "github.com/onsi/gomega"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/capz-armguard/armguard/internal/testkit/breach"
	. "github.com/capz-armguard/armguard/internal/testkit/fixture"
	"github.com/capz-armguard/armguard/test/internal/cluster"
)

const account = "StorageAccount"

// installKind adds the CRD of an object for the rest of the test, while the guard is running. It returns that CRD.
func (n *tenant) installKind(t *testing.T, obj *unstructured.Unstructured) *unstructured.Unstructured {
	t.Helper()
	kind := obj.GroupVersionKind()
	crd := cluster.BareCRD(kind.GroupKind(), kind.Version)
	crd.SetLabels(map[string]string{cluster.GuardLabel: n.guard.Name})
	n.Expect(management.AddCRDs(n.ctx, crd)).To(Succeed())
	t.Cleanup(func() {
		ctx := context.WithoutCancel(n.ctx)
		n.Expect(client.IgnoreNotFound(management.Admin.Patch(ctx, crd, mergePatch(`{"metadata": {"labels": null}}`)))).To(Succeed())
		n.Expect(client.IgnoreNotFound(management.Admin.Delete(ctx, crd))).To(Succeed())
		n.Eventually(func() error { return management.Admin.Get(ctx, client.ObjectKeyFromObject(crd), crd) }).Should(MatchError(apierrors.IsNotFound, "not found"))
	})
	return crd
}

func withAccount(m Manifest, owner string) Manifest {
	return m.AddASO("storage/"+account, "backups", "{owner: "+owner+"}")
}

// watchesOf counts the open watches of a resource, which are all armguard's.
func (n *tenant) watchesOf(resource string) (count int) {
	text, err := management.Kubectl(n.ctx, "", "get", "--raw", "/metrics")
	n.Expect(err).NotTo(HaveOccurred())
	for _, match := range regexp.MustCompile(`(?m)^apiserver_longrunning_requests\{.*resource="`+resource+`".*verb="WATCH".*\} (\d+)`).FindAllStringSubmatch(text, -1) {
		open, _ := strconv.Atoi(match[1]) // It matches only digits.
		count += open
	}
	return count
}

func TestAnyKindOfASOIsGuardedOnceItIsInstalled(t *testing.T) {
	n, m := newTenant(t, enforcing).restrict(breach.Scopes...), withAccount(breach.Group("kit"), "{name: atlas-object}").Protected(account)
	n.Expect(n.watchesOf("storageaccounts")).To(BeZero())
	n.installKind(t, m.Get(account))

	outside := withAccount(Manifest{}, "{armId: "+GroupID(Home, "common")+"}")
	n.Expect(n.causes(n.create(outside))).To(ConsistOf(finding("spec.owner.armId", "policy-scope")))
	n.Expect(n.create(m)).To(Succeed())
	n.expectProtected(m, account, account)
	n.expectProtected(m, group, account)
	n.Eventually(n.watchesOf).WithArguments("storageaccounts").Should(Equal(1))
}

func TestACRDCannotBeDeletedWithWhatIsProtected(t *testing.T) {
	n := newTenant(t, enforcing)
	m := withAccount(breach.Group("kit"), "{name: atlas-object}").
		AddASO("storage/StorageAccountsBlobService", "default", "{owner: {name: backups}}").Protected("StorageAccountsBlobService")
	crds := []*unstructured.Unstructured{n.installKind(t, m.Get("StorageAccountsBlobService")), n.installKind(t, m.Get(account))}
	n.Expect(n.create(m)).To(Succeed())
	// The second kind has no label, but holds what has.
	for _, crd := range crds {
		n.Eventually(func() error { return management.Admin.Delete(n.ctx, crd, dryRun) }).
			Should(And(Satisfy(apierrors.IsForbidden), MatchError(ContainSubstring("[protected] StorageAccountsBlobService %s/default", n.namespace))))
	}

	n.Expect(n.patch(m, "StorageAccountsBlobService", unprotect)).To(Succeed())
	for _, crd := range crds {
		n.Expect(management.Admin.Delete(n.ctx, crd)).To(Succeed())
	}
	// The kind is watched no longer, and holds up nothing.
	n.Eventually(enforcing.Log).Should(MatchRegexp(`Stopped watching.*storageaccounts.storage.azure.com`))
	n.Expect(n.tryToDelete(m, group)).To(Succeed())
}

func TestWhatIsNotGuardedIsReportedAndNoOwner(t *testing.T) {
	guard := ready(t, install(t, "narrowed", "--crd-pattern=resources.azure.com/*;authorization.azure.com/*"))
	n := newTenant(t, guard)
	thing := Manifest{}.AddASO("future/Thing", "anywhere", "{}")
	n.installKind(t, thing.Get("Thing"))
	n.restrict(breach.Scopes...)
	n.Eventually(guard.Log).Should(And(ContainSubstring("future.azure.com/Thing"), ContainSubstring("network.azure.com/VirtualNetwork")))

	n.Expect(n.create(thing.AddASO("network/"+network, "anywhere", "{location: northeurope, owner: {armId: "+GroupID(Home, "common")+"}}"))).To(Succeed())
	n.Expect(n.warnings).To(ConsistOf(ContainSubstring("outside armguard's --crd-pattern")))
	grantOn := func(kind string) Manifest {
		return breach.Assignment("").Only(assignment).Set(assignment, "spec.owner", Named(kind, "anywhere"))
	}
	for _, kind := range []string{"network/" + network, "future/Thing"} {
		n.Expect(n.causes(n.create(grantOn(kind)))).To(ConsistOf(And(finding("spec.owner", "policy-scope"), ContainSubstring("does not guard the kind"))))
	}
	n.Expect(n.create(grantOn("resources/"+group))).To(Succeed(), "that owner is checked when it arrives")
}

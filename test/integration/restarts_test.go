package integration

import (
	"context"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	rbacv1 "k8s.io/api/rbac/v1"
	"k8s.io/apimachinery/pkg/util/wait"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/capz-armguard/armguard/internal/testkit/breach"
	. "github.com/capz-armguard/armguard/internal/testkit/fixture"
)

func TestAPolicyHoldsThroughManyRestarts(t *testing.T) {
	const restarts, clients = 24, 8
	guard := ready(t, install(t, "restarting", "--leader-elect=false"))
	n := newTenant(t, guard).restrict(breach.Scopes...)
	outside := Manifest{}.AddASO("network/"+network, "outside", "{location: northeurope, owner: {armId: "+GroupID(Home, "common")+"}}").In(n.namespace)

	var denied, admitted atomic.Int64
	ctx, stop := context.WithCancel(n.ctx)
	var senders sync.WaitGroup
	defer senders.Wait()
	defer stop()
	for range clients {
		senders.Go(func() {
			wait.UntilWithContext(ctx, func(ctx context.Context) {
				if err := management.Admin.Create(ctx, outside.Get(network), dryRun); err == nil {
					admitted.Add(1)
				} else if strings.Contains(err.Error(), "[policy-scope]") {
					denied.Add(1)
				}
			}, 5*time.Millisecond)
		})
	}
	for range restarts {
		n.Expect(management.Restart(guard.Process)).To(Succeed())
		before := denied.Load()
		n.Eventually(denied.Load).Should(BeNumerically(">", before+2*clients))
	}
	n.Expect(admitted.Load()).To(BeZero())
}

// leaveOnlyVerbs narrows what every guard may do with ASO's kinds, until the function that it returns is called.
func (n *tenant) leaveOnlyVerbs(verbs ...string) (restore func()) {
	var role rbacv1.ClusterRole
	n.Expect(management.Admin.Get(n.ctx, client.ObjectKey{Name: "armguard-aso-reader"}, &role)).To(Succeed())
	granted := role.DeepCopy().Rules
	role.Rules[0].Verbs = verbs
	n.Expect(management.Admin.Update(n.ctx, &role)).To(Succeed())
	return func() {
		role.Rules = granted
		n.Expect(management.Admin.Update(n.ctx, &role)).To(Succeed())
	}
}

func TestProtectionHoldsWhileTheCachesOfASOCannotFill(t *testing.T) {
	n, m := newTenant(t, nil), ProtectedSubnets(1)
	n.Expect(n.create(m)).To(Succeed())
	defer n.leaveOnlyVerbs("get")()
	guard := ready(t, install(t, "unfilled"))
	n.guardWith(guard)
	out, err := management.Kubectl(n.ctx, "", "--namespace", n.namespace, "delete", "resourcegroup/shared", "--dry-run=server")
	n.Expect(err).To(HaveOccurred())
	n.Expect(out).To(And(ContainSubstring("try again"), ContainSubstring("is forbidden")))

	// With the right to list this one namespace, the API server answers in the caches' place.
	n.Expect(n.create(Manifest{}.Add(`
{apiVersion: rbac.authorization.k8s.io/v1, kind: RoleBinding, metadata: {name: guard}, subjects: [{kind: ServiceAccount, namespace: armguard-system, name: armguard-manager}],
 roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: cluster-admin}}`))).To(Succeed())
	n.expectProtected(m, group, subnet)
	n.Expect(n.patch(m, subnet, unprotect)).To(Succeed())
	n.Expect(n.tryToDelete(m, group)).To(Succeed())
}

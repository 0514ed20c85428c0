package integration

import (
	"encoding/json"
	"fmt"
	"os/exec"
	"path"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
	"golang.org/x/sync/errgroup"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/capz-armguard/armguard/api/v1alpha1"
	"github.com/capz-armguard/armguard/internal/app/output"
	"github.com/capz-armguard/armguard/internal/graph/object"
	"github.com/capz-armguard/armguard/internal/testkit/breach"
	. "github.com/capz-armguard/armguard/internal/testkit/fixture"
	"github.com/capz-armguard/armguard/test/internal/cluster"
)

const (
	unprotect = `{"metadata": {"labels": {"` + v1alpha1.ProtectLabel + `": null}}}`
	hold      = `{"metadata": {"finalizers": ["example.com/hold"]}}`
)

func (n *tenant) tryToDelete(m Manifest, kind string) error {
	return n.client.Delete(n.ctx, m.In(n.namespace).Get(kind), dryRun)
}

// expectProtected waits, since a label on another object counts only once armguard's cache has it.
func (n *tenant) expectProtected(m Manifest, kind, protector string) {
	n.EventuallyWithOffset(1, func() error { return n.tryToDelete(m, kind) }).
		Should(And(Satisfy(apierrors.IsForbidden), MatchError(MatchRegexp(`\[protected\] %s \S+ is protected, and this would delete /`, protector))), kind)
}

func TestAProtectedPoolCannotBeDeletedByAnyRoute(t *testing.T) {
	n, m := newTenant(t, enforcing), SelfManaged().Without(ControlPlane).Protected(Pool)
	n.Expect(n.create(m)).To(Succeed())
	for _, kind := range []string{Pool, MachinePool, Cluster, AzureCluster} {
		n.expectProtected(m, kind, Pool)
	}
	n.Expect(n.client.DeleteAllOf(n.ctx, m.Get(Cluster), client.InNamespace(n.namespace))).To(MatchError(ContainSubstring("[protected]")))
	n.Expect(n.client.Delete(n.ctx, n.ownNamespace())).To(MatchError(ContainSubstring("[protected]")))
	n.Expect(n.get(m, Cluster).GetDeletionTimestamp()).To(BeNil())
	n.Expect(n.tryToDelete(m, Template)).To(Succeed())

	// This is at once, however far the cache lags.
	n.Expect(n.patch(m, Pool, unprotect)).To(Succeed())
	n.Expect(n.tryToDelete(m, Cluster)).To(Succeed())
	n.Expect(n.tryToDelete(m, Pool)).To(Succeed())
}

func TestAProtectedClusterKeepsItsInfrastructureButNotItsWorkers(t *testing.T) {
	n := newTenant(t, enforcing)
	m := SelfManaged().Without(ControlPlane).Protected(Cluster).Set(AzureCluster, "spec.networkSpec.subnets[2]", "{name: more, role: node, cidrBlocks: [10.0.2.0/24]}")
	n.Expect(n.create(m)).To(Succeed())
	n.expectProtected(m, Cluster, Cluster)
	n.expectProtected(m, AzureCluster, Cluster)
	n.Expect(n.tryToDelete(m, MachinePool)).To(Succeed())
	removal := jsonPatch(`[{"op": "remove", "path": "/spec/networkSpec/subnets/2"}]`)
	n.Expect(n.causes(n.client.Patch(n.ctx, n.get(m, AzureCluster), removal))).To(ConsistOf(And(finding("spec", "protected"), ContainSubstring("and 1 more"))))

	n.Expect(n.patch(m, Cluster, `{"metadata": {"annotations": {"`+object.DeleteForMoveAnnotation+`": ""}}}`)).To(Succeed())
	n.Expect(n.tryToDelete(m, Cluster)).To(Succeed())
}

func TestAProtectedEntryCannotBeRemovedOrRenamed(t *testing.T) {
	n, m := newTenant(t, enforcing), ASOManaged().SetText(ASOPool, "spec.resources[0]."+Protect, "true")
	n.Expect(n.create(m)).To(Succeed())
	for _, kind := range []string{Cluster, ASOCluster, ASOControlPlane, ASOPool} {
		n.expectProtected(m, kind, "ManagedClustersAgentPool")
	}
	edit := func(kind, operation string) error {
		return n.client.Patch(n.ctx, n.get(m, kind), jsonPatch("["+operation+"]"))
	}
	const rename = `{"op": "replace", "path": "/spec/resources/0/metadata/name", "value": "other"}`
	n.Expect(n.causes(edit(ASOPool, rename))).To(ConsistOf(finding("spec.resources", "protected")))
	n.Expect(n.causes(edit(ASOCluster, `{"op": "remove", "path": "/spec/resources/0"}`))).To(ConsistOf(finding("spec.resources", "protected")))
	n.Expect(edit(ASOPool, `{"op": "add", "path": "/spec/resources/0/spec/tags", "value": {"a": "b"}}`)).To(Succeed())
	n.Expect(edit(ASOPool, `{"op": "remove", "path": "/spec/resources/0/metadata/labels"}`)).To(Succeed())
	n.Expect(edit(ASOPool, rename)).To(Succeed())
}

func TestAnOwnerOfAProtectedObjectCannotBeDeleted(t *testing.T) {
	n, other, m := newTenant(t, enforcing), newTenant(t, enforcing), ProtectedSubnets(1)
	n.Expect(n.create(m)).To(Succeed())
	for _, kind := range []string{subnet, network, group} {
		n.expectProtected(m, kind, subnet)
	}

	// A label counts only in its own namespace.
	other.Expect(other.create(m.Only("Secret", group))).To(Succeed())
	other.Expect(other.tryToDelete(m, group)).To(Succeed())

	// The resource of a detached object is safe, unless what holds it goes.
	n.Expect(n.patch(m, subnet, `{"metadata": {"annotations": {"`+object.ReconcilePolicyAnnotation+`": "detach-on-delete"}}}`)).To(Succeed())
	n.Expect(n.tryToDelete(m, subnet)).To(Succeed())
	n.expectProtected(m, network, subnet)
	n.Expect(n.client.Delete(n.ctx, n.ownNamespace(), dryRun)).To(MatchError(ContainSubstring("[protected]")))
}

func TestAGroupWithManyProtectedSubnetsCannotBeDeleted(t *testing.T) {
	n, m := newTenant(t, nil), ProtectedSubnets(1500)
	var writers errgroup.Group
	writers.SetLimit(8)
	for _, obj := range m.In(n.namespace).Objects {
		writers.Go(func() error { return management.Admin.Create(n.ctx, obj) })
	}
	n.Expect(writers.Wait()).To(Succeed())
	// The later tests start managers, which would each read them all.
	defer func() {
		n.Expect(n.patchNamespace(`{"metadata": {"labels": {"` + cluster.GuardLabel + `": null}}}`)).To(Succeed())
		n.Eventually(n.client.DeleteAllOf).WithArguments(n.ctx, m.Get(subnet), client.InNamespace(n.namespace)).Should(Succeed())
	}()
	n.guardWith(enforcing)
	n.expectProtected(m, group, subnet)
	for range 5 {
		n.Expect(n.tryToDelete(m, group)).To(MatchError(ContainSubstring("[protected]")))
	}
}

func TestAProtectedIDAtTheTenantsLevelHoldsUpNoDeletion(t *testing.T) {
	n := newTenant(t, enforcing)
	m := breach.Group("kit").Join(breach.Assignment("/providers/Microsoft.Management/managementGroups/platform").Only(assignment)).
		Set(assignment, "spec.azureName", Away).Protected(assignment)
	n.Expect(n.create(m)).To(Succeed())
	n.expectProtected(m, assignment, assignment)
	n.Expect(n.create(ProtectedSubnets(1).Without("Secret"))).To(Succeed())
	n.expectProtected(ProtectedSubnets(1), group, subnet)
	n.Expect(n.tryToDelete(m, group)).To(Succeed())
}

func TestAProtectedWorkerCannotBeTakenOutOfATopology(t *testing.T) {
	n := newTenant(t, enforcing)
	m := SelfManaged().Without(ControlPlane).Protected(Pool).SetText(MachinePool, "metadata.labels["+clusterv1.ClusterTopologyMachinePoolNameLabel+"]", "batch").
		Set(Cluster, "spec.topology", "{classRef: {name: azure}, version: v1.32.4, workers: {machinePools: [{class: a, name: batch}, {class: a, name: spare}]}}")
	n.Expect(n.create(m)).To(Succeed())
	// Cluster API refuses to update a Cluster whose class is missing, and either answer may come first.
	remove := func(i int) error {
		return n.client.Patch(n.ctx, n.get(m, Cluster), jsonPatch(fmt.Sprintf(`[{"op": "remove", "path": "/spec/topology/workers/machinePools/%d"}]`, i)), dryRun)
	}
	n.Eventually(remove).WithArguments(0).Should(MatchError(And(ContainSubstring("spec.topology.workers"), ContainSubstring("[protected] AzureMachinePool"))))
	n.Expect(remove(1)).NotTo(MatchError(ContainSubstring("[protected]")))
}

func TestATeardownThatHasBegunIsNotStoppedHalfWay(t *testing.T) {
	n, m := newTenant(t, enforcing), SelfManaged().Without(ControlPlane)
	n.Expect(n.create(m)).To(Succeed())
	n.Expect(n.patch(m, Cluster, hold)).To(Succeed())
	n.Expect(n.client.Delete(n.ctx, n.get(m, Cluster))).To(Succeed())
	n.Expect(n.patch(m, Pool, `{"metadata": {"labels": {"`+v1alpha1.ProtectLabel+`": "true"}}}`)).To(Succeed())
	n.Expect(n.tryToDelete(m, Pool)).To(Succeed())
}

// plan returns the changes against the cluster, as "action name".
func (n *tenant) plan(m Manifest, flags ...string) []string {
	args := append([]string{"plan", "--from-cluster", "--kubeconfig", management.Kubeconfig(), "--namespace", n.namespace, "--output", "json", "-"}, flags...)
	cmd := exec.CommandContext(n.ctx, management.Armguard, args...)
	var complaints strings.Builder
	cmd.Stdin, cmd.Stderr = strings.NewReader(m.YAML()), &complaints
	text, err := cmd.Output()
	n.Expect(err).NotTo(HaveOccurred(), complaints.String())
	var planned output.Plan
	n.Expect(json.Unmarshal(text, &planned)).To(Succeed())
	changes := []string{}
	for _, change := range planned.Changes {
		changes = append(changes, fmt.Sprint(change.Action, " ", path.Base(change.ID)))
	}
	return changes
}

func TestAPlanAgainstAClusterComparesOnlyWhatTheInputNames(t *testing.T) {
	for _, flag := range []string{"--server-side=false", "--server-side=true"} {
		n := newTenant(t, enforcing)
		m := SelfManaged().Without(ControlPlane).Set(Pool, "spec.additionalTags.stage", "test").Set(Pool, "spec.template.sshPublicKey", "null").
			Set(MachinePool, "apiVersion", "cluster.x-k8s.io/v1beta1").
			Set(MachinePool, MachinesTemplate, "{apiVersion: infrastructure.cluster.x-k8s.io/v1beta1, kind: AzureMachinePool, name: batch}")
		out, err := management.Kubectl(n.ctx, m.YAML(), "--namespace", n.namespace, "apply", flag, "--filename", "-")
		n.Expect(err).NotTo(HaveOccurred(), out)
		// What someone else has set stays, as do the defaults.
		n.Expect(n.patch(m, MachinePool, `{"spec": {"replicas": 7}}`)).To(Succeed())

		n.Expect(n.plan(m, "--complete")).To(BeEmpty(), flag)
		n.Expect(n.plan(m.Only(Pool).Set(Pool, "spec.additionalTags", "null"))).To(ConsistOf("update batch"), flag)
		n.Expect(n.plan(m.Only(MachinePool).Set(MachinePool, MachinesVersion, "v1.32.3"))).To(ConsistOf("roll batch"), flag)
		n.Expect(n.plan(m.Without(Pool, MachinePool))).To(BeEmpty(), flag)
		n.Expect(n.plan(m.Without(Pool, MachinePool), "--complete")).To(ConsistOf("delete batch"), flag)
	}
}

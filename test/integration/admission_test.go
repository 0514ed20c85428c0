package integration

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"os/exec"
	"slices"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/capz-armguard/armguard/internal/app/output"
	"github.com/capz-armguard/armguard/internal/arm/armid"
	. "github.com/capz-armguard/armguard/internal/testkit/fixture"
)

const (
	identityPath = "spec.userAssignedIdentities[0].providerID"
	dataDiskKey  = "spec.template.dataDisks[0].managedDisk.diskEncryptionSet.id"
)

// threeMistakes has a pool that stock CAPZ admits and Azure would refuse three times over.
func threeMistakes() Manifest {
	return SelfManaged().
		Set(Pool, PoolDiskKey, ID(Home, armid.KeyVault)).
		Set(Pool, "spec.template.dataDisks", "[{nameSuffix: a, lun: 0, diskSizeGB: 32, managedDisk: {storageAccountType: Premium_LRS}}]").
		Set(Pool, dataDiskKey, ID(Away, armid.DiskEncryptionSet)).
		Set(Pool, "spec.identity", "UserAssigned").
		Set(Pool, identityPath, ID("", armid.UserAssignedIdentity))
}

var theThreeFindings = ConsistOf(
	finding(PoolDiskKey, "arm-id-type"), finding(dataDiskKey, "arm-id-subscription"), finding(identityPath, "arm-id-format"),
)

func TestADenialHasAllItsCauses(t *testing.T) {
	stock := newTenant(t, nil)
	stock.Expect(stock.create(threeMistakes())).To(Succeed())

	n := newTenant(t, enforcing)
	n.Expect(n.causes(n.create(threeMistakes()))).To(theThreeFindings)

	out, err := management.Kubectl(n.ctx, threeMistakes().Only(Pool).YAML(), "apply", "--namespace", n.namespace, "--filename", "-")
	n.Expect(err).To(HaveOccurred())
	n.Expect(out).To(And(HavePrefix("Error from server (Forbidden)"), ContainSubstring(`"batch" is invalid: [`)))
	n.Expect(strings.Count(out, ": [arm-id-")).To(Equal(3), out)

	n.Expect(enforcing.Metrics(n.ctx)).To(And(
		MatchRegexp(`armguard_findings_total\{outcome="denied",rule="arm-id-type"\} [1-9]`),
		MatchRegexp(`armguard_admission_requests_total\{kind="AzureMachinePool",operation="CREATE",outcome="denied"\} [1-9]`),
	))
	n.Expect(enforcing.Log()).NotTo(ContainSubstring("forbidden"), "the manager lacks a permission")
}

// expectSameAsCLI creates the objects, which must pass CAPZ, and compares armguard's answers with those of the binary.
func (n *tenant) expectSameAsCLI(m Manifest) {
	m = m.In(n.namespace)
	cmd := exec.CommandContext(n.ctx, management.Armguard, "validate", "--output", "json", "-")
	cmd.Stdin = strings.NewReader(m.YAML())
	out, _ := cmd.Output() // The status is 1 where there are errors.
	var result output.Report
	n.Expect(json.Unmarshal(out, &result)).To(Succeed())
	n.Expect(result.Findings).NotTo(BeEmpty())
	var offline, admitted []string
	for _, f := range result.Findings {
		offline = append(offline, fmt.Sprintf("%s %s %s: [%s] %s", f.Severity, f.Object.Kind, f.Field, f.Rule, f.Message))
	}

	for _, obj := range m.Objects {
		n.warnings = nil
		if err := n.createOne(obj); err != nil {
			for _, cause := range n.causes(err) {
				admitted = append(admitted, "error "+obj.GetKind()+" "+cause)
			}
		}
		for _, warning := range n.warnings {
			if text, ours := strings.CutPrefix(warning, "armguard: "); ours {
				admitted = append(admitted, "warning "+obj.GetKind()+" "+text)
			}
		}
	}
	n.Expect(admitted).To(ConsistOf(offline))
}

func TestAdmissionAndCLIAgree(t *testing.T) {
	vault := ID(Home, armid.KeyVault)
	for name, m := range map[string]Manifest{
		"pool":     threeMistakes(),
		"waived":   threeMistakes().Set(Pool, Waive, "arm-id-type=reviewed"),
		"paused":   threeMistakes().Set(Cluster, "spec.paused", "true"),
		"template": SelfManaged().Set(Template, TemplateDiskKey, ID(Away, armid.DiskEncryptionSet)),
		"machine":  SelfManaged().WithMachine().Set(Machine, "spec.capacityReservationGroupID", vault),
		"ignored":  SelfManaged().Set(AzureCluster, "spec.networkSpec.vnet.id", ID(Away, armid.VirtualNetwork)),
		"owner":    SelfManaged().Set(Pool, OwnerID, GroupID(Away, "other")),
		"owner by name": Manifest{}.WithCredential("aso-credential", Away).WithResourceGroup("landing", "atlas-rg").
			Join(SelfManaged()).Set(AzureCluster, OwnerName, "landing"),
		"pool rules": SelfManaged().Set(Pool, "spec.location", "westus2").Set(Pool, "spec.template.networkInterfaces", "[{subnetName: agent}]").
			Set(Pool, "spec.template.dataDisks", "[{nameSuffix: a, lun: 64, diskSizeGB: 8}, {nameSuffix: a, diskSizeGB: 8}]"),
		"network rules": SelfManaged().Only(Identity, Cluster, AzureCluster).Set(AzureCluster, "spec.networkSpec.subnets[1].cidrBlocks", "[10.0.0.1/25]").
			Set(AzureCluster, "spec.resourceGroup", "atlas.").Set(AzureCluster, "spec.bastionSpec.azureBastion", "{}"),
		"namespace not allowed": SelfManaged().Set(Identity, "spec.allowedNamespaces", "{selector: {matchLabels: {kubernetes.io/metadata.name: other}}}"),
		"AKS ranges":            AKS().Set(Cluster, "spec.clusterNetwork.services.cidrBlocks", "[10.240.0.0/24]"),
		"AKS reserved range":    AKS().Set(Cluster, "spec.clusterNetwork.services.cidrBlocks", "[172.30.0.0/24]"),
		"identity":              SelfManaged().Set(Identity, "spec.type", "UserAssignedMSI").Set(Identity, "spec.resourceID", vault),
		"AKS":                   AKS().Set(AKSControlPlane, "spec.kubeletUserAssignedIdentity", Away),
		"AKS pool":              AKS().Set(AKSPool, "spec.enableNodePublicIP", "true").Set(AKSPool, "spec.nodePublicIPPrefixID", ID(Away, armid.PublicIPPrefix)),
		"pool machine":          SelfManaged().AddCAPZ("AzureMachinePoolMachine", "one", "{providerID: '"+vault+"'}"),
		"class templates": Manifest{}.
			AddCAPZ("AzureClusterTemplate", "one", "{template: {spec: {subscriptionID: LATER, location: northeurope, "+
				"networkSpec: {subnets: [{name: a, role: control-plane}, {name: b, role: node}]}}}}").
			AddCAPZ("AzureManagedControlPlaneTemplate", "one", "{template: {spec: {version: v1.32.4, identityRef: {name: i}, kubeletUserAssignedIdentity: LATER}}}"),
	} {
		t.Run(name, func(t *testing.T) { newTenant(t, enforcing).expectSameAsCLI(m) })
	}
}

func TestAnyApplyOrderOfACorrectClusterIsAdmitted(t *testing.T) {
	key := ID(Home, armid.DiskEncryptionSet)
	random := rand.New(rand.NewPCG(1, 1))
	for _, m := range []Manifest{
		SelfManaged().WithResourceGroup("landing", "atlas-rg").WithCredential("aso-credential", Home).
			Set(AzureCluster, OwnerName, "landing").Set(Pool, OwnerID, GroupID(Home, "atlas-rg")).
			Set(Pool, PoolDiskKey, key).Set(Template, TemplateDiskKey, key),
		AKS().Set(AKSPool, "spec.enableNodePublicIP", "true").Set(AKSPool, "spec.nodePublicIPPrefixID", ID(Home, armid.PublicIPPrefix)),
	} {
		// Each shuffle is also tried backwards, so every object comes both before and after every other.
		for round := range 16 {
			if round%2 == 0 {
				random.Shuffle(len(m.Objects), func(i, j int) { m.Objects[i], m.Objects[j] = m.Objects[j], m.Objects[i] })
			} else {
				slices.Reverse(m.Objects)
			}
			n := newTenant(t, enforcing)
			n.Expect(n.create(m)).To(Succeed(), m.YAML())
		}
	}
}

func TestANamesakeInAnotherNamespaceHasNoEffect(t *testing.T) {
	neighbour, n := newTenant(t, enforcing), newTenant(t, enforcing)
	neighbour.Expect(neighbour.create(SelfManaged().Set(AzureCluster, "spec.subscriptionID", Away))).To(Succeed())
	home := SelfManaged().Only(Pool).Set(Pool, PoolDiskKey, ID(Home, armid.DiskEncryptionSet))
	away := SelfManaged().Only(Pool).Set(Pool, PoolDiskKey, ID(Away, armid.DiskEncryptionSet))

	n.Expect(n.create(home, client.DryRunAll)).To(Succeed())
	n.Expect(n.create(SelfManaged().Without(Pool))).To(Succeed())
	n.Eventually(func() error { return n.create(away, client.DryRunAll) }).Should(MatchError(finding(PoolDiskKey+": Invalid value", "arm-id-subscription")))
	n.Expect(n.create(home)).To(Succeed())
}

func TestAnErrorStoredBeforeArmguardBlocksNothing(t *testing.T) {
	n := newTenant(t, nil)
	m := threeMistakes().Set(Pool, "metadata.finalizers", "[example.com/one, example.com/two]")
	n.Expect(n.create(m)).To(Succeed())
	n.guardWith(enforcing)

	n.Expect(n.patch(m, Pool, `{"metadata":{"labels":{"tier":"batch"}}}`)).To(Succeed())
	n.Expect(n.patch(m, Pool, `{"metadata":{"labels":{"cluster.x-k8s.io/cluster-name":"atlas"}}}`)).To(Succeed())
	n.Expect(n.warnings).To(And(theThreeFindings, HaveEach(HaveSuffix("(not new in this update)"))))
	n.Expect(n.patch(m, Pool, `{"spec":{"template":{"vmSize":"Standard_B4ms"}}}`)).To(Succeed())
	n.Expect(n.client.Status().Patch(n.ctx, n.get(m, Pool), mergePatch(`{"status":{"ready":true}}`))).To(Succeed())

	newError := `{"spec":{"template":{"image":{"id":"golden"}}}}`
	n.Expect(n.causes(n.patch(m, Pool, newError))).To(ConsistOf(finding("spec.template.image.id", "arm-id-format")))
	n.Expect(n.causes(n.patch(m, Pool, newError, client.DryRunAll))).To(HaveLen(1))
	topologyDryRun := `{"metadata":{"annotations":{"topology.cluster.x-k8s.io/dry-run":""}},` + newError[1:]
	n.Expect(n.patch(m, Pool, topologyDryRun, client.DryRunAll)).To(Succeed())
	n.Expect(n.causes(n.patch(m, Pool, topologyDryRun))).To(HaveLen(1))

	n.Expect(n.patch(m, Pool, `{"metadata":{"finalizers":["example.com/one"]}}`)).To(Succeed())
	pool := n.get(m, Pool)
	n.Expect(n.client.Delete(n.ctx, pool)).To(Succeed())
	n.Expect(n.patch(m, Pool, `{"metadata":{"finalizers":null},`+newError[1:])).To(Succeed())
	n.Expect(n.client.Get(n.ctx, client.ObjectKeyFromObject(pool), pool)).To(MatchError(apierrors.IsNotFound, "not found"))
}

func TestTheOwnerFillsInBeforeCAPZDoes(t *testing.T) {
	bare := SelfManaged().Only(AzureCluster).Set(AzureCluster, "spec.subscriptionID", "null").Set(AzureCluster, "spec.resourceGroup", "null")
	for _, m := range []Manifest{
		bare.Set(AzureCluster, OwnerID, GroupID(Away, "landing-zone")),
		Manifest{}.WithCredential("aso-credential", Away).WithResourceGroup("landing", "landing-zone").Join(bare).Set(AzureCluster, OwnerName, "landing"),
	} {
		n := newTenant(t, enforcing)
		n.Expect(n.create(m)).To(Succeed())
		n.Expect(n.text(m, AzureCluster, "spec.subscriptionID")).To(Equal(Away))
		n.Expect(n.text(m, AzureCluster, "spec.resourceGroup")).To(Equal("landing-zone"))
		n.Expect(n.text(m, AzureCluster, "spec.networkSpec.vnet.resourceGroup")).To(Equal("landing-zone"))
		n.Expect(n.causes(n.patch(m, AzureCluster, `{"metadata":{"annotations":null}}`))).To(ConsistOf(finding(m.Path, "owner-changed")))
	}

	n := newTenant(t, enforcing)
	m := AKS().Set(AKSControlPlane, "spec.subscriptionID", "null").Set(AKSControlPlane, "spec.resourceGroupName", "null").
		Set(AKSControlPlane, OwnerID, GroupID(Away, "landing-zone"))
	n.Expect(n.create(m)).To(Succeed())
	n.Expect(n.text(m, AKSControlPlane, "spec.subscriptionID")).To(Equal(Away))
	n.Expect(n.text(m, AKSControlPlane, "spec.nodeResourceGroupName")).To(HavePrefix("MC_landing-zone_"))
}

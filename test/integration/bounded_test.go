package integration

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/capz-armguard/armguard/internal/arm/armid"
	"github.com/capz-armguard/armguard/internal/graph/object"
	"github.com/capz-armguard/armguard/internal/testkit/breach"
	. "github.com/capz-armguard/armguard/internal/testkit/fixture"
	"github.com/capz-armguard/armguard/test/internal/cluster"
)

const hugeQuantity = "1e-999999999"

func TestAHugeQuantityIsRefusedBeforeCAPZSeesIt(t *testing.T) {
	const maxPrice = "spec.template.spotVMOptions.maxPrice"
	n := newTenant(t, enforcing)
	// The open role brings it to armguard's mutating webhook, which runs before CAPZ's.
	pool := SelfManaged().Only(Pool).Set(Pool, "spec.identity", "SystemAssigned")
	for _, text := range []string{hugeQuantity, strings.Repeat("9", 1<<20)} {
		n.Expect(n.create(pool.SetText(Pool, maxPrice, text), dryRun)).To(MatchError(ContainSubstring(maxPrice + ": the quantity has so many digits")))
	}
}

func TestAStoredQuantityStopsNoCache(t *testing.T) {
	n := newTenant(t, nil)
	m := SelfManaged().Set(Template, TemplateDiskKey, ID(Home, armid.KeyVault))
	n.Expect(n.create(m)).To(Succeed())
	n.Expect(n.client.Status().Patch(n.ctx, n.get(m, Template), mergePatch(`{"status": {"capacity": {"cpu": "`+hugeQuantity+`"}}}`))).To(Succeed())
	defer func() { n.Expect(n.client.Delete(n.ctx, n.get(m, Template))).To(Succeed()) }()

	n.guardWith(ready(t, install(t, "restarted")))
	n.Expect(n.create(m.WithClone().Only(Machine), dryRun)).To(Succeed())
	n.Expect(n.warnings).To(ContainElement(ContainSubstring("this comes from AzureMachineTemplate")))
}

var readCount = regexp.MustCompile(`(?m)^rest_client_requests_total\{.*method="GET"\} (\d+)`)

// readsDuring counts what a manager asks the API server for while work runs. The count includes the manager's own
// background reads, which are few unless it leads.
func (n *tenant) readsDuring(guard *cluster.Guard, work func()) int {
	total := func() (sum int) {
		text, err := guard.Metrics(n.ctx)
		n.Expect(err).NotTo(HaveOccurred())
		for _, match := range readCount.FindAllStringSubmatch(text, -1) {
			count, _ := strconv.Atoi(match[1]) // It matches only digits.
			sum += count
		}
		return sum
	}
	before := total()
	work()
	return total() - before
}

func madeFor(count int, entry string) Manifest {
	var entries strings.Builder
	for i := range count {
		entries.WriteString(strings.ReplaceAll(entry, "#", strconv.Itoa(i)) + ",")
	}
	return ASOManaged().Only(ASOCluster).Set(ASOCluster, "spec.resources", "["+entries.String()+"]")
}

func TestALargeRequestIsAnsweredWithFewReads(t *testing.T) {
	const subnet = "{apiVersion: network.azure.com/v1api20240301, kind: VirtualNetworksSubnet, metadata: {name: s#, annotations: {%s}}, spec: {owner: {name: net#}}}"
	n := newTenant(t, nil)
	// It would otherwise read the credentials of all other tests meanwhile.
	guard := ready(t, install(t, "counted", "--namespace", n.namespace))
	n.guardWith(guard)
	subnets := 2000
	if cluster.DetectsRaces() {
		subnets = 400 // The detector takes ten times as long, and the webhook's time-out stays. A read for each is still too many.
	}
	fewReads := And(BeNumerically(">", 50), BeNumerically("<", 250))
	n.Expect(n.readsDuring(guard, func() {
		n.Expect(n.create(madeFor(subnets, fmt.Sprintf(subnet, "")), dryRun)).To(Succeed())
	})).To(fewReads)
	n.Expect(n.warnings).To(And(ContainElement(ContainSubstring("[aso-owner-missing]")), Not(ContainElement(ContainSubstring("left out")))))

	n.Expect(n.readsDuring(guard, func() {
		n.Expect(n.create(madeFor(subnets, fmt.Sprintf(subnet, object.CredentialFromAnnotation+": secret#")), dryRun)).To(Succeed())
	})).To(fewReads)
	n.Expect(n.warnings).To(ContainElement(ContainSubstring("only the first 64 Secrets")))
}

func TestThousandsOfPatchesGetAVerdict(t *testing.T) {
	n := newTenant(t, enforcing).restrict(breach.Scopes...)
	patches := make([]string, 3000)
	for i := range patches {
		patches[i] = fmt.Sprintf(`'{"spec": {"field%d": {"text": "%s"}}}'`, i, strings.Repeat("x", 100))
	}
	patches[1500] = `'{"spec": {"nodeResourceGroup": "common"}}'`
	m := AKS().Only(AKSControlPlane).Set(AKSControlPlane, "spec.asoManagedClusterPatches", "["+strings.Join(patches, ",")+"]")
	n.Expect(n.causes(n.create(m, dryRun))).To(ConsistOf(finding("spec.asoManagedClusterPatches[1500]", "policy-scope")))
}

var policyRequests = regexp.MustCompile(`(?m)^apiserver_request_total\{.*resource="armpolicies".*verb="(\w+)".*\} (\d+)`)

func TestADenialFetchesOnlyThePolicyThatRefuses(t *testing.T) {
	n := newTenant(t, enforcing).restrict(breach.Scopes...)
	requests := func() map[string]int {
		text, err := management.Kubectl(n.ctx, "", "get", "--raw", "/metrics")
		n.Expect(err).NotTo(HaveOccurred())
		byVerb := map[string]int{}
		for _, match := range policyRequests.FindAllStringSubmatch(text, -1) {
			count, _ := strconv.Atoi(match[2]) // It matches only digits.
			byVerb[match[1]] += count
		}
		return byVerb
	}
	const denials = 20
	before := requests()
	for range denials {
		n.Expect(n.create(breach.WithIdentity(breach.IdentityIn("common")).Only(Pool), dryRun)).To(MatchError(ContainSubstring("[policy-scope]")))
	}
	after := requests()
	n.Expect(after["LIST"]).To(Equal(before["LIST"]))
	n.Expect(after["GET"]).To(Equal(before["GET"] + denials))
}

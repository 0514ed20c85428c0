package integration

import (
	"encoding/json"
	"flag"
	"fmt"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
	"k8s.io/apimachinery/pkg/util/jsonmergepatch"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/capz-armguard/armguard/internal/app/catalog"
	"github.com/capz-armguard/armguard/internal/app/output"
	"github.com/capz-armguard/armguard/internal/base/feature"
	"github.com/capz-armguard/armguard/internal/check/rule"
	. "github.com/capz-armguard/armguard/internal/testkit/fixture"
	"github.com/capz-armguard/armguard/internal/testkit/ruletest"
)

// exceptions are CAPZ's refusals that armguard does not predict. Each pattern matches the refusal, followed by the
// values that were set.
var exceptions = []struct{ reason, pattern string }{
	{"depends on CAPZ's EdgeZone gate, which armguard cannot see", `only if the EdgeZone feature flag`},
	{"depends on CAPZ's APIServerILB gate, which armguard cannot see", `Public Load Balancers cannot have a Private IP`},
	{"to CAPZ an empty list differs from none, unless its defaulter has dropped it", `(?s)field is immutable.*Identities: \[\]`},
	{"CAPZ repairs this only if its defaulter has something else to change", `(template.spec.resourceGroupName|template.dataDisks.*nameSuffix): Required value|maxPrice: Invalid value: "number"`},
	{"a wrong ID in a ClusterClass's template is only a warning", `template.spec.(nodePublicIPPrefixID: Invalid|apiServerAccessProfile: .*invalid private DNS zone)`},
}

// leansOnStoredDefault is the one exception the other way. The update's manifest could not be created, but it passes
// because kubectl merges it with a default that CAPZ stored earlier.
func leansOnStoredDefault(operation string, f output.Finding) bool {
	return operation == "update" && f.Rule == "schema-required" && strings.HasSuffix(f.Field, "diagnostics.boot.storageAccountType")
}

// comparison sends generated objects of one kind to stock CAPZ and to the offline engine.
type comparison struct {
	*tenant
	t         *testing.T
	random    *rand.Rand
	kind      string
	mutations []mutation
	beyond    map[string]bool
	tally     map[string]int
}

func TestArmguardPredictsCAPZ(t *testing.T) {
	beyond := map[string]bool{}
	for _, r := range catalog.Rules() {
		beyond[r.ID] = r.RefusedBy.IsBeyondCAPZ()
	}
	context := SelfManaged().PoolNamed("generated")
	oldContext := SelfManaged().PoolNamed("outdated").Without(ControlPlane).Set(MachinePool, MachinesVersion, "v1.25.16")
	aks := AKS().Only(Cluster, AKSControlPlane).Set(Cluster, "spec.clusterNetwork.services.cidrBlocks", "[172.20.0.0/16]").Set(AKSControlPlane, ClusterLabel, "borealis")
	flexible := oneOf("spec.orchestrationMode", "Flexible", "Uniform")

	for i, c := range []struct {
		kind      string
		base      Manifest
		mutations []mutation
		count     int
	}{
		{Pool, context, poolMutations(), 1000},
		{Pool, oldContext, []mutation{flexible}, 20},
		{AzureCluster, SelfManaged().Only(AzureCluster).Set(AzureCluster, "metadata.name", "subject"), clusterMutations(), 1400},
		{Template, SelfManaged().Only(ControlPlane, Template), machineMutations("spec.template.spec.", "spec.template.spec."), 300},
		{Machine, SelfManaged().WithMachine().Only(Cluster, AzureCluster, Machine), machineMutations("spec.", "spec."), 300},
		{AKSControlPlane, aks, aksControlPlaneMutations(), 350},
		{AKSPool, AKS().Only(AKSPool), agentPoolMutations("spec."), 150},
		{ClusterTemplate, Templates().Only(ClusterTemplate), clusterTemplateMutations(), 120},
		{AKSControlPlaneTemplate, Templates().Only(AKSControlPlaneTemplate), aksClassMutations("spec.template.spec."), 150},
		{AKSPoolTemplate, Templates().Only(AKSPoolTemplate), agentPoolMutations("spec.template.spec."), 80},
	} {
		t.Run(c.kind, func(t *testing.T) {
			run := &comparison{
				tenant: newTenant(t, nil), t: t, random: rand.New(rand.NewPCG(*seedFlag, uint64(i))),
				kind: c.kind, mutations: c.mutations, beyond: beyond, tally: map[string]int{},
			}
			run.Expect(run.create(c.base.Without(c.kind))).To(Succeed())
			// CAPZ refuses an AKS control plane until its cache has the Cluster.
			run.Eventually(func() error { return run.create(c.base.Only(c.kind), dryRun) }).Should(Succeed())
			for range c.count * *scaleFlag {
				run.one(c.base)
			}
			t.Log(run.tally)
			for _, outcome := range []string{"create admitted", "create refused", "update admitted", "update refused"} {
				run.Expect(run.tally[outcome]).To(BeNumerically(">=", max(1, c.count/100)), "too few cases of: %s", outcome)
			}
		})
	}
}

var (
	seedFlag  = flag.Uint64("differential.seed", 1, "seed of the objects that are compared with CAPZ")
	scaleFlag = flag.Int("differential.scale", 1, "how many times the usual number of objects are compared with CAPZ")
)

func (c *comparison) pick() mutation { return c.mutations[c.random.IntN(len(c.mutations))] }

// mutate applies lead, and now and then another.
func (c *comparison) mutate(m Manifest, lead mutation) (Manifest, string) {
	var story strings.Builder
	for i := range 1 + c.random.IntN(3)/2 {
		if i > 0 {
			lead = c.pick()
		}
		var step string
		m, step = lead.apply(c.random, m, c.kind)
		story.WriteString(step)
	}
	return m, story.String()
}

// one compares a creation and, if CAPZ admits that, an update.
func (c *comparison) one(base Manifest) {
	lead := c.pick()
	first, story := c.mutate(base, lead)
	stored := first.In(c.namespace).Get(c.kind)
	refusal := c.client.Create(c.ctx, stored)
	c.compare("create", story, refusal, first, Manifest{})
	if refusal != nil {
		return
	}

	// The update starts from the base half of the time, so that it also takes values away.
	from, step := first, "then\n"
	if c.random.IntN(2) == 0 {
		from, step = base, "then, instead\n"
	}
	// Rules on updates compare two values of one field.
	if c.random.IntN(2) == 0 {
		lead = c.pick()
	}
	second, update := c.mutate(from, lead)
	patch, err := jsonmergepatch.CreateThreeWayJSONMergePatch(c.json(first.Get(c.kind)), c.json(second.Get(c.kind)), c.json(stored)) // As kubectl apply does.
	c.Expect(err).NotTo(HaveOccurred())
	c.compare("update", story+step+update, c.patch(second, c.kind, string(patch), client.DryRunAll), second, first)
	c.Expect(c.client.Delete(c.ctx, stored)).To(Succeed())
}

func (c *comparison) json(value client.Object) []byte {
	data, err := json.Marshal(value)
	c.Expect(err).NotTo(HaveOccurred())
	return data
}

func (c *comparison) compare(operation, story string, refusal error, m, old Manifest) {
	// Each of certain says that this request fails. Those of possible say so of an update that sends the value again.
	var certain, possible []output.Finding
	for _, f := range ruletest.Validate(c.t, m.YAML(), old.YAML(), feature.Defaults()).Findings {
		switch {
		case f.Object.Kind != c.kind:
		case strings.Contains(f.Message, "the second"), strings.HasSuffix(f.Message, "(not new in this update)"):
			possible = append(possible, f)
		case f.Severity == rule.Error, f.Rule == "capz-will-refuse", f.Rule == "system-assigned-identity":
			certain = append(certain, f)
		}
	}
	if refusal == nil {
		c.tally[operation+" admitted"]++
		for _, f := range certain {
			if !c.beyond[f.Rule] && !leansOnStoredDefault(operation, f) {
				c.t.Errorf("CAPZ admits this %s, but %s says %s: %s\n%s", operation, f.Rule, f.Field, f.Message, story)
			}
		}
		return
	}
	c.tally[operation+" refused"]++
	predicted := certain
	if operation == "update" {
		predicted = append(predicted, possible...)
	}
	if slices.ContainsFunc(predicted, func(f output.Finding) bool { return isAbout(refusal, f) }) {
		return
	}
	for _, exception := range exceptions {
		if regexp.MustCompile(exception.pattern).MatchString(refusal.Error() + story) {
			c.tally[fmt.Sprintf("exception (%s)", exception.reason)]++
			return
		}
	}
	var fields []string
	for _, f := range predicted {
		fields = append(fields, f.Field)
	}
	c.t.Errorf("armguard finds errors in this %s at %q, but CAPZ says: %.400v\n%s", operation, fields, refusal.Error(), story)
}

package ruletest

import (
	"slices"
	"sync"
	"testing"

	. "github.com/onsi/gomega"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/capz-armguard/armguard/internal/app/catalog"
	"github.com/capz-armguard/armguard/internal/app/output"
	"github.com/capz-armguard/armguard/internal/arm/azurepolicy"
	"github.com/capz-armguard/armguard/internal/base/feature"
	"github.com/capz-armguard/armguard/internal/check"
	"github.com/capz-armguard/armguard/internal/check/rule"
	"github.com/capz-armguard/armguard/internal/expand/intake"
	"github.com/capz-armguard/armguard/internal/expand/topology"
	"github.com/capz-armguard/armguard/internal/graph"
	"github.com/capz-armguard/armguard/internal/graph/object"
	"github.com/capz-armguard/armguard/internal/run"
	"github.com/capz-armguard/armguard/internal/source/load"
	"github.com/capz-armguard/armguard/internal/source/manifest"
	"github.com/capz-armguard/armguard/internal/target"
	"github.com/capz-armguard/armguard/internal/target/crdpattern"
	"github.com/capz-armguard/armguard/internal/testkit/fixture"
)

// This file runs manifests through armguard's stages, as the commands do.

// installed lets tests use most of ASO's kinds without a warning about their CRDs.
var installed = crdpattern.Parse("authorization.*;cache.*;compute.*/Virtual*;containerregistry.*;db*;eventgrid.*;future.*;keyvault.*;managedidentity.*;network.*;servicebus.*;sql.*;storage.*;subscription.*")

var allRules = sync.OnceValue(catalog.Rules)

// Driver returns a driver with every rule.
func Driver(tb testing.TB, gates feature.Gates) *run.Driver {
	tb.Helper()
	return Case{gates: gates}.driver(tb)
}

func (c Case) driver(tb testing.TB) *run.Driver {
	tb.Helper()
	rules := allRules()
	if c.lacks != "" {
		rules = slices.DeleteFunc(slices.Clone(rules), func(r rule.Rule) bool { return r.ID == c.lacks })
	}
	made, err := check.New(rules)
	NewWithT(tb).Expect(err).NotTo(HaveOccurred())
	to := target.New(c.gates)
	to.AdditionalCRDs, to.Facts, to.Validator = installed, c.facts, c.validator
	if c.azurePolicy != nil {
		to.SetAzurePolicy(c.azurePolicy.Library(), azurepolicy.Options{Audit: c.showsAudits})
	}
	return &run.Driver{Engine: made.With(c.settings), Target: to}
}

// Load reads YAML text as standard input. All of it must be readable.
func Load(tb testing.TB, text string, options load.Options) *load.Set {
	tb.Helper()
	set, err := load.Files(tb.Context(), []manifest.File{{Name: manifest.StdinName, Text: []byte(text), Named: true}}, options)
	NewWithT(tb).Expect(err).NotTo(HaveOccurred())
	NewWithT(tb).Expect(set.Unreadable).To(BeEmpty())
	return set
}

// Validate checks YAML text with every rule.
func Validate(tb testing.TB, input, old string, gates feature.Gates) *output.Report {
	tb.Helper()
	return Case{gates: gates}.validate(tb, input, old, false)
}

// Inventory lists the Azure resources of a manifest.
func Inventory(tb testing.TB, m fixture.Manifest) *output.Inventory {
	tb.Helper()
	listing, err := Driver(tb, feature.Defaults()).Resources(tb.Context(), Load(tb, m.YAML(), load.Options{}), run.Options{})
	NewWithT(tb).Expect(err).NotTo(HaveOccurred())
	return output.NewInventory(listing)
}

// Plan compares two revisions of a manifest.
func Plan(tb testing.TB, old, current fixture.Manifest) *output.Plan {
	tb.Helper()
	return output.NewPlan(Clean(current).Since(old).Plan(tb))
}

// Plan compares the two revisions of a case.
func (c Case) Plan(tb testing.TB) *run.Planned {
	tb.Helper()
	options := run.Options{Old: Load(tb, c.old.YAML(), load.Options{})}
	planned, err := c.driver(tb).Plan(tb.Context(), Load(tb, c.text(), load.Options{}), options)
	NewWithT(tb).Expect(err).NotTo(HaveOccurred())
	return planned
}

// Render renders a manifest's last Cluster, with the given names for what it makes.
func Render(tb testing.TB, m fixture.Manifest, names graph.Names) *graph.Topology {
	tb.Helper()
	request := topology.Request{Names: names}
	var input graph.Input
	for _, entry := range Load(tb, m.YAML(), load.Options{}).Entries {
		n := &graph.Node{Object: entry.Object, Text: &entry.Text}
		input.Nodes = append(input.Nodes, n)
		if n.Key().Kind == object.ClusterKind {
			request.Cluster = n
		}
	}
	return (&topology.Renderer{Graph: graph.OfFiles(input, target.Default(), false)}).Render(tb.Context(), request)
}

// Decode returns a manifest's objects as a cache holds them, in the namespace "default" unless they have one.
func Decode(tb testing.TB, m fixture.Manifest) []object.Object {
	tb.Helper()
	var objects []object.Object
	for _, source := range m.Objects {
		decoded, err := intake.Decode(target.Default(), intake.Source{Content: source.Object, Namespace: metav1.NamespaceDefault})
		NewWithT(tb).Expect(err).NotTo(HaveOccurred())
		objects = append(objects, decoded.Object)
	}
	return objects
}

func (c Case) validate(tb testing.TB, input, old string, stored bool) *output.Report {
	tb.Helper()
	options := run.Options{Old: Load(tb, old, load.Options{}), Stored: stored}
	result, err := c.driver(tb).Check(tb.Context(), Load(tb, input, load.Options{Stored: stored}), options)
	NewWithT(tb).Expect(err).NotTo(HaveOccurred())
	for _, f := range result.Findings {
		NewWithT(tb).Expect(f.Remedy).NotTo(Equal(check.CrashRemedy), f.Problem)
	}
	return output.New(result)
}

// Export works out the requests of a manifest.
func Export(tb testing.TB, m fixture.Manifest) *run.Export {
	tb.Helper()
	exported, err := Driver(tb, feature.Defaults()).Requests(tb.Context(), Load(tb, m.YAML(), load.Options{}), run.Options{})
	NewWithT(tb).Expect(err).NotTo(HaveOccurred())
	return exported
}

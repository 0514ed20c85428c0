package deployers_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	. "github.com/onsi/gomega"

	"github.com/capz-armguard/armguard/internal/app/output"
	"github.com/capz-armguard/armguard/internal/base/feature"
	"github.com/capz-armguard/armguard/internal/rules/deployers"
	"github.com/capz-armguard/armguard/internal/run"
	"github.com/capz-armguard/armguard/internal/source/load"
	"github.com/capz-armguard/armguard/internal/source/manifest"
	"github.com/capz-armguard/armguard/internal/source/render"
	"github.com/capz-armguard/armguard/internal/source/repo"
	. "github.com/capz-armguard/armguard/internal/testkit/fixture"
	. "github.com/capz-armguard/armguard/internal/testkit/ruletest"
)

func TestHooks(t *testing.T) {
	const (
		helm, helmPolicy = "metadata.annotations[helm.sh/hook]", "metadata.annotations[helm.sh/hook-delete-policy]"
		argo, argoPolicy = "metadata.annotations[argocd.argoproj.io/hook]", "metadata.annotations[argocd.argoproj.io/hook-delete-policy]"
		kind             = "ResourceGroup"
	)
	group := Manifest{}.WithResourceGroup("landing", "zone")
	Run(t, deployers.Rules()[:1], Table{
		"hook-deleted": {
			Warning(group.SetText(kind, helm, "pre-install,pre-upgrade"), "deleted at each upgrade of its release, and its resources in Azure with it; remove the annotation"),
			Warning(group.SetText(kind, helmPolicy, "hook-failed, before-hook-creation").SetText(kind, helm, "Post-Upgrade"), "at each upgrade"),
			Warning(group.SetText(kind, helmPolicy, "hook-succeeded").SetText(kind, helm, "pre-install"), "as soon as Helm has run it"),
			Warning(group.SetText(kind, helm, "pre-rollback"), "at each rollback"),
			Warning(group.SetText(kind, argo, "PreSync"), "at each sync of Argo CD, and its resources in Azure with it; remove the annotation, and order the object with"),
			Warning(group.SetText(kind, argoPolicy, "HookSucceeded").SetText(kind, argo, "Sync"), "at each sync"),
			Warning(group.SetText(kind, argoPolicy, "Never").SetText(kind, argo, "PostSync"), "at each sync"),
			Warning(SelfManaged().SetText(AzureCluster, helm, "pre-upgrade"), "at each upgrade"),
			Warning(SelfManaged().SetText(Cluster, argo, "PreSync"), "at each sync"),

			Clean(group.SetText(kind, helm, "pre-install")),
			Clean(group.SetText(kind, helmPolicy, "hook-succeeded").SetText(kind, helm, "test")),
			Clean(group.SetText(kind, helmPolicy, "hook-failed").SetText(kind, helm, "pre-upgrade")),
			Clean(group.SetText(kind, argoPolicy, "HookFailed").SetText(kind, argo, "PreSync")),
			Clean(group.SetText(kind, argo, "Skip")),
			Clean(group.SetText(kind, "metadata.annotations[serviceoperator.azure.com/reconcile-policy]", "detach-on-delete").SetText(kind, helm, "pre-upgrade")),
			Clean(SelfManaged().SetText(Template, helm, "pre-upgrade")),
		},
	})
}

const (
	schema  = `{"properties": {"tier": {"enum": ["gold", "silver"]}}}`
	release = `apiVersion: helm.toolkit.fluxcd.io/v2
kind: HelmRelease
metadata:
  name: shop
spec:
  chart: {spec: {chart: ./chart, sourceRef: {kind: GitRepository, name: fleet}}}
  values:
    tier: %s
`
)

// findingsOf renders a release, which the table of a rule cannot do.
func findingsOf(t *testing.T, release string) []string {
	t.Helper()
	g, dir := NewWithT(t), t.TempDir()
	g.Expect(os.MkdirAll(filepath.Join(dir, "chart", "templates"), 0o750)).To(Succeed())
	for name, text := range map[string]string{
		"release.yaml":               release,
		"chart/Chart.yaml":           "{apiVersion: v2, name: shop, version: 1.0.0}",
		"chart/values.schema.json":   schema,
		"chart/templates/group.yaml": Manifest{}.WithResourceGroup("landing", "zone").YAML(),
	} {
		g.Expect(os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600)).To(Succeed())
	}
	files, unreadable := manifest.Read(t.Context(), []string{dir}, nil)
	g.Expect(unreadable).To(BeEmpty())
	options := render.Options{Input: ".", IsExcluded: func(string) bool { return false }, Limiter: render.NewLimiter(time.Minute)}
	rendered, err := render.Render(t.Context(), repo.Around(dir), files, options)
	g.Expect(err).NotTo(HaveOccurred())
	set, err := load.Rendered(t.Context(), rendered, load.Options{})
	g.Expect(err).NotTo(HaveOccurred())
	result, err := Driver(t, feature.Defaults()).Check(t.Context(), set, run.Options{})
	g.Expect(err).NotTo(HaveOccurred())

	var findings []string
	for _, f := range output.New(result).Findings {
		g.Expect(f.Rule).To(Equal("chart-values"))
		findings = append(findings, fmt.Sprintf("%s: %s: %s", f.Severity, f.Field, f.Message))
	}
	return findings
}

func TestChartValues(t *testing.T) {
	g, wrong := NewWithT(t), fmt.Sprintf(release, "bronze")
	g.Expect(findingsOf(t, fmt.Sprintf(release, "gold"))).To(BeEmpty())
	findings := findingsOf(t, wrong)
	g.Expect(findings).To(ConsistOf(HavePrefix(`error: spec.values.tier: by the chart's schema, the value tier must be one of "gold", "silver"; correct the values`)))

	t.Run("waived", func(t *testing.T) {
		waived := strings.Replace(wrong, "metadata:", "metadata:\n  annotations: {armguard.cluster.x-k8s.io/waive: chart-values=known}", 1)
		NewWithT(t).Expect(findingsOf(t, waived)).To(ConsistOf(HavePrefix("warning: spec.values.tier: ")))
	})
	t.Run("examples", func(t *testing.T) {
		KeepExamples(t, "examples-values.yaml", map[string]Example{
			"chart-values": {Input: "# chart/values.schema.json is " + schema + "\n" + wrong, Finding: findings[0]},
		})
	})
}

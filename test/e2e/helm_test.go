//go:build e2e

package e2e

import (
	"path/filepath"
	"strings"

	. "github.com/onsi/gomega"
	"helm.sh/helm/v4/pkg/action"
	"helm.sh/helm/v4/pkg/chart/common"
	chart "helm.sh/helm/v4/pkg/chart/v2"
	"helm.sh/helm/v4/pkg/chart/v2/loader"
	"helm.sh/helm/v4/pkg/kube"
	"k8s.io/cli-runtime/pkg/genericclioptions"
	"k8s.io/utils/ptr"
)

// helmRelease is armguard's chart in one cluster, through the library of the helm command.
type helmRelease struct {
	*management
	config *action.Configuration
	wait   kube.WaitStrategy
}

const releaseName = "armguard"

// helm first makes the namespace as the manual does.
func (m *management) helm(wait kube.WaitStrategy) *helmRelease {
	m.kubectl("", "create", "namespace", namespace)
	m.kubectl("", "label", "namespace", namespace, "pod-security.kubernetes.io/enforce=restricted")
	flags := genericclioptions.NewConfigFlags(false)
	flags.KubeConfig, flags.Namespace, flags.CacheDir = ptr.To(m.Kubeconfig()), ptr.To(namespace), ptr.To(filepath.Join(m.dir, "helm"))
	r := &helmRelease{management: m, config: action.NewConfiguration(), wait: wait}
	m.Expect(r.config.Init(flags, namespace, "secret")).To(Succeed())
	return r
}

func (r *helmRelease) load(version, valuesYAML string) (*chart.Chart, common.Values) {
	released, err := loader.Load(r.released(version, "armguard-"+strings.TrimPrefix(version, "v")+".tgz"))
	r.Expect(err).NotTo(HaveOccurred())
	values, err := common.ReadValues([]byte(valuesYAML))
	r.Expect(err).NotTo(HaveOccurred())
	return released, values
}

func (r *helmRelease) install() {
	install := action.NewInstall(r.config)
	install.ReleaseName, install.Namespace, install.WaitStrategy, install.Timeout = releaseName, namespace, r.wait, r.scaled(longWait)
	released, values := r.load(version, "")
	_, err := install.RunWithContext(r.ctx, released, values)
	r.ExpectWithOffset(1, err).NotTo(HaveOccurred())
	r.run(version)
}

func (r *helmRelease) upgrade(version, valuesYAML string) {
	upgrade := action.NewUpgrade(r.config)
	upgrade.Namespace, upgrade.WaitStrategy, upgrade.Timeout = namespace, r.wait, r.scaled(longWait)
	released, values := r.load(version, valuesYAML)
	_, err := upgrade.RunWithContext(r.ctx, releaseName, released, values)
	r.ExpectWithOffset(1, err).NotTo(HaveOccurred())
	r.Expect(r.kubectl("", "get", deployment, "--namespace", namespace, "--output", "jsonpath={..image}")).To(Equal(repository + version))
}

// expectPoliciesToOutliveIt stores a policy, uninstalls the chart and installs it again.
func (r *helmRelease) expectPoliciesToOutliveIt() {
	r.kubectl(landingPolicy.YAML(), "create", "--filename", "-")
	before := r.storedObjects()

	r.halt()
	uninstall := action.NewUninstall(r.config)
	uninstall.WaitStrategy, uninstall.Timeout, uninstall.DeletionPropagation = r.wait, r.scaled(longWait), "background"
	_, err := uninstall.Run(releaseName)
	r.Expect(err).NotTo(HaveOccurred())
	const installed = "validatingwebhookconfigurations,mutatingwebhookconfigurations,clusterroles,clusterrolebindings,deployments,services"
	r.Expect(r.kubectl("", "get", installed, "--all-namespaces", "--output", "name")).NotTo(ContainSubstring("armguard"))
	r.Expect(r.storedObjects()).To(Equal(before))

	r.install()
	r.Expect(r.storedObjects()).To(Equal(before))
	r.expectThePolicyToHold()
}

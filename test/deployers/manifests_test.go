package deployers

import (
	"fmt"
	"strings"
)

const (
	gitServer     = "https://git.example.com"
	repositoryURL = gitServer + "/acme/fleet.git"
	chartServer   = "https://charts.example.com"

	// A person applies these two files once, and the deployers apply the rest.
	fluxEntry = "clusters/prod/flux-system/sync.yaml"
	argoEntry = "bootstrap/root.yaml"
	// The charts in this folder are on chartServer, and no part of the repository.
	published = "published"
)

// Patches that several kinds of scenario use.
const (
	tagged          = `spec: {tags: {tier: gold}}`
	relocated       = `spec: {location: northeurope}`
	suspended       = `spec: {suspend: true}`
	withoutPruning  = `spec: {prune: false}`
	withFinalizer   = `metadata: {finalizers: [resources-finalizer.argocd.argoproj.io]}`
	manualSync      = `spec: {syncPolicy: {automated: null}}`
	noAutomaticDrop = `spec: {syncPolicy: {automated: {prune: false}}}`
)

var keptByHelm = annotated("helm.sh/resource-policy", "keep")

func annotated(key, value string) string {
	return fmt.Sprintf(`metadata: {annotations: {%q: %q}}`, key, value)
}

func named(name string) string { return fmt.Sprintf(`metadata: {name: %q}`, name) }

func object(apiVersion, kind, namespace, name string, patches ...string) string {
	text := fmt.Sprintf(`{apiVersion: %s, kind: %s, metadata: {name: %q}}`, apiVersion, kind, name)
	if namespace != "" {
		text = merged(text, fmt.Sprintf(`metadata: {namespace: %q}`, namespace))
	}
	return merged(text, patches...)
}

func documents(texts ...string) string { return strings.Join(texts, "---\n") }

func group(name string, patches ...string) string {
	return merged(object("resources.azure.com/v1api20200601", "ResourceGroup", "acme-team", name, `spec: {location: westeurope}`), patches...)
}

// azureCluster has a group of its own name, by which a plan's changes are matched with it.
func azureCluster(name string, patches ...string) string {
	return merged(object("infrastructure.cluster.x-k8s.io/v1beta1", "AzureCluster", "acme-team", name, fmt.Sprintf(`spec:
  location: westeurope
  resourceGroup: %s
  subscriptionID: 5ab5c819-0000-4000-8000-000000000001
  identityRef: {kind: AzureClusterIdentity, name: deployer}`, name)), patches...)
}

func namespace(name string, patches ...string) string {
	return object("v1", "Namespace", "", name, patches...)
}

func settings(data string) string {
	return object("v1", "ConfigMap", "flux-system", "settings", "data: "+data)
}

func overlay(resources ...string) string {
	return merged(`{apiVersion: kustomize.config.k8s.io/v1beta1, kind: Kustomization}`, "resources: ["+strings.Join(resources, ", ")+"]")
}

func chart(name, version string) string {
	return merged(fmt.Sprintf(`{apiVersion: v2, name: %s, version: %s}`, name, version))
}

func when(condition, text string) string {
	return "{{- if " + condition + " }}\n" + text + "{{- end }}\n"
}

func gitRepository(name string, patches ...string) string {
	return merged(object("source.toolkit.fluxcd.io/v1", "GitRepository", "flux-system", name,
		fmt.Sprintf(`spec: {interval: 24h, url: %q, ref: {branch: main}}`, repositoryURL)), patches...)
}

func kustomization(name, path string, patches ...string) string {
	return merged(object("kustomize.toolkit.fluxcd.io/v1", "Kustomization", "flux-system", name,
		fmt.Sprintf(`spec: {interval: 24h, path: ./%s, prune: true, sourceRef: {kind: GitRepository, name: flux-system}}`, path)), patches...)
}

// release takes a chart from the repository, at each commit.
func release(name, path string, patches ...string) string {
	return merged(object("helm.toolkit.fluxcd.io/v2", "HelmRelease", "flux-system", name, fmt.Sprintf(`spec:
  interval: 24h
  chart: {spec: {chart: ./%s, reconcileStrategy: Revision, sourceRef: {kind: GitRepository, name: flux-system}}}`, path)), patches...)
}

// application syncs and prunes by itself. It does not retry, so that a failure is final at once.
func application(name, path string, patches ...string) string {
	return merged(object("argoproj.io/v1alpha1", "Application", "argocd", name, fmt.Sprintf(`spec:
  project: default
  source: %s
  destination: {server: "https://kubernetes.default.svc", namespace: acme-team}
  syncPolicy: {automated: {prune: true}, retry: {}}`, source(path))), patches...)
}

func source(path string) string {
	return fmt.Sprintf(`{repoURL: %q, targetRevision: main, path: %q}`, repositoryURL, path)
}

// underFlux adds the entry point that `flux bootstrap` writes. It applies clusters/prod.
func underFlux(f files) files {
	return f.with(put(fluxEntry, documents(gitRepository("flux-system"), kustomization("flux-system", "clusters/prod"))))
}

// underArgo adds an Application that applies the folder apps, and may empty it.
func underArgo(f files) files {
	return f.with(
		put(argoEntry, application("acme-root", "apps", `spec: {destination: {namespace: argocd}, syncPolicy: {automated: {allowEmpty: true}}}`)),
		put("apps/README.md", "The Applications of this cluster.\n"),
	)
}

func isPublished(name string) bool { return strings.HasPrefix(name, published+"/") }

package helm

import (
	"slices"
	"sync"

	"helm.sh/helm/v3/pkg/chartutil"

	"github.com/capz-armguard/armguard/internal/model/crdschema"
)

// servedAPIs are the groups and kinds that armguard has schemas of, as `.Capabilities.APIVersions` spells them.
var servedAPIs = sync.OnceValue(func() chartutil.VersionSet {
	var apis chartutil.VersionSet
	for _, kind := range crdschema.AllKinds() {
		apis = append(apis, kind.GroupVersion().String(), kind.GroupVersion().String()+"/"+kind.Kind)
	}
	return apis
})

// capabilities are those of a management cluster with CAPZ and ASO, since charts ask for an API before they use it.
func capabilities() *chartutil.Capabilities {
	all := chartutil.DefaultCapabilities.Copy()
	all.KubeVersion = chartutil.KubeVersion{Version: "v1.35.0", Major: "1", Minor: "35"}
	all.APIVersions = slices.Concat(all.APIVersions, servedAPIs())
	return all
}

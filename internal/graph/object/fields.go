package object

import "github.com/capz-armguard/armguard/internal/doc/fieldpath"

// The fields of Cluster API's objects that rules report. The reducers read them by the same paths.
var (
	SpecPath = specPath

	InfrastructureRefPath = specPath.Child("infrastructureRef")
	ControlPlaneRefPath   = specPath.Child("controlPlaneRef")
	TopologyPath          = specPath.Child("topology")
	PodsPath              = specPath.Child("clusterNetwork", "pods", "cidrBlocks")
	ServicesPath          = specPath.Child("clusterNetwork", "services", "cidrBlocks")
	APIServerPortPath     = specPath.Child("clusterNetwork", "apiServerPort")

	ClusterNamePath    = specPath.Child("clusterName")
	ReplicasPath       = specPath.Child("replicas")
	ZonesPath          = specPath.Child("failureDomains")
	BootstrapRefPath   = templateSpecPath.Child("bootstrap", "configRef")
	WorkersVersionPath = templateSpecPath.Child("version")
)

// read returns the zero value if the field holds none of that type.
func read[T any](content map[string]any, field *fieldpath.Path) T {
	typed, _ := field.ValueIn(content).(T)
	return typed
}

func readTexts(content map[string]any, field *fieldpath.Path) (texts []string) {
	for _, item := range read[[]any](content, field) {
		text, _ := item.(string)
		texts = append(texts, text)
	}
	return texts
}

func (m *Meta) readReference(content map[string]any, field *fieldpath.Path) Key {
	return m.reference(read[map[string]any](content, field))
}

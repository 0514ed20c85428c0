package object

import (
	"cmp"
	"math"

	"k8s.io/apimachinery/pkg/runtime/schema"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
)

// Cluster is a Cluster API Cluster.
type Cluster struct {
	Meta
	Paused         bool
	Infrastructure Key
	ControlPlane   Key
	// Class is empty unless the cluster is made from a ClusterClass.
	Class    Key
	Pods     []string
	Services []string
}

// MachineGroup is a MachinePool, a MachineDeployment or a KubeadmControlPlane.
type MachineGroup struct {
	Meta
	// ClusterName is empty for a control plane, which its Cluster points at instead.
	ClusterName    string
	Infrastructure Key
	Version        string
	// Shortfall is how many machines are wanted beyond those that exist.
	Shortfall int
	Zones     []string
}

// ClusterClass is a Cluster API ClusterClass.
type ClusterClass struct {
	Meta
	Infrastructure, ControlPlane Key
	MachineTemplates             []Key
}

// LabelledCluster is the Cluster that an object's label names. Without the label its name is empty.
func LabelledCluster(obj Object) Key {
	return Key{Kind: ClusterKind, Namespace: obj.GetNamespace(), Name: obj.GetLabels()[clusterv1.ClusterNameLabel]}
}

func reduceCluster(meta Meta, content map[string]any) Object {
	spec := at[map[string]any](content, "spec")
	_, pausedByAnnotation := meta.Annotations[clusterv1.PausedAnnotation]
	return &Cluster{
		Meta:           meta,
		Paused:         pausedByAnnotation || at[bool](spec, "paused"),
		Infrastructure: meta.reference(spec, "infrastructureRef"),
		ControlPlane:   meta.reference(spec, "controlPlaneRef"),
		Class:          classOf(meta, at[map[string]any](spec, "topology")),
		Pods:           listAt[string](spec, "clusterNetwork", "pods", "cidrBlocks"),
		Services:       listAt[string](spec, "clusterNetwork", "services", "cidrBlocks"),
	}
}

func classOf(meta Meta, topology map[string]any) Key {
	name := cmp.Or(at[string](topology, "classRef", "name"), at[string](topology, "class"))
	if name == "" {
		return Key{}
	}
	namespace := cmp.Or(at[string](topology, "classRef", "namespace"), at[string](topology, "classNamespace"), meta.Namespace)
	return Key{Kind: ClusterClassKind, Namespace: namespace, Name: name}
}

func shortfall(content map[string]any) int {
	wanted, isSet := at[map[string]any](content, "spec")["replicas"].(int64)
	if !isSet {
		wanted = 1
	}
	return int(min(max(wanted-at[int64](content, "status", "replicas"), 0), math.MaxInt32))
}

func reduceWorkers(meta Meta, content map[string]any) Object {
	machine := at[map[string]any](content, "spec", "template", "spec")
	zones := listAt[string](content, "spec", "failureDomains")
	if zone := at[string](machine, "failureDomain"); zone != "" && KindOf(&meta) == MachineDeploymentKind {
		zones = []string{zone}
	}
	return &MachineGroup{
		Meta:           meta,
		ClusterName:    at[string](content, "spec", "clusterName"),
		Infrastructure: meta.reference(machine, "infrastructureRef"),
		Version:        at[string](machine, "version"),
		Shortfall:      shortfall(content),
		Zones:          zones,
	}
}

func reduceControlPlane(meta Meta, content map[string]any) Object {
	machine := at[map[string]any](content, "spec", "machineTemplate")
	return &MachineGroup{
		Meta: meta,
		Infrastructure: cmp.Or(
			meta.reference(machine, "spec", "infrastructureRef"), // v1beta2
			meta.reference(machine, "infrastructureRef"),         // v1beta1
		),
		Version:   at[string](content, "spec", "version"),
		Shortfall: shortfall(content),
	}
}

func reduceClusterClass(meta Meta, content map[string]any) Object {
	spec := at[map[string]any](content, "spec")
	class := &ClusterClass{Meta: meta, MachineTemplates: []Key{cmp.Or(
		meta.reference(spec, "controlPlane", "machineInfrastructure", "templateRef"), // v1beta2
		meta.reference(spec, "controlPlane", "machineInfrastructure", "ref"),         // v1beta1
	)}}
	class.Infrastructure = cmp.Or(meta.reference(spec, "infrastructure", "templateRef"), meta.reference(spec, "infrastructure", "ref"))
	class.ControlPlane = cmp.Or(meta.reference(spec, "controlPlane", "templateRef"), meta.reference(spec, "controlPlane", "ref"))
	for _, workers := range listAt[map[string]any](spec, "workers", "machineDeployments") {
		class.MachineTemplates = append(class.MachineTemplates, cmp.Or(
			meta.reference(workers, "infrastructure", "templateRef"),     // v1beta2
			meta.reference(workers, "template", "infrastructure", "ref"), // v1beta1
		))
	}
	return class
}

// reference reads a reference of either API version. It is the zero Key if there is none, or if it leaves the
// namespace.
func (m *Meta) reference(content map[string]any, path ...string) Key {
	ref := at[map[string]any](content, path...)
	name, namespace := at[string](ref, "name"), at[string](ref, "namespace")
	if name == "" || namespace != "" && namespace != m.Namespace {
		return Key{}
	}
	kind := schema.FromAPIVersionAndKind(at[string](ref, "apiVersion"), at[string](ref, "kind")).GroupKind()
	kind.Group = cmp.Or(at[string](ref, "apiGroup"), kind.Group)
	return Key{Kind: kind, Namespace: m.Namespace, Name: name}
}

package graph

import (
	"cmp"
	"reflect"

	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	infrav1 "sigs.k8s.io/cluster-api-provider-azure/api/v1beta1"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"

	"github.com/capz-armguard/armguard/internal/base/memo"
	"github.com/capz-armguard/armguard/internal/doc/fieldpath"
	"github.com/capz-armguard/armguard/internal/graph/object"
)

// Lineage is what controllers have made an object from. It goes by marks that anyone can write, so it gives an object
// nothing that a waiver of its own would not, and never excuses a policy's finding.
type Lineage struct {
	// Source is a machine's template, the template that a topology's new one replaces, or the CAPZ object that an ASO
	// object is made for. It is nil if there is none.
	Source object.Object
	// Topology holds the class's template, the Cluster and the ClusterClass, if the object or its Source has them.
	Topology []object.Object
}

// Embedded returns the entry of an ASOManaged that obj is applied from, or nil.
func (l *Lineage) Embedded(obj object.Object) *object.ASO {
	if managed, isASOManaged := l.Source.(*object.ASOManaged); isASOManaged {
		return managed.Find(object.KeyOf(obj))
	}
	return nil
}

var poolProfilesPath = fieldpath.New("spec", "agentPoolProfiles")

// Derives reports whether CAPZ works a field out from other fields, which are validated under rules of their own.
func (l *Lineage) Derives(path *fieldpath.Path) bool {
	switch l.Source.(type) {
	case nil, *infrav1.AzureMachineTemplate:
		return false
	case *object.ASOManaged:
		return path.Within(poolProfilesPath)
	}
	return true
}

// Copies returns a test of whether a field of obj is as its Source has it.
func (l *Lineage) Copies(obj object.Object) func(*fieldpath.Path) bool {
	var original, copied map[string]any
	if template, isTemplate := l.Source.(*infrav1.AzureMachineTemplate); isTemplate {
		original = machineContent(&template.Spec.Template.Spec)
		machine, _ := object.MachineOf(obj)
		copied = machineContent(&machine.AzureMachineSpec)
		if machine.IsTemplate {
			original = map[string]any{"spec": map[string]any{"template": original}}
			copied = map[string]any{"spec": map[string]any{"template": copied}}
		}
	} else if embedded := l.Embedded(obj); embedded != nil {
		original = asoContent(embedded)
		copied = asoContent(obj.(*object.ASO))
	}
	return func(path *fieldpath.Path) bool {
		isCompared := path.Within(fieldpath.New("spec")) || path.Within(fieldpath.Annotation(object.CredentialFromAnnotation))
		return original != nil && isCompared && reflect.DeepEqual(path.ValueIn(original), path.ValueIn(copied))
	}
}

func machineContent(spec *infrav1.AzureMachineSpec) map[string]any {
	content, _ := runtime.DefaultUnstructuredConverter.ToUnstructured(spec) // It was decoded from such content.
	return map[string]any{"spec": content}
}

func asoContent(obj *object.ASO) map[string]any {
	annotations := map[string]any{object.CredentialFromAnnotation: obj.CredentialName()}
	return map[string]any{"metadata": map[string]any{"annotations": annotations}, "spec": obj.Spec}
}

const lineageQuestion = "lineage"

// Lineage is what controllers have made the object from.
func (n *Node) Lineage() *Lineage { return memo.Get(&n.Memo, lineageQuestion, n.findLineage) }

// IsCopy reports whether the object is an ASO object that CAPZ has made from another, which speaks for it.
func (n *Node) IsCopy() bool {
	aso, isASO := n.Object.(*object.ASO)
	return isASO && (aso.IsMadeByCAPZ() || n.Lineage().Source != nil)
}

func (n *Node) findLineage() *Lineage {
	g, lineage := n.Graph, &Lineage{}
	if n.Text.Unread != nil {
		return lineage
	}
	made, cluster := n.Object, n.Cluster().CAPI
	switch obj := made.(type) {
	case *infrav1.AzureMachine:
		if template := Get[*infrav1.AzureMachineTemplate](g, clonedFrom(obj)); template != nil {
			lineage.Source = template
		}
	case *object.ASO:
		lineage.Source = g.madeFor(obj)
	}
	if lineage.Source != nil {
		made = lineage.Source
		cluster = cmp.Or(cluster, g.markedCluster(made))
	}

	if replaced := g.replacedTemplate(n.Object, cluster); replaced != nil {
		lineage.Source = replaced
	}

	template := clonedFrom(made)
	keys := []object.Key{template}
	if cluster != nil && cluster.Class.Name != "" {
		template.Namespace = cluster.Class.Namespace
		keys = []object.Key{template, object.KeyOf(cluster), cluster.Class}
	}
	for _, key := range keys {
		if found := g.Get(key); found != nil && key != object.KeyOf(n.Object) {
			lineage.Topology = append(lineage.Topology, found)
		}
	}
	return lineage
}

// replacedTemplate finds the template that is still in use where the topology controller is about to put obj.
func (g *Graph) replacedTemplate(obj object.Object, cluster *object.Cluster) *infrav1.AzureMachineTemplate {
	if object.KindOf(obj) != object.AzureMachineTemplateKind || !object.IsOwnedByTopology(obj) || cluster == nil {
		return nil
	}
	const label = clusterv1.ClusterTopologyMachineDeploymentNameLabel
	var user *object.MachineGroup
	if name := obj.GetLabels()[label]; name == "" {
		user = Get[*object.MachineGroup](g, cluster.ControlPlane)
	} else {
		for deployment := range Linked[*object.MachineGroup](g, object.KeyOf(cluster), object.MachineDeploymentKind) {
			if deployment.Labels[label] == name {
				user = deployment
			}
		}
	}
	if user == nil || user.Infrastructure == object.KeyOf(obj) {
		return nil
	}
	return Get[*infrav1.AzureMachineTemplate](g, user.Infrastructure)
}

// clonedFrom returns the key of the template that Cluster API has marked an object with, if that is one of CAPZ's.
func clonedFrom(obj object.Object) object.Key {
	annotations := obj.GetAnnotations()
	kind := schema.ParseGroupKind(annotations[clusterv1.TemplateClonedFromGroupKindAnnotation])
	if kind != object.AzureMachineTemplateKind && !object.OnlyForClusterClass(kind) {
		return object.Key{}
	}
	return object.Key{Kind: kind, Namespace: obj.GetNamespace(), Name: annotations[clusterv1.TemplateClonedFromNameAnnotation]}
}

// madeFor finds an ASOManaged by its entry, since CAPZ takes its owner reference off while the cluster is paused.
func (g *Graph) madeFor(obj *object.ASO) object.Object {
	for _, kind := range []schema.GroupKind{object.AzureClusterKind, object.AKSControlPlaneKind, object.AKSPoolKind} {
		if name := ownerName(obj, kind); name != "" {
			return g.Get(object.Key{Kind: kind, Namespace: obj.Namespace, Name: name})
		}
	}
	if managed := g.embedding(object.KeyOf(obj)); managed != nil {
		return managed
	}
	return nil
}

// Package topology renders what Cluster API makes of a Cluster and its ClusterClass, and traces each field of the result
// back to the variable, patch or template that a person would edit.
//
// Cluster API's own generator builds the objects. Only the values of the class's patches are worked out here, as if by
// an external patch extension: Cluster API runs their templates without any limit, gives them random names to work
// with, and does not say which patch wrote what.
package topology

import (
	"slices"
	"sync"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"

	"github.com/capz-armguard/armguard/internal/base/safetemplate"
	"github.com/capz-armguard/armguard/internal/doc/fieldpath"
	"github.com/capz-armguard/armguard/internal/doc/variables"
	"github.com/capz-armguard/armguard/internal/expand/capi"
	"github.com/capz-armguard/armguard/internal/expand/intake"
	"github.com/capz-armguard/armguard/internal/graph/object"
)

// Rendering is what one Cluster's topology becomes. It is safe for concurrent use.
type Rendering struct {
	// Cluster is the Cluster with its references to what is made, and Class is nil if it is not known.
	Cluster *object.Cluster
	Class   *object.ClusterClass
	Parts   []*Part
	// Refusals are of the Cluster's variables. With any, nothing is made.
	Refusals []capi.Refusal
	Failures []Failure
	// Gaps say why some or all of it is not rendered.
	Gaps []Gap

	blueprint *blueprint
	// written is the Cluster's topology before any default.
	written clusterv1.Topology

	// tracing guards the budget, which bounds all that is spent on finding sources.
	tracing     sync.Mutex
	traceBudget *safetemplate.Budget
}

// Failure is a step at which the topology controller would stop.
type Failure struct {
	Source
	Problem, Remedy string
	// IsCertain is false if the step may succeed on defaults that armguard does not know.
	IsCertain bool
}

// Gap is a reason why something is not rendered.
type Gap struct {
	Place
	Problem, Remedy string
	// MayClose is set if the gap is an object that has not arrived.
	MayClose bool
}

// Place is a field of an object that people write.
type Place struct {
	Object object.Object
	Path   *fieldpath.Path
	// Name tells the place from others in the object, however its lists are ordered.
	Name string
}

// Slot is the place of an object in its topology, which stays the same from one revision to the next.
type Slot struct {
	Role object.Role
	// Worker is the name that the topology gives a deployment or a pool.
	Worker string
}

// Part is one object that is made.
type Part struct {
	intake.Decoded
	Slot
	Rendering *Rendering
	// Template is what the object is made from. It is nil if there is none, or if it is not known.
	Template object.Object
	// JSON is the object as the topology controller sends it. It is kept only for files.
	JSON []byte
	// Variables are those that the part's sources leave unfilled.
	Variables *variables.Set
	// IsSketch is set if only the object's name and references are known.
	IsSketch bool

	name string
	// suffix is what stands for the random end of the name. It is empty if the name is known.
	suffix string
	// index is that of the Worker in its list, and workerClass its class.
	index       int
	workerClass string
	template    *template
	// values are the variables that its patches see, and applied the operations that they have come to.
	values  map[string]apiextensionsv1.JSON
	applied []appliedOperation
}

// Find returns the part in a slot. It returns nil if there is none, and for a nil Rendering.
func (r *Rendering) Find(slot Slot) *Part {
	if r == nil {
		return nil
	}
	if i := slices.IndexFunc(r.Parts, func(p *Part) bool { return p.Slot == slot }); i >= 0 {
		return r.Parts[i]
	}
	return nil
}

// PartWith returns the part that is or embeds an object, or nil.
func (r *Rendering) PartWith(obj object.Object) *Part {
	if embedded, isASO := obj.(*object.ASO); isASO && embedded.Holder != nil {
		obj = embedded.Holder
	}
	key := object.KeyOf(obj)
	if i := slices.IndexFunc(r.Parts, func(p *Part) bool { return object.KeyOf(p.Object) == key }); i >= 0 {
		return r.Parts[i]
	}
	return nil
}

// Has reports whether an object is the Cluster, or comes from it.
func (r *Rendering) Has(obj object.Object) bool {
	return object.KeyOf(obj) == object.KeyOf(r.Cluster) || r.PartWith(obj) != nil
}

// UpgradesInSteps reports whether the class lets Cluster API go through several minor versions by itself.
func (r *Rendering) UpgradesInSteps() bool {
	spec := &r.blueprint.class.Spec
	return len(spec.KubernetesVersions) > 0 || spec.Upgrade.External.GenerateUpgradePlanExtension != ""
}

var (
	specPath     = fieldpath.New("spec")
	topologyPath = specPath.Child("topology")
	// VersionPath is that of a Cluster's Kubernetes version.
	VersionPath = topologyPath.Child("version")
)

// ClassPath returns the field in which a Cluster names its class.
func ClassPath(cluster *object.Cluster) *fieldpath.Path {
	if cluster.GroupVersionKind().Version == "v1beta1" {
		return topologyPath.Child("class")
	}
	return topologyPath.Child("classRef", "name")
}

func placeAt(obj object.Object, path *fieldpath.Path) Place {
	return Place{Object: obj, Path: path, Name: path.Unindexed()}
}

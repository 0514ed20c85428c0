package graph

import (
	"slices"
	"strings"

	"github.com/capz-armguard/armguard/internal/doc"
	"github.com/capz-armguard/armguard/internal/doc/fieldpath"
	"github.com/capz-armguard/armguard/internal/graph/object"
)

// Topology is what one Cluster's topology becomes. It is safe for concurrent use.
type Topology struct {
	// Cluster is the Cluster with its references to what is generated, and Class is nil if it is not known.
	Cluster *object.Cluster
	Class   *object.ClusterClass
	Nodes   []*Node
	// Refusals are of the Cluster's variables. With any, nothing is generated.
	Refusals []VariableRefusal
	Failures []Failure
	// Gaps say why some or all of it is not rendered.
	Gaps []Gap
	// UpgradesInSteps is set if the class lets Cluster API go through several minor versions by itself.
	UpgradesInSteps bool
}

// Generated says how an object comes from a topology.
type Generated struct {
	Topology *Topology
	Slot
	Name Name
	// Template is what the object is made from. It is nil if there is none, or if it is not known.
	Template object.Object
	// JSON is the object as the topology controller sends it. It is kept only for files.
	JSON []byte
	// IsPlaceholder is set if only the object's name and references are known.
	IsPlaceholder bool
	// OriginOf traces a field of the object.
	OriginOf func(*fieldpath.Path) Origin
}

// VariableRefusal is what Cluster API's webhook says of a variable.
type VariableRefusal struct {
	Path   *fieldpath.Path
	Reason string
	// Value may be secret.
	Value any
}

// Failure is a step at which the topology controller would stop.
type Failure struct {
	Origin
	Problem, Remedy string
	// IsCertain is false if the step may succeed on defaults that armguard does not know.
	IsCertain bool
}

// Gap is a reason why something is not rendered.
type Gap struct {
	doc.Place
	Problem, Remedy string
	// MayClose is set if the gap is an object that has not arrived.
	MayClose bool
}

// Slot is the place of an object in its topology, which stays the same from one revision to the next.
type Slot struct {
	Role object.Role
	// Worker is the name that the topology gives a deployment or a pool.
	Worker string
}

// Origin is where a person would change a rendered field: the Cluster's variable, else the class's patch, else the
// template.
type Origin struct {
	doc.Place
	// Patch is the operation that has carried a variable to the field.
	Patch *doc.Place
	// Shared is the class's part in a value that the Cluster gives only some of. If every Cluster of the class has the same
	// finding, the mistake is there.
	Shared *doc.Place
}

// Names are those of a topology's objects. An object keeps its name, whatever the class says later.
type Names map[Slot]Name

// Name is the name of one object.
type Name struct {
	Text string
	// Suffix is what stands in for its random characters, if those are not known.
	Suffix string
}

// WithTopology returns the graph as it will be once a topology is applied, and puts the generated nodes in that.
func (g *Graph) WithTopology(t *Topology) *Graph {
	objects := []object.Object{t.Cluster}
	for _, n := range t.Nodes {
		objects = append(objects, n.Object)
	}
	cluster := object.KeyOf(t.Cluster)
	later := g.overlaid(objects, func(stored object.Object) bool {
		return object.KeyOf(stored) == cluster || object.IsOwnedByTopology(stored) && object.LabelledCluster(stored) == cluster
	})
	for _, n := range t.Nodes {
		later.adopt(n, false)
	}
	return later
}

// EnclosingTopology is the topology that the node is the Cluster of, or is generated from, or nil.
func (n *Node) EnclosingTopology() *Topology {
	if n.GeneratedFrom != nil {
		return n.GeneratedFrom.Topology
	}
	return n.Topology
}

// Find returns the node in a slot. It returns nil if there is none, and for a nil Topology.
func (t *Topology) Find(slot Slot) *Node {
	if t == nil {
		return nil
	}
	return t.find(func(n *Node) bool { return n.GeneratedFrom.Slot == slot })
}

// NodeOf returns the generated node that is or embeds an object, or nil.
func (t *Topology) NodeOf(obj object.Object) *Node {
	if aso, isASO := obj.(*object.ASO); isASO {
		obj = aso.DefinedIn()
	}
	key := object.KeyOf(obj)
	return t.find(func(n *Node) bool { return n.Key() == key })
}

func (t *Topology) find(test func(*Node) bool) *Node {
	if i := slices.IndexFunc(t.Nodes, test); i >= 0 {
		return t.Nodes[i]
	}
	return nil
}

// Has reports whether an object is the Cluster, or comes from it.
func (t *Topology) Has(obj object.Object) bool {
	return object.KeyOf(obj) == object.KeyOf(t.Cluster) || t.NodeOf(obj) != nil
}

// Names returns those of the generated objects. It is nil for a nil Topology.
func (t *Topology) Names() Names {
	if t == nil {
		return nil
	}
	names := Names{}
	for _, n := range t.Nodes {
		names[n.GeneratedFrom.Slot] = n.GeneratedFrom.Name
	}
	return names
}

// WithoutRandom puts a replacement for each stand-in of a name's random characters in a text. It takes a nil Topology.
func (t *Topology) WithoutRandom(text, replacement string) string {
	if t == nil {
		return text
	}
	for _, n := range t.Nodes {
		if suffix := n.GeneratedFrom.Name.Suffix; suffix != "" {
			text = strings.ReplaceAll(text, suffix, replacement)
		}
	}
	return text
}

package rule

import (
	"cmp"
	"slices"
	"sync"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/capz-armguard/armguard/internal/doc/fieldpath"
	"github.com/capz-armguard/armguard/internal/doc/variables"
	"github.com/capz-armguard/armguard/internal/expand/intake"
	"github.com/capz-armguard/armguard/internal/expand/topology"
	"github.com/capz-armguard/armguard/internal/graph"
	"github.com/capz-armguard/armguard/internal/graph/hook"
	"github.com/capz-armguard/armguard/internal/graph/object"
	"github.com/capz-armguard/armguard/internal/lower/inventory"
	"github.com/capz-armguard/armguard/internal/target/crdpattern"
	"github.com/capz-armguard/armguard/internal/target/crdschema"
)

// File is what only an object from a manifest has.
type File struct {
	*Written
	// Object is the object with its defaults.
	Object object.Object
	// Subject is that object with its surroundings.
	Subject *graph.Subject
	// Position is the object's place in the input.
	Position int
	// RoleAssumed is set if a SystemAssigned machine leaves its whole role to the defaults.
	RoleAssumed bool
	// Shared is set if an earlier cluster in the input creates some of the object's resources too.
	Shared *inventory.Shared
	Input  *Input
	// Topology and Made are those of the object's Pass.
	Topology *topology.Rendering
	Made     *topology.Part

	// Admission is done once IsRefused is known. The engine works it out for an object that others are made from.
	Admission sync.Once
	IsRefused bool
}

// Written is what the text of a document shows, and its decoded object does not.
type Written struct {
	FileName string
	// NamespaceAssumed is set if nothing said which namespace the object will be applied to.
	NamespaceAssumed bool
	// Surroundings is the provider that the document's file, or else the whole input, is about.
	Surroundings object.Provider
	RepeatedKeys []*fieldpath.Path
	// Violations are what the API server would refuse, and Spellings the values that decoding has changed.
	Violations []crdschema.Violation
	Spellings  crdschema.Spellings
	// Variables is nil if there are none.
	Variables *variables.Set
	// Group names the kustomization or the folder of deployers that the object is rendered for, if any.
	Group string
	// Hooks says which tool runs the object if it is a hook.
	Hooks hook.Runner
	// Doubt says why a field may have another value once it is applied, or returns "". It is nil if none may.
	Doubt func(*fieldpath.Path) string
	// Unread is set if at most the metadata was decoded.
	Unread *Unread
}

// Unread says why a document was not decoded. One of its fields is set.
type Unread struct {
	// Misfit is for a kind or version that is close to one that armguard reads.
	Misfit *intake.Misfit
	// Source is for what a tool makes objects from.
	Source *graph.Unrendered
	// Holds is the first Azure object inside a kind that armguard does not know.
	Holds *fieldpath.Path
	// AfterEnd marks text that kubectl ignores.
	AfterEnd bool
}

// Input is all the manifests of one run. It is safe for concurrent use, and must not be copied.
type Input struct {
	// Files are in the order of the input.
	Files []*File
	Index *graph.Index
	// AdditionalCRDs are the ASO kinds that the user has said are installed, beyond CAPZ's.
	AdditionalCRDs crdpattern.Pattern
	// Operator is set if the input installs ASO itself, and the user has named no kinds.
	Operator *graph.Operator
	// Stored is set if the objects come from a cluster, which has admitted them.
	Stored bool
	// UsesCAPZ is set if anything shows that the objects go to a cluster that has CAPZ.
	UsesCAPZ bool
	// SelectsNamespaces is set if a policy or an identity goes by the labels of namespaces.
	SelectsNamespaces bool
	// HasDoubts is set if any file has a Doubt.
	HasDoubts bool
	// Classes are those that a Cluster is made from.
	Classes sets.Set[object.Key]
	// RenderedTemplates are those that an object has been rendered from.
	RenderedTemplates sets.Set[object.Key]
	// Exists reports whether the earlier revision has an object.
	Exists func(object.Key) bool
	// UnnamedCredential is an ASO credential with a variable in its name or namespace, if there is one.
	UnnamedCredential *object.Credential
	// UnknownNamespace is one whose reconcile policy, or whose name beside such a policy, is a variable.
	UnknownNamespace object.Object
	// Variables are the lower-case names of all unfilled variables.
	Variables sets.Set[string]

	// Memo holds what rules work out about the whole input.
	Memo graph.Memo

	// Most runs need neither map.
	indexed  sync.Once
	first    map[object.Key]*File
	byObject map[object.Object]*File
}

// First returns the first definition of an object, or nil.
func (in *Input) First(key object.Key) *File {
	in.indexed.Do(in.index)
	return in.first[key]
}

// FileOf returns where an object is defined, or nil. For an embedded ASO object that is its holder.
func (in *Input) FileOf(obj object.Object) *File {
	in.indexed.Do(in.index)
	return cmp.Or(in.byObject[obj], in.first[object.KeyOf(obj)])
}

func (in *Input) index() {
	in.first = make(map[object.Key]*File, len(in.Files))
	in.byObject = make(map[object.Object]*File, len(in.Files))
	for _, file := range slices.Backward(in.Files) {
		in.byObject[file.Object] = file
		if file.Unread == nil {
			in.first[object.KeyOf(file.Object)] = file
		}
		if bundle, isBundle := file.Object.(*object.Bundle); isBundle {
			for _, embedded := range bundle.Resources {
				in.byObject[embedded] = file
			}
		}
	}
}

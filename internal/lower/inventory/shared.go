package inventory

import (
	"hash/maphash"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/capz-armguard/armguard/internal/graph"
	"github.com/capz-armguard/armguard/internal/graph/object"
)

// Created stands for the IDs that one object creates. They are hashes, since a fleet's IDs would take more memory
// than its manifests.
type Created []uint64

var seed = maphash.MakeSeed()

// HashCreated returns nothing for an object that is part of no cluster. An ASO object counts as part of its namespace.
func HashCreated(subject *graph.Subject) Created {
	if clusterOf(subject) == nil {
		return nil
	}
	var created Created
	for _, id := range CreatedIDs(subject) {
		created = append(created, maphash.String(seed, id))
	}
	return created
}

func clusterOf(subject *graph.Subject) object.Object {
	cluster := subject.Cluster()
	if cluster.CAPI != nil {
		return cluster.CAPI
	}
	if _, isASO := subject.Object.(*object.ASO); isASO && !subject.IsCopy() {
		namespace := &object.Meta{}
		namespace.Kind = object.NamespaceKind.Kind
		namespace.Name = subject.Object.GetNamespace()
		return namespace
	}
	return cluster.HolderObject()
}

// Shared is the resources that an object creates, and an object of another cluster before it.
type Shared struct {
	// Creator is the earlier object that creates the first of them, and Cluster is its cluster.
	Creator *graph.Subject
	Cluster object.Key
	Count   int
	first   uint64
}

// FirstOf returns the first of the resources, as the subject or the Creator lists it.
func (s *Shared) FirstOf(subject *graph.Subject) Resource {
	resources := Of(subject)
	return resources[slices.IndexFunc(resources, func(r Resource) bool {
		return r.Relation == Creates && maphash.String(seed, strings.ToLower(r.ID.String())) == s.first
	})]
}

// Creators holds the first object to create each resource.
type Creators map[uint64]*graph.Subject

// Add records what an object creates, and returns what it shares with another cluster, or nil.
func (c Creators) Add(subject *graph.Subject, created Created) *Shared {
	var shared []uint64
	for _, id := range created {
		creator := c[id]
		if creator == nil {
			c[id] = subject
		} else if areApart(creator, subject) {
			shared = append(shared, id)
		}
	}
	if len(shared) == 0 {
		return nil
	}
	creator := c[shared[0]]
	return &Shared{Creator: creator, Cluster: object.KeyOf(clusterOf(creator)), Count: sets.New(shared...).Len(), first: shared[0]}
}

// areApart leaves the ASO objects of one namespace to the rule aso-duplicate.
func areApart(a, b *graph.Subject) bool {
	first := object.KeyOf(clusterOf(a))
	second := object.KeyOf(clusterOf(b))
	if first.Kind == object.NamespaceKind || second.Kind == object.NamespaceKind {
		return a.Object.GetNamespace() != b.Object.GetNamespace()
	}
	return first != second
}

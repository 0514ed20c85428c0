package render

import (
	"bytes"
	"context"
	"slices"

	"k8s.io/apimachinery/pkg/util/sets"
)

// namedObjects holds objects by their name, and then by their namespace.
type namedObjects map[string]map[string][]*Object

func (n namedObjects) add(objects []*Object) {
	for _, obj := range objects {
		if n[obj.name()] == nil {
			n[obj.name()] = map[string][]*Object{}
		}
		n[obj.name()][obj.namespace()] = append(n[obj.name()][obj.namespace()], obj)
	}
}

func (n namedObjects) all() []*Object {
	var all []*Object
	for _, byNamespace := range n {
		for _, objects := range byNamespace {
			all = append(all, objects...)
		}
	}
	return all
}

// named takes a namespace that is not known to be any.
func (n namedObjects) named(kind, namespace, name string) []*Object {
	namespaces := []string{namespace, ""}
	if namespace == "" {
		namespaces = sets.List(sets.KeySet(n[name]))
	}
	var found []*Object
	for _, each := range namespaces {
		found = append(found, n[name][each]...)
	}
	return slices.DeleteFunc(found, func(o *Object) bool { return o.kind.Kind != kind })
}

// settingsIndex finds the ConfigMaps, Secrets and sources of a whole revision. Rendering sees only those that come
// before a deployer in its own tree, but in a cluster it reads any.
type settingsIndex struct {
	byName namedObjects
	treeOf map[*Root]*tree
	// unbuilt are the kustomizations that have nothing to do with Azure, and may still make such an object.
	unbuilt  []unbuiltRoot
	searched sets.Set[string]
}

type unbuiltRoot struct {
	*Root
	// text is that of all its files.
	text []byte
}

func newSettingsIndex() *settingsIndex {
	return &settingsIndex{byName: namedObjects{}, treeOf: map[*Root]*tree{}, searched: sets.New("")}
}

func (x *settingsIndex) addUnbuilt(root *Root) {
	text := bytes.Join(root.texts(), nil)
	if isSettingsFile(text) || bytes.Contains(text, []byte("Generator")) {
		x.unbuilt = append(x.unbuilt, unbuiltRoot{Root: root, text: text})
	}
}

// find returns the objects that a deployer may mean by a name: those of its own tree, or else all that there are.
func (x *settingsIndex) find(ctx context.Context, deployer *Object, kind, namespace, name string) []*Object {
	own := x.treeOf[deployer.root]
	inTree := slices.DeleteFunc(x.byName.named(kind, namespace, name), func(o *Object) bool { return own == nil || x.treeOf[o.root] != own })
	if len(inTree) > 0 {
		return inTree
	}
	x.build(ctx, name)
	return x.byName.named(kind, namespace, name)
}

// build adds the objects of each kustomization whose files have some text.
func (x *settingsIndex) build(ctx context.Context, text string) {
	if x.searched.Has(text) {
		return
	}
	x.searched.Insert(text)
	x.unbuilt = slices.DeleteFunc(x.unbuilt, func(root unbuiltRoot) bool {
		if !bytes.Contains(root.text, []byte(text)) {
			return false
		}
		built := *root.Root
		built.run(ctx)
		x.byName.add(built.settings())
		return true
	})
}

// secrets returns all that have some text.
func (x *settingsIndex) secrets(ctx context.Context, text string) []*Object {
	x.build(ctx, text)
	return slices.DeleteFunc(x.byName.all(), func(o *Object) bool { return o.kind.Kind != secretKind || !bytes.Contains(o.YAML, []byte(text)) })
}

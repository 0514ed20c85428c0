package fieldpath

import (
	"iter"
	"slices"
)

// Tree holds values at paths. A question costs as much as its path is long, however many values there are.
// A nil Tree is empty.
type Tree[T any] struct {
	values   []T
	children map[string]*Tree[T]
}

// Add puts a value at a path.
func (t *Tree[T]) Add(path *Path, value T) {
	for _, step := range path.Steps() {
		if t.children == nil {
			t.children = map[string]*Tree[T]{}
		}
		if t.children[step.Text()] == nil {
			t.children[step.Text()] = &Tree[T]{}
		}
		t = t.children[step.Text()]
	}
	t.values = append(t.values, value)
}

// At returns the values at exactly one path.
func (t *Tree[T]) At(path *Path) []T {
	node, _ := t.find(path)
	if node == nil {
		return nil
	}
	return node.values
}

// Covers reports whether there is a value at the path, or at a field that holds it.
func (t *Tree[T]) Covers(path *Path) bool {
	_, covered := t.find(path)
	return covered
}

// Overlaps is Covers that also counts the values inside the field.
func (t *Tree[T]) Overlaps(path *Path) bool {
	node, covered := t.find(path)
	return covered || node != nil && len(node.children) > 0
}

// Covering yields the values at the path, and at the fields that hold it.
func (t *Tree[T]) Covering(path *Path) iter.Seq[T] {
	return func(yield func(T) bool) {
		node := t
		for _, step := range path.Steps() {
			if !node.yieldOwn(yield) {
				return
			}
			node = node.children[step.Text()]
		}
		node.yieldOwn(yield)
	}
}

// Within yields the values at the path and inside it, in no order.
func (t *Tree[T]) Within(path *Path) iter.Seq[T] {
	return func(yield func(T) bool) {
		node, _ := t.find(path)
		node.yieldAll(yield)
	}
}

// yieldOwn reports whether to go on, which there is no point in below a nil Tree.
func (t *Tree[T]) yieldOwn(yield func(T) bool) bool {
	return t != nil && !slices.ContainsFunc(t.values, func(value T) bool { return !yield(value) })
}

func (t *Tree[T]) yieldAll(yield func(T) bool) bool {
	if !t.yieldOwn(yield) {
		return false
	}
	for _, child := range t.children {
		if !child.yieldAll(yield) {
			return false
		}
	}
	return true
}

// find returns the path's node, if there is one, and whether any node on the way has a value.
func (t *Tree[T]) find(path *Path) (node *Tree[T], covered bool) {
	if t == nil {
		return nil, false
	}
	node = t
	if path != nil {
		node, covered = t.find(path.parent)
		if node != nil {
			node = node.children[path.step.Text()]
		}
	}
	return node, covered || node != nil && len(node.values) > 0
}

package fieldpath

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

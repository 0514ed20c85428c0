package render

import "slices"

// queue holds the deployers of a tree that are still to be followed. One that lacks a ConfigMap waits, since another
// may give it.
type queue struct {
	// unchecked are new, or may have got what they lacked.
	unchecked []*Object
	// blocked are in the order of their arrival, and lacking has them by the name of that ConfigMap. Both keep those that
	// have since left, which isBlocked does not.
	blocked   []*Object
	lacking   map[string][]*Object
	isBlocked map[*Object]bool
}

func newQueue() *queue { return &queue{lacking: map[string][]*Object{}, isBlocked: map[*Object]bool{}} }

func (q *queue) add(deployer *Object) { q.unchecked = append(q.unchecked, deployer) }

// offer tells the queue that the tree now has an object of a name.
func (q *queue) offer(name string) {
	for _, deployer := range q.lacking[name] {
		if q.isBlocked[deployer] {
			delete(q.isBlocked, deployer)
			q.add(deployer)
		}
	}
	delete(q.lacking, name)
}

// take returns the deployers that lack nothing. If there are none, the first goes without.
func (q *queue) take(lacks func(*Object) string) []*Object {
	ready := slices.DeleteFunc(q.unchecked, func(deployer *Object) bool {
		name := lacks(deployer)
		if name != "" {
			q.blocked = append(q.blocked, deployer)
			q.lacking[name] = append(q.lacking[name], deployer)
			q.isBlocked[deployer] = true
		}
		return name != ""
	})
	q.unchecked = nil
	for ; len(ready) == 0 && len(q.blocked) > 0; q.blocked = q.blocked[1:] {
		if first := q.blocked[0]; q.isBlocked[first] {
			delete(q.isBlocked, first)
			ready = append(ready, first)
		}
	}
	return ready
}

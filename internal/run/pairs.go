package run

import (
	"reflect"
	"slices"

	"github.com/capz-armguard/armguard/internal/graph/object"
	"github.com/capz-armguard/armguard/internal/source/deployer"
	"github.com/capz-armguard/armguard/internal/source/render"
)

// This file works out, for a plan, which objects of two revisions are the same.

// distinct keeps the last definition of each object that one deployer has, as kubectl would.
func distinct(members []*member) []*member {
	type identity struct {
		scope    string
		key      object.Key
		deployer *deployer.Deployer
		reach    render.Reach
	}
	identityOf := func(m *member) identity {
		return identity{scope: m.Scope, key: m.key(), deployer: m.deployer, reach: m.reach}
	}
	last := make(map[identity]*member, len(members))
	for _, m := range members {
		if !m.isUnread() {
			last[identityOf(m)] = m
		}
	}
	return slices.DeleteFunc(members, func(m *member) bool { return !m.isUnread() && last[identityOf(m)] != m })
}

// pair sets the counterparts. An object is first of all the one that its own deployer had. inScope has the earlier revision
// that validation takes for each current member.
func pair(old, current []*member, inScope map[*member]*member) {
	// place is a comparable that says where a member is. A member without one is left for a later round.
	pairBy := func(placeOf func(m *member, isOld bool) (place, bool)) {
		leaving := map[place][]*member{}
		for _, was := range old {
			if at, isPlaced := placeOf(was, true); isPlaced && was.counterpart == nil && !was.isUnread() {
				leaving[at] = append(leaving[at], was)
			}
		}
		for _, m := range current {
			if at, isPlaced := placeOf(m, false); isPlaced && !m.isUnread() {
				for _, was := range leaving[at] {
					m.pairWith(was)
				}
			}
		}
	}
	pairBy(func(m *member, isOld bool) (place, bool) {
		by := m.deployer
		if by != nil && isOld {
			by = by.Next
		}
		return place{key: m.key(), deployer: by}, by != nil
	})
	isListed := make(map[*member]bool, len(old))
	for _, was := range old {
		isListed[was] = true
	}
	for _, m := range current {
		if was := inScope[m]; isListed[was] {
			m.pairWith(was)
		}
	}
	pairBy(func(m *member, _ bool) (place, bool) { return place{key: m.key(), group: m.Scope}, true })
	pairBy(func(m *member, _ bool) (place, bool) { return place{key: m.key(), group: m.Entrance}, m.Entrance != "" })
	pairMoved(old, current)
}

type place struct {
	key      object.Key
	deployer *deployer.Deployer
	group    string
}

// pairWith does nothing if either member has a counterpart, or if they cannot be one object.
func (m *member) pairWith(was *member) {
	isElsewhere := m.deployer != nil && was.deployer != nil && m.deployer.Destination != was.deployer.Destination
	if m.counterpart == nil && was.counterpart == nil && m.reach == was.reach && !isElsewhere {
		m.counterpart, was.counterpart = was, m
		m.Old = was.Object
	}
}

// unpair is for an old member. Its object is not updated, so any that the new revision has is another.
func (m *member) unpair() {
	if next := m.counterpart; next != nil {
		m.counterpart, next.counterpart, next.Old = nil, nil, nil
	}
}

func unpaired(members []*member) []*member {
	return slices.DeleteFunc(slices.Clone(members), func(m *member) bool { return m.counterpart != nil })
}

// pairMoved pairs the objects that have moved to another variant unchanged, where several have one name.
func pairMoved(old, current []*member) {
	arriving := map[object.Key][]*member{}
	for _, m := range unpaired(current) {
		if !m.isUnread() {
			arriving[m.key()] = append(arriving[m.key()], m)
		}
	}
	for _, was := range unpaired(old) {
		for _, m := range arriving[was.key()] {
			if m.counterpart == nil && was.counterpart == nil && reflect.DeepEqual(m.Node.Object, was.Node.Object) {
				m.pairWith(was)
			}
		}
	}
}

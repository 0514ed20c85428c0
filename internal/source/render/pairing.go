package render

import (
	"cmp"
	"path"
	"slices"

	"k8s.io/apimachinery/pkg/util/sets"
)

// producerPair is one producer in both revisions. Either may be nil.
type producerPair struct {
	old, current *producer
}

func (both producerPair) latest() *producer { return cmp.Or(both.current, both.old) }

// identity is what makes a producer the same in two revisions, beside its cluster.
type identity struct {
	key   string
	reach Reach
}

// pairProducers finds each producer's other revision: the one of its identity in the same cluster. A cluster is known
// by the folder of its entry point, so one whose folder goes or comes may just have been renamed.
func pairProducers(old, current *side) []producerPair {
	oldClusters, currentClusters := old.clusters(), current.clusters()
	isRenamed := func(was, is *producer) bool {
		wasLeft, isNew := !currentClusters.Has(was.cluster), !oldClusters.Has(is.cluster)
		if was.isBootstrapped {
			return wasLeft && isNew
		}
		return wasLeft || isNew && !is.isBootstrapped
	}
	arriving := map[identity][]*producer{}
	for _, p := range current.producers {
		arriving[p.identity()] = append(arriving[p.identity()], p)
	}

	var pairs []producerPair
	isPaired := map[*producer]bool{}
	for _, fits := range []func(was, is *producer) bool{
		func(was, is *producer) bool { return was.cluster == is.cluster && was.branch == is.branch },
		func(was, is *producer) bool { return was.cluster == is.cluster },
		isRenamed,
	} {
		for _, was := range old.producers {
			for _, is := range arriving[was.identity()] {
				if !isPaired[was] && !isPaired[is] && fits(was, is) {
					isPaired[was], isPaired[is] = true, true
					pairs = append(pairs, producerPair{old: was, current: is})
				}
			}
		}
	}
	for _, both := range pairs {
		if was, is := both.old.cluster, both.current.cluster; !oldClusters.Has(is) && !currentClusters.Has(was) {
			current.renamed[is] = was
		}
	}
	hasPair := func(p *producer) bool { return isPaired[p] }
	return append(pairs, withoutPairs(slices.DeleteFunc(slices.Clone(old.producers), hasPair), slices.DeleteFunc(slices.Clone(current.producers), hasPair))...)
}

// withoutPairs is for the producers that are removed or new. Two folders without a bootstrap may still be one cluster.
func withoutPairs(removed, added []*producer) []producerPair {
	clusters := map[identity]string{}
	for _, is := range added {
		if !is.isBootstrapped {
			clusters[is.identity()] = is.cluster
		}
	}
	var pairs []producerPair
	for _, was := range removed {
		if was.model != nil && !was.isBootstrapped {
			was.model.MovedTo = clusters[was.identity()]
		}
		pairs = append(pairs, producerPair{old: was})
	}
	for _, is := range added {
		pairs = append(pairs, producerPair{current: is})
	}
	return pairs
}

func (p *producer) identity() identity {
	// A kustomization that shows no Azure object is no entry, and so has no reach to compare.
	if p.deployer == nil {
		return identity{key: p.key}
	}
	return identity{key: p.key, reach: p.reach}
}

// clusters returns the groups that have a producer, and the folders that still have a file to apply.
func (d *side) clusters() sets.Set[string] {
	groups := sets.New[string]()
	for _, p := range d.producers {
		groups.Insert(p.cluster)
	}
	for name, found := range d.entries {
		if found.reach != Unused {
			groups.Insert(path.Dir(name))
		}
	}
	return groups
}

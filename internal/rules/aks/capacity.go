package aks

import "github.com/capz-armguard/armguard/internal/check/rule"

// checkRoom adds up what a cluster's pools need of something shared, such as a subnet's addresses. It reports np if the
// total first exceeds room with that pool, and otherwise returns nil. perNode is 0 for a pool that uses none of it.
func checkRoom(p *rule.Pass, np *pool, room int64, perNode func(*pool) int64, what string) *rule.Finding {
	pools := np.Cluster.DistinctPools()
	first, needed := firstWithoutRoom(pools, room, func(other *pool) int64 { return perNode(other) * other.Nodes() })
	if first == np {
		finding := p.At(np.Count, "%s, but the pools need %d", what, needed).Keyed(what).Given(np.MaxPods, "the pods on each node")
		for _, other := range pools {
			if other != np && perNode(other) > 0 && len(finding.Because) < maxRelatedPools {
				finding.Given(other.Count, "another pool's nodes")
			}
		}
		finding.Assuming(rule.OtherStays)
		// CAPZ writes the autoscaler's node count back to the MachinePool, and that update must not be refused.
		return finding.WarnIf(!np.Autoscaling.IsOff() && p.Old != nil)
	}
	if first != nil {
		return nil
	}
	first, needed = firstWithoutRoom(pools, room, func(other *pool) int64 { return perNode(other) * other.MostNodes() })
	if first != np {
		return nil
	}
	cause := np.Upgrade.MaxSurge.Value
	if np.Autoscaling.IsOn {
		cause = np.MaxCount.Value
	} else if !cause.IsSet() {
		cause = np.Count.Value
	}
	return p.At(cause, "%s, but with autoscaling and upgrades the pools may need %d", what, needed).Keyed(what).Warn()
}

const maxRelatedPools = 6

func onePerNode(*pool) int64 { return 1 }

// firstWithoutRoom also returns what all pools need.
func firstWithoutRoom(pools []*pool, room int64, need func(*pool) int64) (first *pool, total int64) {
	for _, np := range pools {
		total += need(np)
		if first == nil && total > room {
			first = np
		}
	}
	return first, total
}

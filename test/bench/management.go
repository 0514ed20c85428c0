//go:build bench

package main

import (
	"context"
	"encoding/json"
	"fmt"
	"log"
	"os"
	"regexp"
	"strconv"
	"time"

	"golang.org/x/sync/errgroup"
	"k8s.io/apimachinery/pkg/util/wait"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"

	"github.com/capz-armguard/armguard/internal/testkit/fakearm"
	"github.com/capz-armguard/armguard/internal/testkit/fixture"
	"github.com/capz-armguard/armguard/test/internal/cluster"
)

const (
	guardName       = "bench"
	poolsPerCluster = 10
	policyCount     = 100
	// crowded is the team whose namespace every policy selects. Most others have one policy.
	crowded = 1
	// unrestricted is the team that has none.
	unrestricted      = 2
	unrelatedPolicies = 300
)

// management is a management cluster with a fleet in it.
type management struct {
	*cluster.Cluster
	clusters, policies int
	// fromClass gives each Cluster a topology.
	fromClass bool
	guard     *cluster.Guard
}

func (m *management) start(ctx context.Context) (err error) {
	log.Printf("manager: storing %d clusters through the real webhooks", m.clusters)
	if m.Cluster, err = cluster.Start(ctx); err != nil {
		return err
	}
	m.Azure.Answer(nodeIdentity, fakearm.In("northeurope"))
	if m.fromClass {
		// This is the largest set-up, by which the Deployment's request goes.
		if err := m.installAllKinds(ctx); err != nil {
			return err
		}
		class := fixture.Fleet().Without(fixture.Cluster).Set(fixture.Class, fixture.WatchLabel, cluster.CAPIWatchFilter).In("default")
		if err := m.create(ctx, class); err != nil {
			return err
		}
	}
	var group errgroup.Group
	group.SetLimit(8)
	for team := range m.clusters {
		group.Go(func() error { return m.create(ctx, m.teamOf(team)) })
	}
	if err := group.Wait(); err != nil {
		return err
	}
	if err := m.startGuard(ctx); err != nil {
		return err
	}
	if err := m.addPolicies(ctx, 0, m.policies); err != nil {
		return err
	}
	return m.awaitRest(ctx)
}

func (m *management) addPolicies(ctx context.Context, first, end int) error {
	for i := first; i < end; i++ {
		policy := fixture.Manifest{}.WithPolicy(fmt.Sprint("policy-", i), fixture.GroupID(fixture.Home, "team-*")).
			SetText(fixture.Policy, "spec.allowedReferences[0]", fixture.GroupID(fixture.Home, "common")).
			Set(fixture.Policy, "spec.allowedLocations", "[westeurope, northeurope]").
			Set(fixture.Policy, "spec.namespaceSelector.matchExpressions", fmt.Sprintf("[{key: unit, operator: In, values: [unit-%d, all]}]", i))
		if err := m.create(ctx, policy); err != nil {
			return err
		}
	}
	return nil
}

func (m *management) teamOf(team int) fixture.Manifest {
	unit := fmt.Sprint("unit-", team%policyCount)
	if team == crowded {
		unit = "all"
	}
	if team == unrestricted {
		unit = "none"
	}
	own := clusterOf(teamName(team)).Set(fixture.Cluster, fixture.WatchLabel, guardName)
	if m.fromClass {
		// The objects stand for those that Cluster API would make.
		spec, _ := json.Marshal(topologyOf(teamName(team)).Get(fixture.Cluster).Object["spec"].(map[string]any)["topology"]) // It was decoded from JSON.
		own = own.Set(fixture.Cluster, "spec.topology", string(spec)).Set(fixture.Cluster, "spec.topology.classRef.namespace", "default")
	}
	all := fixture.Manifest{}.Add(fmt.Sprintf("{apiVersion: v1, kind: Namespace, metadata: {name: %s, labels: {unit: %s}}}", teamName(team), unit)).Join(own)
	for i := 1; i < poolsPerCluster; i++ {
		name := fmt.Sprint("pool-", i)
		all = all.Join(own.Only(fixture.MachinePool, fixture.Pool).Set(fixture.Pool, "metadata.name", name).
			Set(fixture.MachinePool, "metadata.name", name).Set(fixture.MachinePool, fixture.MachinesTemplate+".name", name))
	}
	if m.fromClass {
		markAsCloned(all)
	}
	return all
}

// markAsCloned gives the pools the labels and annotations that the topology controller would, which the caches keep too.
func markAsCloned(team fixture.Manifest) {
	for _, obj := range team.Objects {
		if obj.GetKind() != fixture.MachinePool && obj.GetKind() != fixture.Pool {
			continue
		}
		obj.SetLabels(map[string]string{
			clusterv1.ClusterNameLabel:                    team.Get(fixture.Cluster).GetName(),
			clusterv1.ClusterTopologyOwnedLabel:           "",
			clusterv1.ClusterTopologyMachinePoolNameLabel: obj.GetName(),
		})
		if obj.GetKind() == fixture.Pool {
			obj.SetAnnotations(map[string]string{
				clusterv1.TemplateClonedFromNameAnnotation:      "pool",
				clusterv1.TemplateClonedFromGroupKindAnnotation: "AzureMachinePoolTemplate.infrastructure.cluster.x-k8s.io",
			})
		}
	}
}

func (m *management) create(ctx context.Context, objects fixture.Manifest) error {
	for _, obj := range objects.Objects {
		if err := m.Admin.Create(ctx, obj.DeepCopy()); err != nil {
			return fmt.Errorf("creating %s %s: %w", obj.GetKind(), obj.GetName(), err)
		}
	}
	return nil
}

// startGuard runs a manager without a Lease, whose renewals would be writes.
func (m *management) startGuard(ctx context.Context, args ...string) (err error) {
	if m.guard, err = m.InstallGuard(ctx, guardName, append(args, "--leader-elect=false")...); err != nil {
		return err
	}
	return m.guard.WaitUntilReady(ctx)
}

// awaitRest waits until each cluster has a report, and the manager has had nothing to do for a while.
func (m *management) awaitRest(ctx context.Context) error {
	last := -1.0
	return wait.PollUntilContextTimeout(ctx, 5*time.Second, 10*time.Minute, false, func(ctx context.Context) (bool, error) {
		sums, err := m.sums(ctx, `armguard_reports\{ready="True"`, `controller_runtime_reconcile_total\{`)
		if err != nil {
			return false, err
		}
		rests := int(sums[0]) == m.clusters && sums[1] == last
		last = sums[1]
		return rests, nil
	})
}

// sums adds up, for each pattern, the manager's series that start with it.
func (m *management) sums(ctx context.Context, patterns ...string) ([]float64, error) {
	metrics, err := m.guard.Metrics(ctx)
	sums := make([]float64, len(patterns))
	for i, pattern := range patterns {
		for _, match := range regexp.MustCompile(`(?m)^(?:`+pattern+`).* (\S+)$`).FindAllStringSubmatch(metrics, -1) {
			value, err := strconv.ParseFloat(match[1], 64)
			if err != nil {
				return nil, err
			}
			sums[i] += value
		}
	}
	return sums, err
}

var highWaterMark = regexp.MustCompile(`VmHWM:\s*(\d+) kB`)

func peakMebibytes(p *cluster.Process) (float64, error) {
	status, err := os.ReadFile(fmt.Sprintf("/proc/%d/status", p.PID()))
	match := highWaterMark.FindSubmatch(status)
	if match == nil {
		return 0, fmt.Errorf("reading a process's peak memory: %w", err)
	}
	kibibytes, err := strconv.ParseFloat(string(match[1]), 64)
	return kibibytes / 1024, err
}

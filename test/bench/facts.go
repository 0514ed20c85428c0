//go:build bench

package main

import (
	"context"
	"errors"
	"fmt"
	"log"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/util/wait"

	"github.com/capz-armguard/armguard/internal/testkit/fakearm"
	"github.com/capz-armguard/armguard/internal/testkit/fixture"
	"github.com/capz-armguard/armguard/test/internal/cluster"
)

// measureFacts compares a manager that knows a subscription and its Azure Policy with one that asks nothing.
func measureFacts(ctx context.Context, results *table, azure []string, profiles string) (err error) {
	log.Print("manager: timing admission with facts")
	knowing := &management{clusters: 1}
	defer func() { err = errors.Join(err, knowing.Stop(context.WithoutCancel(ctx))) }()
	if knowing.Cluster, err = cluster.Start(ctx); err != nil {
		return err
	}
	knowing.Azure.Answer(nodeIdentity, fakearm.In("northeurope"))
	if err := errors.Join(knowing.Azure.Govern(fixture.Home, azure...), knowing.create(ctx, knowing.teamOf(0)), knowing.startGuard(ctx)); err != nil {
		return err
	}
	blind := *knowing
	if blind.guard, err = blind.InstallGuard(ctx, "blind", "--leader-elect=false", "--watch-filter=none", "--feature-gates=AzureLookup=false"); err != nil {
		return err
	}
	const mode = "spec.orchestrationMode"
	with, withErr := knowing.poolOf(ctx, teamName(0), mode, "Uniform")
	without, withoutErr := blind.poolOf(ctx, teamName(0), mode, "Uniform")
	if err := errors.Join(withErr, withoutErr, blind.guard.WaitUntilReady(ctx), with.ours.send(ctx), knowing.awaitAzurePolicy(ctx)); err != nil {
		return err
	}
	if err := takeTurns(ctx, with.ours, without.ours); err != nil {
		return err
	}
	results.ratio("pool, armguard: with facts and Azure Policy / without", with.ours.time(), without.ours.time(), atMost(3))
	peak, err := peakMebibytes(knowing.guard.Process)
	blindPeak, blindErr := peakMebibytes(blind.guard.Process)
	results.add("manager: peak memory with those", fmt.Sprintf("without: %.0f MiB", blindPeak), peak, " MiB", atMost(memoryRequest))
	if err := errors.Join(err, blindErr); err != nil || profiles == "" {
		return err
	}
	return knowing.profile(ctx, *with.ours, profiles, "facts")
}

// awaitAzurePolicy waits until a cluster with CAPZ's rule for SSH is denied. Until then the manager has less to do.
func (m *management) awaitAzurePolicy(ctx context.Context) error {
	open, err := m.creationOf(ctx, clusterOf(teamName(0)), fixture.AzureCluster, func(stored fixture.Manifest) fixture.Manifest { return stored })
	if err != nil {
		return err
	}
	return wait.PollUntilContextTimeout(ctx, time.Second, 2*time.Minute, false, func(ctx context.Context) (bool, error) {
		refusal := open.ours.send(ctx)
		return refusal != nil && strings.Contains(refusal.Error(), "[azure-policy]"), nil
	})
}

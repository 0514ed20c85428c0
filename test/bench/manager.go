//go:build bench

package main

import (
	"context"
	"errors"
	"fmt"
	"log"
	"time"

	"k8s.io/apimachinery/pkg/util/wait"
)

func measureManager(ctx context.Context, results *table, profiles string) (err error) {
	small := &management{clusters: 1, policies: 3}
	large := &management{clusters: 1000, policies: policyCount}
	for _, m := range []*management{large, small} {
		defer func() { err = errors.Join(err, m.Stop(context.WithoutCancel(ctx))) }()
		if err := m.start(ctx); err != nil {
			return err
		}
	}
	// Before its webhook has copied every MachinePool some thousand times.
	peersPeak, err := peakMebibytes(large.CAPZ)
	if err != nil {
		return err
	}
	if err := measureAdmission(ctx, results, small, large, profiles); err != nil {
		return err
	}
	firstPeak, err := peakMebibytes(large.guard.Process)
	if err != nil {
		return err
	}
	reconciles, writes, err := large.restartAndRest(ctx)
	if err != nil {
		return err
	}
	secondPeak, err := peakMebibytes(large.guard.Process)
	results.add("manager: peak memory, 10,000 pools", fmt.Sprintf("CAPZ: %.0f MiB", peersPeak), max(firstPeak, secondPeak), " MiB", atMost(150))
	results.add("manager: API writes at rest", fmt.Sprintf("in %.0f reconciles", reconciles), writes, "", atMost(0))
	if err != nil {
		return err
	}
	large.guard.Kill()
	if err := large.startGuard(ctx); err != nil {
		return err
	}
	return measureDenial(ctx, results, small, large)
}

func measureManagerWithClasses(ctx context.Context, results *table) (err error) {
	m := &management{clusters: 1000, policies: policyCount, fromClass: true}
	defer func() { err = errors.Join(err, m.Stop(context.WithoutCancel(ctx))) }()
	if err := m.start(ctx); err != nil {
		return err
	}
	peak, err := peakMebibytes(m.guard.Process)
	results.add("manager: peak memory, with a class and all ASO kinds", "", peak, " MiB", atMost(memoryRequest))
	return err
}

// restartAndRest counts what a new manager writes while it looks at every cluster again and again.
func (m *management) restartAndRest(ctx context.Context) (reconciles, writes float64, err error) {
	log.Print("manager: counting writes at rest")
	m.guard.Kill()
	if err := m.startGuard(ctx, "--sync-period=10s"); err != nil {
		return 0, 0, err
	}
	err = wait.PollUntilContextTimeout(ctx, time.Second, 10*time.Minute, false, func(ctx context.Context) (bool, error) {
		sums, err := m.sums(ctx, `controller_runtime_reconcile_total\{controller="armreport"`,
			`rest_client_requests_total\{.*method="GET"`, `rest_client_requests_total\{`)
		if err == nil && sums[1] == 0 {
			err = errors.New("the manager has no metric of its API requests")
		}
		if err != nil {
			return false, err
		}
		reconciles, writes = sums[0], sums[2]-sums[1]
		return int(reconciles) >= 4*m.clusters, nil // The first may have waited for the caches.
	})
	return reconciles, writes, err
}

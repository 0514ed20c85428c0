// Package integration tests armguard on a real API server, beside the real Cluster API and CAPZ webhooks.
package integration

import (
	"context"
	"errors"
	"fmt"
	"os"
	"testing"
	"time"

	"github.com/onsi/gomega"

	"github.com/capz-armguard/armguard/internal/testkit/fixture"
	"github.com/capz-armguard/armguard/test/internal/cluster"
)

var (
	management *cluster.Cluster
	// enforcing is armguard as config/default installs it.
	enforcing *cluster.Guard
)

func TestMain(m *testing.M) {
	gomega.SetDefaultEventuallyTimeout(time.Minute)
	gomega.SetDefaultEventuallyPollingInterval(20 * time.Millisecond)
	if err := run(context.Background(), m); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func run(ctx context.Context, m *testing.M) (err error) {
	management, err = cluster.Start(ctx)
	defer func() { err = errors.Join(err, management.Stop(ctx)) }()
	if err != nil {
		return err
	}
	// Facts come when they come. So a test that wants them has a subscription of its own, and all others get the same verdict each time.
	management.Azure.Hide(fixture.Home)
	if enforcing, err = management.InstallGuard(ctx, "enforcing", "--sync-period=3s"); err != nil {
		return err
	}
	if err := enforcing.WaitUntilReady(ctx); err != nil {
		return err
	}
	if m.Run() != 0 {
		return fmt.Errorf("tests failed; armguard's log:\n%.5000s", enforcing.Log())
	}
	return nil
}

//go:build provisioning && linux

// Package provisioning has the real controllers of Cluster API, CAPZ and ASO build clusters in a fake Azure, while
// armguard enforces a policy. It is the oracle for what reaches Azure, and for what the controllers write.
package provisioning

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"testing"
	"time"

	"github.com/onsi/gomega"

	"github.com/capz-armguard/armguard/internal/testkit/fakearm"
	"github.com/capz-armguard/armguard/test/internal/cluster"
	"github.com/capz-armguard/armguard/test/internal/isolation"
)

// management is a cluster with its controllers, and armguard as config/default installs it.
type management struct {
	*cluster.Cluster
	guard *cluster.Guard
}

var (
	azure *fakearm.Server
	// source is where everything is made, and target where clusterctl moves it.
	source, target management
	// warning is a second armguard in source, which only warns.
	warning *cluster.Guard
)

func TestMain(m *testing.M) {
	gomega.SetDefaultEventuallyTimeout(6 * time.Minute)
	gomega.SetDefaultEventuallyPollingInterval(time.Second)
	var err error
	if isolation.IsInside() {
		err = run(context.Background(), m)
	} else {
		err = prepareAndRerun(context.Background())
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

// prepareAndRerun fetches and builds all that is needed while there is still a network.
func prepareAndRerun(ctx context.Context) error {
	if out, err := exec.CommandContext(ctx, "make", "-C", "../..", "provisioning-tools", "build").CombinedOutput(); err != nil {
		return fmt.Errorf("%w\n%s", err, out)
	}
	return isolation.Rerun(ctx)
}

func run(ctx context.Context, m *testing.M) (err error) {
	dir, err := os.MkdirTemp("", "armguard-provisioning-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	if err := isolation.StartLoopback(); err != nil {
		return err
	}
	if azure, err = fakearm.Start(dir); err != nil {
		return err
	}
	defer azure.Close()

	for _, one := range []*management{&source, &target} {
		defer func() { err = errors.Join(err, one.Stop(ctx)) }()
		if err := one.start(ctx); err != nil {
			return err
		}
	}
	if warning, err = source.InstallGuard(ctx, "warning", "--mode=warn"); err != nil {
		return err
	}
	if err := warning.WaitUntilReady(ctx); err != nil {
		return err
	}
	// CAPZ writes to an AKS cluster as soon as it exists, so it needs one that answers.
	kubeconfig, err := os.ReadFile(source.Kubeconfig())
	if err != nil {
		return err
	}
	azure.SetKubeconfig(kubeconfig)
	if m.Run() != 0 {
		return errors.New("tests failed")
	}
	return nil
}

func (m *management) start(ctx context.Context) (err error) {
	if m.Cluster, err = cluster.StartControllers(ctx, azure); err != nil {
		return err
	}
	m.guard, err = m.InstallGuard(ctx, "enforcing", "--watch-filter=", "--sync-period=5s", "--feature-gates=RuntimeHooks=true")
	if err != nil {
		return err
	}
	return m.guard.WaitUntilReady(ctx)
}

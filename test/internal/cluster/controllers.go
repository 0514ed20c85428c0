package cluster

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/capz-armguard/armguard/internal/testkit/fakearm"
	"github.com/capz-armguard/armguard/internal/testkit/moddir"
	"github.com/capz-armguard/armguard/test/internal/isolation"
)

// StartControllers starts a cluster in which the controllers of Cluster API, CAPZ and ASO run, against azure. Several
// clusters can share that. It refuses to unless the process can reach nothing but loopback. Call Stop even if it fails.
func StartControllers(ctx context.Context, azure *fakearm.Server) (*Cluster, error) {
	c := &Cluster{Azure: azure, sharesAzure: true}
	if err := isolation.Check(); err != nil {
		return c, fmt.Errorf("no controller may run here: %w", err)
	}
	if err := c.startBare(ctx); err != nil {
		return c, err
	}
	return c, c.startControllers(ctx)
}

// provider is a manager with the project in a module that it is built from.
type provider struct {
	tool, module, project string
	args                  []string
}

func (c *Cluster) startControllers(ctx context.Context) error {
	const topology = "--feature-gates=ClusterTopology=true"
	providers := []provider{
		{tool: "capi-manager", module: moddir.CAPI, args: []string{topology + ",RuntimeSDK=true", skipMigration}},
		{tool: "kubeadm-bootstrap-manager", module: moddir.CAPI, project: "bootstrap/kubeadm", args: []string{skipMigration}},
		{tool: "kubeadm-controlplane-manager", module: moddir.CAPI, project: "controlplane/kubeadm", args: []string{topology, skipMigration}},
		// The fake answers at once, so CAPZ need not wait long before it looks again.
		{tool: "capz-manager", module: moddir.CAPZ, args: []string{"--debouncing-timer=500ms", "--reconciler-requeue=1s", "--sync-period=15s"}},
	}
	var processes []*Process
	for _, provider := range providers {
		p, err := c.installProvider(ctx, strings.TrimSuffix(provider.tool, "-manager"), provider.module, provider.project)
		if err != nil {
			return err
		}
		p.environment = c.Azure.ControllerEnvironment()
		processes = append(processes, p)
	}
	aso, err := c.newProcess(ctx, "aso")
	if err != nil {
		return err
	}
	if err := errors.Join(c.installASO(ctx, aso), c.waitForCRDs(ctx)); err != nil {
		return err
	}

	// CAPZ lists ASO's objects as it starts, and those are served through ASO's conversion webhook.
	if err := c.startASO(aso); err != nil {
		return err
	}
	errs := []error{aso.WaitUntilReady(ctx)}
	for i, provider := range providers {
		errs = append(errs, c.start(processes[i], c.kubeconfig, c.tool(provider.tool), provider.args...))
	}
	if err := errors.Join(errs...); err != nil {
		return err
	}
	for _, p := range processes {
		errs = append(errs, p.WaitUntilReady(ctx))
	}
	return errors.Join(errs...)
}

// LogLines returns the lines that hold a text, of all that the cluster's managers have printed.
func (c *Cluster) LogLines(text string) []string {
	c.lock.Lock()
	defer c.lock.Unlock()
	var lines []string
	for _, p := range c.processes {
		for line := range strings.Lines(p.Log()) {
			if strings.Contains(line, text) {
				lines = append(lines, p.name+": "+line)
			}
		}
	}
	return lines
}

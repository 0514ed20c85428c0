package cluster

import (
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/go-logr/logr"
	"k8s.io/apimachinery/pkg/util/wait"
	ctrl "sigs.k8s.io/controller-runtime"

	"github.com/capz-armguard/armguard/test/internal/isolation"
)

const (
	// RunningLabel must be on a Kustomization or a HelmRelease for Flux to see it.
	RunningLabel = "test.example.com/running"
	// ScenarioLabel and PausedAnnotation stay on an Application that an ApplicationSet generates.
	ScenarioLabel = "test.example.com/scenario"
	// PausedAnnotation makes Argo CD pass over an Application.
	PausedAnnotation = "argocd.argoproj.io/skip-reconcile"
)

// The network namespace is the test's own, so every port is free. These are the programs' defaults where they have one.
const (
	redisPort        = 6379
	repoServerPort   = 8081
	commitServerPort = 8086
	artifactPort     = 9090
)

// StartDeployers starts a cluster that has Flux, Argo CD, a garbage collector, a namespace controller and the objects of
// manifests, and neither armguard nor a provider. It refuses to unless the process can reach nothing but loopback. Call
// Stop even if it fails.
func StartDeployers(ctx context.Context, manifests string) (*Cluster, error) {
	c := &Cluster{}
	if err := isolation.Check(); err != nil {
		return c, fmt.Errorf("no controller may run here: %w", err)
	}
	ctrl.SetLogger(logr.Discard())
	if err := c.findTools(ctx, "deployer-tools"); err != nil {
		return c, err
	}
	if err := c.startAPIServer(ctx, map[string]string{
		"feature-gates": "MutatingAdmissionPolicy=true", "runtime-config": "admissionregistration.k8s.io/v1beta1=true",
		"enable-priority-and-fairness": "false",
	}); err != nil {
		return c, err
	}
	crds, err := parseFiles(c.tool("deployers/crds.yaml"))
	if err != nil {
		return c, err
	}
	objects, err := parse(manifests)
	if err != nil {
		return c, err
	}
	if err := c.AddCRDs(ctx, crds...); err != nil {
		return c, err
	}
	if err := c.AddCRDs(ctx, objects...); err != nil {
		return c, err
	}
	return c, errors.Join(c.startCollectors(), c.startFlux(ctx), c.startArgoCD(ctx))
}

// Helm runs the program that Argo CD renders with.
func (c *Cluster) Helm(ctx context.Context, args ...string) error {
	_, err := c.output(ctx, c.tool("deployers/helm"), args...)
	return err
}

func (c *Cluster) startCollectors() error {
	return c.run("kube-controller-manager", nil, c.tool("kubernetes/kube-controller-manager"), "--kubeconfig", c.kubeconfig,
		"--controllers=garbage-collector-controller,namespace-controller", "--leader-elect=false", "--secure-port=0", "--kube-api-qps=500")
}

func (c *Cluster) startFlux(ctx context.Context) error {
	// Flux's back-off would only make the tests wait.
	common := []string{"--metrics-addr=0", "--health-addr=0", "--concurrent=16", "--requeue-dependency=1s", "--max-retry-delay=5s"}
	selector := "--watch-label-selector=" + RunningLabel
	storage := filepath.Join(c.dir, "artifacts")
	errs := []error{os.Mkdir(storage, 0o700)}
	for name, args := range map[string][]string{
		"source-controller":    {"--storage-path", storage, "--storage-addr", address(artifactPort), "--storage-adv-addr", address(artifactPort)},
		"kustomize-controller": {selector},
		"helm-controller":      {selector},
	} {
		errs = append(errs, c.run(name, nil, c.tool("deployers/"+name), append(args, common...)...))
	}
	return errors.Join(append(errs, c.waitForPort(ctx, artifactPort))...)
}

func (c *Cluster) startArgoCD(ctx context.Context) error {
	// Nothing polls, so the test decides when each Application sees a commit.
	environment := []string{
		"ARGOCD_FAKE_IN_CLUSTER=true", "ARGOCD_GPG_ENABLED=false", "REDIS_SERVER=" + address(redisPort),
		"ARGOCD_RECONCILIATION_TIMEOUT=24h", "ARGOCD_APPLICATIONSET_CONTROLLER_REQUEUE_AFTER=24h",
		"PATH=" + strings.Join([]string{c.tool("deployers"), c.tool(""), os.Getenv("PATH")}, string(os.PathListSeparator)),
	}
	start := func(name string, args ...string) error {
		socket := "ARGOCD_ASK_PASS_SOCK=" + filepath.Join(c.dir, name+".sock")
		return c.run(name, append(environment, socket), c.tool("deployers/argocd"), append([]string{name}, args...)...)
	}
	if err := errors.Join(
		start("redis", address(redisPort)), c.waitForPort(ctx, redisPort),
		start("argocd-repo-server", "--disable-tls", "--client-ca-path="), start("argocd-commit-server"),
		c.waitForPort(ctx, repoServerPort), c.waitForPort(ctx, commitServerPort),
	); err != nil {
		return err
	}
	return errors.Join(
		start("argocd-application-controller", "--namespace=argocd", "--repo-server", address(repoServerPort), "--repo-server-plaintext",
			"--enable-k8s-event=none", "--repo-error-grace-period-seconds=0", "--hydrator-enabled", "--commit-server", address(commitServerPort)),
		start("argocd-applicationset-controller", "--namespace=argocd", "--argocd-repo-server", address(repoServerPort), "--repo-server-plaintext",
			"--metrics-addr=0", "--probe-addr=0", "--preserved-labels", ScenarioLabel, "--preserved-annotations", PausedAnnotation),
	)
}

// run starts a program with a home of its own, which takes its caches and temporary files.
func (c *Cluster) run(name string, environment []string, binary string, args ...string) error {
	home := filepath.Join(c.dir, name)
	if err := os.Mkdir(home, 0o700); err != nil {
		return err
	}
	return c.launch(&Process{
		name: name, log: home + ".log", kubeconfig: c.kubeconfig, command: append([]string{binary}, args...),
		environment: append([]string{"HOME=" + home, "TMPDIR=" + home, "GOGC=400"}, environment...),
	})
}

func (c *Cluster) waitForPort(ctx context.Context, port int) error {
	return wait.PollUntilContextTimeout(ctx, 100*time.Millisecond, 2*time.Minute, true, func(ctx context.Context) (bool, error) {
		if connection, err := new(net.Dialer).DialContext(ctx, "tcp", address(port)); err == nil {
			return true, connection.Close()
		}
		return false, c.CheckRunning()
	})
}

// CheckRunning fails with the end of its log if a process has exited.
func (c *Cluster) CheckRunning() error {
	c.lock.Lock()
	defer c.lock.Unlock()
	var errs []error
	for _, p := range c.processes {
		errs = append(errs, p.checkRunning())
	}
	return errors.Join(errs...)
}

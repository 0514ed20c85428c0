// Package cluster runs a management cluster on loopback: a real kube-apiserver and etcd, and the real Cluster API
// and CAPZ managers serving their webhooks. CAPZ's and ASO's controllers run only under StartControllers,
// where nothing can reach Azure.
package cluster

import (
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"runtime/debug"
	"slices"
	"strings"
	"sync"

	"github.com/go-logr/logr"
	"k8s.io/client-go/rest"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/envtest"

	"github.com/capz-armguard/armguard/internal/testkit/fakearm"
)

// Cluster is a running management cluster.
type Cluster struct {
	// Admin may do anything.
	Admin  client.Client
	Config *rest.Config
	// Armguard is the path of the binary under test.
	Armguard string
	// Azure is what every armguard here takes for Azure.
	Azure *fakearm.Server

	// sharesAzure is set if that belongs to the caller.
	sharesAzure bool
	// address is the API server's, or empty for loopback.
	address    string
	root       string
	dir        string
	assets     string
	kubeconfig string
	// authorities vouch for serving, which every webhook has, and for renewed, which can replace it.
	authorities      []byte
	serving, renewed keyPair
	environment      *envtest.Environment
	// CAPI and CAPZ are set by StartProviders.
	CAPI, CAPZ *Process

	lock      sync.Mutex
	processes []*Process
}

// Start sets up whatever is missing and starts the cluster. Call Stop even if it fails.
func Start(ctx context.Context) (*Cluster, error) {
	c, err := StartBare(ctx)
	if err == nil {
		err = c.StartProviders(ctx)
	}
	return c, err
}

// StartBare is Start without StartProviders.
func StartBare(ctx context.Context) (*Cluster, error) {
	c := &Cluster{}
	return c, c.startBare(ctx)
}

// StartBareAt is StartBare with the API server at another of this machine's addresses, and the caller's fake Azure.
func StartBareAt(ctx context.Context, address net.IP, azure *fakearm.Server) (*Cluster, error) {
	c := &Cluster{Azure: azure, sharesAzure: true, address: address.String()}
	return c, c.startBare(ctx)
}

func (c *Cluster) startBare(ctx context.Context) error {
	ctrl.SetLogger(logr.Discard())
	if err := c.prepare(ctx); err != nil {
		return err
	}
	return c.startAPIServer(ctx, nil)
}

// Stop ends every process. It fails if CAPZ could have run a controller, if armguard wrote to the fake Azure, or if
// the race detector has spoken.
func (c *Cluster) Stop(ctx context.Context) error {
	var errs []error
	if c.CAPZ != nil {
		errs = append(errs, c.checkCAPZNeverLed(ctx))
	}
	for _, p := range slices.Backward(c.processes) {
		if c.sharesAzure || c.Azure == nil {
			errs = append(errs, p.checkRunning()) // Only the other suites end processes on purpose.
		}
		p.Kill()
		if _, report, raced := strings.Cut(p.Log(), "WARNING: DATA RACE"); raced {
			errs = append(errs, fmt.Errorf("a data race in %s:%.5000s", p.name, report))
		}
	}
	if c.Azure != nil {
		errs = append(errs, c.Azure.CheckOnlyRead())
	}
	if c.Azure != nil && !c.sharesAzure {
		c.Azure.Close()
	}
	if c.Config != nil {
		errs = append(errs, c.stopControlPlane(ctx))
	}
	return errors.Join(append(errs, os.RemoveAll(c.dir))...)
}

// findTools makes the cluster's folder, and has the Makefile build a target.
func (c *Cluster) findTools(ctx context.Context, target string) (err error) {
	if c.dir, err = os.MkdirTemp("", "armguard-cluster-"); err != nil {
		return err
	}
	if c.root, err = c.output(ctx, "go", "list", "-m", "-f", "{{.Dir}}"); err != nil {
		return err
	}
	if _, err = c.output(ctx, "make", "--silent", target); err != nil {
		return err
	}
	c.assets, err = c.output(ctx, filepath.Join(c.root, "hack", "kubernetes-assets.sh"))
	return err
}

func (c *Cluster) prepare(ctx context.Context) (err error) {
	if err := c.findTools(ctx, "test-tools"); err != nil {
		return err
	}
	c.Armguard = filepath.Join(c.dir, "armguard")
	if _, err = c.output(ctx, "go", "build", fmt.Sprint("-race=", DetectsRaces()), "-o", c.Armguard, "."); err != nil {
		return err
	}
	if !c.sharesAzure {
		c.Azure, err = fakearm.Start(c.dir)
	}
	return errors.Join(err, c.issueCertificates())
}

// DetectsRaces reports whether the test runs with the race detector. The manager then does too.
func DetectsRaces() bool {
	info, ok := debug.ReadBuildInfo()
	return ok && slices.Contains(info.Settings, debug.BuildSetting{Key: "-race", Value: "true"})
}

// Kubeconfig is the path of the admin's.
func (c *Cluster) Kubeconfig() string { return c.kubeconfig }

// Kubectl runs the real kubectl as the admin and returns all that it printed.
func (c *Cluster) Kubectl(ctx context.Context, stdin string, args ...string) (string, error) {
	args = append([]string{"--kubeconfig", c.kubeconfig, "--cache-dir", filepath.Join(c.dir, "kubectl")}, args...)
	cmd := exec.CommandContext(ctx, filepath.Join(c.assets, "kubectl"), args...)
	cmd.Stdin = strings.NewReader(stdin)
	out, err := cmd.CombinedOutput()
	return string(out), err
}

func (c *Cluster) tool(name string) string { return filepath.Join(c.root, "bin", "tools", name) }

func (c *Cluster) output(ctx context.Context, name string, args ...string) (string, error) {
	var stderr strings.Builder
	cmd := exec.CommandContext(ctx, name, args...)
	cmd.Dir, cmd.Stderr = c.root, &stderr
	out, err := cmd.Output()
	if err != nil {
		return "", fmt.Errorf("%s: %w\n%s", cmd, err, stderr.String())
	}
	return strings.TrimSpace(string(out)), nil
}

// Package cluster runs a management cluster on loopback: a real kube-apiserver and etcd, and the real Cluster API
// and CAPZ managers serving their webhooks. No controller of CAPZ ever runs, so nothing can call Azure.
package cluster

import (
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/go-logr/logr"
	"k8s.io/apimachinery/pkg/runtime"
	clientgoscheme "k8s.io/client-go/kubernetes/scheme"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/util/cert"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/envtest"

	"github.com/capz-armguard/armguard/api/v1alpha1"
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

	root       string
	dir        string
	assets     string
	kubeconfig string
	// certificate serves every webhook, and is its own authority.
	certificate []byte
	environment *envtest.Environment
	processes   []*process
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
	ctrl.SetLogger(logr.Discard())
	c := &Cluster{}
	err := c.prepare(ctx)
	if err == nil {
		err = c.startAPIServer(ctx)
	}
	return c, err
}

// Stop ends every process. It fails if CAPZ could have run a controller, or if anything wrote to the fake Azure.
func (c *Cluster) Stop(ctx context.Context) error {
	var errs []error
	if len(c.processes) > 0 {
		errs = append(errs, c.checkCAPZNeverLed(ctx))
	}
	for _, p := range slices.Backward(c.processes) {
		p.kill()
	}
	if c.Azure != nil {
		errs = append(errs, c.Azure.CheckOnlyRead())
		c.Azure.Close()
	}
	if c.Config != nil {
		errs = append(errs, c.environment.Stop())
	}
	return errors.Join(append(errs, os.RemoveAll(c.dir))...)
}

func (c *Cluster) prepare(ctx context.Context) (err error) {
	if c.dir, err = os.MkdirTemp("", "armguard-cluster-"); err != nil {
		return err
	}
	if c.root, err = c.output(ctx, "go", "list", "-m", "-f", "{{.Dir}}"); err != nil {
		return err
	}
	if _, err = c.output(ctx, "make", "--silent", "test-tools"); err != nil {
		return err
	}
	if c.assets, err = c.output(ctx, filepath.Join(c.root, "hack", "kubernetes-assets.sh")); err != nil {
		return err
	}
	c.Armguard = filepath.Join(c.dir, "armguard")
	if _, err = c.output(ctx, "go", "build", "-o", c.Armguard, "."); err != nil {
		return err
	}
	if c.Azure, err = fakearm.Start(c.dir); err != nil {
		return err
	}
	var key []byte
	if c.certificate, key, err = cert.GenerateSelfSignedCertKey("localhost", []net.IP{net.ParseIP(loopback)}, nil); err != nil {
		return err
	}
	return errors.Join(
		os.WriteFile(filepath.Join(c.dir, "tls.crt"), c.certificate, 0o600),
		os.WriteFile(filepath.Join(c.dir, "tls.key"), key, 0o600),
	)
}

func (c *Cluster) startAPIServer(context.Context) (err error) {
	// An explicit false, so that no environment variable can point the tests at someone's cluster.
	c.environment = &envtest.Environment{BinaryAssetsDirectory: c.assets, UseExistingCluster: new(bool)}
	if c.Config, err = c.environment.Start(); err != nil {
		return fmt.Errorf("starting the API server: %w", err)
	}
	c.kubeconfig = filepath.Join(c.dir, "admin.kubeconfig")
	if err := os.WriteFile(c.kubeconfig, c.environment.KubeConfig, 0o600); err != nil {
		return err
	}
	scheme := runtime.NewScheme()
	if err := errors.Join(clientgoscheme.AddToScheme(scheme), v1alpha1.AddToScheme(scheme)); err != nil {
		return err
	}
	c.Admin, err = client.New(c.Config, client.Options{Scheme: scheme})
	return err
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

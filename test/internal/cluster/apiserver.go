package cluster

import (
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"strconv"
	"time"

	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/wait"
	clientgoscheme "k8s.io/client-go/kubernetes/scheme"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/envtest"

	"github.com/capz-armguard/armguard/api/v1alpha1"
)

func (c *Cluster) startAPIServer(ctx context.Context, flags map[string]string) (err error) {
	// With a folder of ours, its keys outlast a restart.
	server := &envtest.APIServer{CertDir: filepath.Join(c.dir, "apiserver")}
	if c.address != "" {
		port, err := freePort(ctx)
		if err != nil {
			return err
		}
		server.Address, server.Port = c.address, strconv.Itoa(port)
	}
	// Some distributions, such as OpenShift, turn this on.
	server.Configure().Append("enable-admission-plugins", "OwnerReferencesPermissionEnforcement")
	// Left to itself it looks for an address on the default route, and an isolated test has none.
	server.Configure().Set("advertise-address", loopback).Set("endpoint-reconciler-type", "none")
	for name, value := range flags {
		server.Configure().Set(name, value)
	}
	if err := os.Mkdir(server.CertDir, 0o700); err != nil {
		return err
	}
	c.environment = &envtest.Environment{
		ControlPlane: envtest.ControlPlane{APIServer: server}, BinaryAssetsDirectory: c.assets,
		ControlPlaneStartTimeout: 2 * time.Minute, ControlPlaneStopTimeout: 3 * time.Second,
		// An explicit false, so that no environment variable can point the tests at someone's cluster.
		UseExistingCluster: new(bool),
	}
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

// RestartAPIServer returns once a new API server is healthy at the old one's address.
func (c *Cluster) RestartAPIServer(ctx context.Context) error {
	server := c.environment.ControlPlane.APIServer
	if err := halt(ctx, server.Stop, server.HostPort()); err != nil {
		return err
	}
	return server.Start()
}

func (c *Cluster) stopControlPlane(ctx context.Context) error {
	plane := &c.environment.ControlPlane
	return errors.Join(
		halt(ctx, plane.APIServer.Stop, plane.APIServer.HostPort()),
		halt(ctx, plane.Etcd.Stop, plane.Etcd.URL.Host),
		c.environment.WebhookInstallOptions.Cleanup(),
	)
}

// halt goes by whether a server is gone. An API server may wait a minute for open requests and for webhooks that
// are down; envtest then kills it, and reports that as an error.
func halt(ctx context.Context, stop func() error, address string) error {
	stopErr := stop()
	err := wait.PollUntilContextTimeout(ctx, 50*time.Millisecond, time.Minute, true, func(ctx context.Context) (bool, error) {
		connection, err := new(net.Dialer).DialContext(ctx, "tcp", address)
		if err != nil {
			return ctx.Err() == nil, nil
		}
		return false, connection.Close()
	})
	if err != nil {
		return fmt.Errorf("%s still listens: %w", address, errors.Join(stopErr, err))
	}
	return nil
}

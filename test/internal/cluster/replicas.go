package cluster

import (
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"net"
	"sync"
	"sync/atomic"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/wait"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

const probePeriod = time.Second

// Replicas is armguard's Deployment behind its Service. It stands in for the kubelet, which probes each pod and
// restarts it, and for kube-proxy, which sends each new connection to a ready one.
type Replicas struct {
	pods     []*pod
	listener net.Listener
	cancel   context.CancelFunc
	running  sync.WaitGroup
}

type pod struct {
	process atomic.Pointer[Process]
	ready   atomic.Bool
}

// InstallReplicas is InstallGuard for as many replicas as the Deployment has. Call Stop before the cluster's.
func (c *Cluster) InstallReplicas(ctx context.Context, name string) (*Replicas, error) {
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", address(0))
	if err != nil {
		return nil, err
	}
	r := &Replicas{listener: listener}
	ctx, r.cancel = context.WithCancel(ctx)
	if err := r.install(ctx, c, name); err != nil {
		r.Stop()
		return nil, err
	}
	r.running.Go(func() { r.balance(ctx) })
	return r, nil
}

func (r *Replicas) install(ctx context.Context, c *Cluster, name string) error {
	// To a Service the API server speaks HTTP/1.1, which has no way to take back a request as HTTP/2 has.
	deployment, err := c.applyGuard(ctx, name, func(webhook map[string]any) {
		config := webhook["clientConfig"].(map[string]any)
		config["caBundle"] = base64.StdEncoding.EncodeToString(c.authorities)
		config["service"].(map[string]any)["port"] = int64(r.listener.Addr().(*net.TCPAddr).Port)
	})
	if err != nil {
		return err
	}
	var service corev1.Service
	if err := c.Admin.Get(ctx, client.ObjectKey{Namespace: deployment.Namespace, Name: "armguard-webhook-service"}, &service); err != nil {
		return err
	}
	service.Spec = corev1.ServiceSpec{Type: corev1.ServiceTypeExternalName, ExternalName: loopback}
	if err := c.Admin.Update(ctx, &service); err != nil {
		return err
	}
	for i := range *deployment.Spec.Replicas {
		p, err := c.newProcess(ctx, fmt.Sprint("armguard-", name, i))
		if err != nil {
			return err
		}
		if _, err := c.runGuard(ctx, p, name, c.Armguard, deployment, []string{"--watch-filter", name}); err != nil {
			return err
		}
		pod := &pod{}
		pod.process.Store(p)
		r.pods = append(r.pods, pod)
		r.running.Go(func() { wait.UntilWithContext(ctx, func(ctx context.Context) { pod.tend(ctx, c) }, probePeriod) })
	}
	return nil
}

func (pod *pod) tend(ctx context.Context, c *Cluster) {
	p := pod.process.Load()
	_, err := p.Probe(ctx, "/readyz")
	pod.ready.Store(err == nil)
	select {
	case <-p.exited:
		if again := *p; c.launch(&again) == nil {
			pod.process.Store(&again)
		}
	default:
	}
}

func (r *Replicas) balance(ctx context.Context) {
	for turn := 0; ; turn++ {
		from, err := r.listener.Accept()
		if errors.Is(err, net.ErrClosed) {
			return
		} else if err == nil {
			go r.forward(ctx, from, turn)
		}
	}
}

func (r *Replicas) forward(ctx context.Context, from net.Conn, turn int) {
	defer from.Close()
	ready := r.Ready()
	if len(ready) == 0 {
		return
	}
	to, err := new(net.Dialer).DialContext(ctx, "tcp", ready[turn%len(ready)].WebhookAddress())
	if err != nil {
		return
	}
	go func() {
		defer to.Close()
		_, _ = io.Copy(to, from) // Either end sees a failure for itself.
	}()
	_, _ = io.Copy(from, to)
}

// Ready returns the processes that passed their last probe.
func (r *Replicas) Ready() []*Process {
	var ready []*Process
	for _, pod := range r.pods {
		if p := pod.process.Load(); pod.ready.Load() {
			ready = append(ready, p)
		}
	}
	return ready
}

// Stop ends probes, restarts and the Service.
func (r *Replicas) Stop() {
	r.cancel()
	_ = r.listener.Close() // It holds no data.
	r.running.Wait()
}

//go:build e2e && docker

package e2e

import (
	"context"
	"encoding/base64"
	"fmt"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/capz-armguard/armguard/api/v1alpha1"
)

const clients, pause = 4, 100 * time.Millisecond

// underLoad runs each disruption while clients send good and bad objects, and fails on any wrong or missing answer.
func (k *kind) underLoad(t *testing.T, disruptions ...func()) {
	t.Helper()
	config, err := clientcmd.BuildConfigFromFlags("", k.kubeconfig)
	k.Expect(err).NotTo(HaveOccurred())
	config.QPS, config.WarningHandler = -1, rest.NoWarnings{}
	c, err := client.New(config, client.Options{})
	k.Expect(err).NotTo(HaveOccurred())

	var answered atomic.Int64
	var wrong sync.Map
	ask := func() {
		if err := c.Create(k.ctx, goodNetwork.Get(network), client.DryRunAll); err != nil {
			wrong.Store(err.Error(), time.Now())
		}
		if err := c.Create(k.ctx, badNetwork.Get(network), client.DryRunAll); !apierrors.IsForbidden(err) || !strings.Contains(err.Error(), v1alpha1.Group) {
			wrong.Store(fmt.Sprint("a bad object got: ", err), time.Now())
		}
		answered.Add(2)
	}
	running, stop := context.WithCancel(k.ctx)
	var senders sync.WaitGroup
	defer senders.Wait()
	defer stop()
	for range clients {
		senders.Go(func() { wait.Until(ask, pause, running.Done()) })
	}
	for i, disrupt := range disruptions {
		before := answered.Load()
		disrupt()
		k.Expect(answered.Load()).To(BeNumerically(">", before))
		for failure, when := range wrong.Range {
			t.Errorf("in disruption %d, at %v: %v", i+1, when, failure)
		}
		wrong.Clear()
	}
	t.Log(answered.Load(), "requests were answered")
}

// renewCertificate does what `cmctl renew` does, and returns once each replica serves the new certificate.
func (k *kind) renewCertificate() {
	read := []string{"get", "secret/armguard-webhook-service-cert", "--namespace", namespace, "--output", `jsonpath={.data.tls\.crt}`}
	old := k.m.kubectl("", read...)
	k.m.kubectl("", "patch", "certificate/armguard-serving-cert", "--namespace", namespace, "--subresource=status", "--type=json", "--patch",
		`[{"op": "add", "path": "/status/conditions/-", "value": {"type": "Issuing", "status": "True", "reason": "ManuallyTriggered"}}]`)
	k.await(And(HavePrefix("LS0t"), Not(Equal(old))), read...)
	renewed, err := base64.StdEncoding.DecodeString(k.m.kubectl("", read...))
	k.Expect(err).NotTo(HaveOccurred())
	for _, pod := range k.replicas() {
		k.Eventually(func() string {
			return k.must("", "docker", "exec", pod.Spec.NodeName, "curl", "--silent", "--insecure", "--write-out", "%{certs}", "https://"+pod.Status.PodIP+":9443")
		}).WithContext(k.ctx).WithTimeout(3 * time.Minute).WithPolling(2 * time.Second).Should(ContainSubstring(strings.TrimSpace(string(renewed))))
	}
}

func (k *kind) restart() {
	k.m.kubectl("", "rollout", "restart", "--namespace", namespace, deployment)
	k.awaitOnlyTwoPods()
	k.expectReplicasOnBothNodes()
}

func (k *kind) drainWorker() {
	k.m.kubectl("", "drain", k.cluster+"-worker", "--ignore-daemonsets", "--delete-emptydir-data", "--timeout=5m")
	k.awaitOnlyTwoPods()
	k.Expect(k.replicas()).To(HaveEach(HaveField("Spec.NodeName", k.cluster+"-control-plane")))
	k.m.kubectl("", "uncordon", k.cluster+"-worker")
}

// awaitOnlyTwoPods also waits for the old pods to end, which is when a request could be lost.
func (k *kind) awaitOnlyTwoPods() {
	k.m.kubectl("", "rollout", "status", "--namespace", namespace, deployment, "--timeout=5m")
	k.await(Equal("true true"), "get", "pods", "--namespace", namespace, "--output", "jsonpath={.items[*].status.containerStatuses[0].ready}")
}

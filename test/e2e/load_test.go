//go:build e2e && docker && linux

package e2e

import (
	"context"
	"encoding/base64"
	"fmt"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	admissionregistrationv1 "k8s.io/api/admissionregistration/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/apimachinery/pkg/watch"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/capz-armguard/armguard/api/v1alpha1"
)

const clients, pause = 4, 100 * time.Millisecond

// underLoad runs a disruption while clients send good and bad objects, and fails on any wrong or missing answer. A bad
// object would get through in a moment without the webhooks.
func (k *kind) underLoad(t *testing.T, name string, disrupt func()) {
	t.Helper()
	k.step(name + ", under load")
	config, err := clientcmd.BuildConfigFromFlags("", k.kubeconfig)
	k.Expect(err).NotTo(HaveOccurred())
	config.QPS, config.WarningHandler = -1, rest.NoWarnings{}
	c, err := client.NewWithWatch(config, client.Options{})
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
	var observers sync.WaitGroup
	defer observers.Wait()
	defer stop()
	for range clients {
		observers.Go(func() { wait.Until(ask, k.scaled(pause), running.Done()) })
	}
	// A watch also sees a gap that falls between two requests.
	changes, err := c.Watch(running, &admissionregistrationv1.ValidatingWebhookConfigurationList{}, client.MatchingLabels{"app.kubernetes.io/name": "armguard"})
	k.Expect(err).NotTo(HaveOccurred())
	observers.Go(func() {
		for change := range changes.ResultChan() {
			if running.Err() == nil && !keepsTheWebhooks(change) {
				wrong.Store(fmt.Sprint("the webhooks were gone or without their authority, after an event of the type ", change.Type), time.Now())
			}
		}
		if running.Err() == nil {
			wrong.Store("the watch of the webhooks ended early", time.Now())
		}
	})
	disrupt()
	stop()
	observers.Wait()
	k.Expect(answered.Load()).To(BeNumerically(">", 2*clients))
	for failure, when := range wrong.Range {
		t.Errorf("during %s, at %v: %v", name, when, failure)
	}
	k.step(fmt.Sprint(answered.Load(), " requests were answered"))
	k.expectNoRestart()
}

func keepsTheWebhooks(change watch.Event) bool {
	configuration, isOne := change.Object.(*admissionregistrationv1.ValidatingWebhookConfiguration)
	isUntrusted := func(webhook admissionregistrationv1.ValidatingWebhook) bool {
		return len(webhook.ClientConfig.CABundle) == 0
	}
	return isOne && change.Type != watch.Deleted && !slices.ContainsFunc(configuration.Webhooks, isUntrusted)
}

// renewCertificate does what `cmctl renew` does, and returns once each replica serves the new certificate.
func (k *kind) renewCertificate() {
	read := []string{"get", "secret/armguard-webhook-service-cert", "--namespace", namespace, "--output", `jsonpath={.data.tls\.crt}`}
	old := k.m.kubectl("", read...)
	k.m.kubectl("", "patch", "certificate/armguard-serving-cert", "--namespace", namespace, "--subresource=status", "--type=json", "--patch",
		`[{"op": "add", "path": "/status/conditions/-", "value": {"type": "Issuing", "status": "True", "reason": "ManuallyTriggered"}}]`)
	k.m.await(And(HavePrefix("LS0t"), Not(Equal(old))), read...)
	renewed, err := base64.StdEncoding.DecodeString(k.m.kubectl("", read...))
	k.Expect(err).NotTo(HaveOccurred())
	for _, pod := range k.replicas() {
		k.Eventually(func() string {
			return k.must("", "docker", "exec", pod.Spec.NodeName, "curl", "--silent", "--insecure", "--write-out", "%{certs}", "https://"+pod.Status.PodIP+":9443")
		}).WithContext(k.ctx).WithTimeout(k.scaled(shortWait)).WithPolling(2 * time.Second).Should(ContainSubstring(strings.TrimSpace(string(renewed))))
	}
}

func (k *kind) restart() {
	k.m.kubectl("", "rollout", "restart", "--namespace", namespace, deployment)
	k.awaitOnlyTwoPods()
	k.expectReplicasOnBothNodes()
}

func (k *kind) drainWorker() {
	k.m.kubectl("", "drain", k.cluster+"-worker", "--ignore-daemonsets", "--delete-emptydir-data", k.timeoutFlag())
	k.awaitOnlyTwoPods()
	k.Expect(k.replicas()).To(HaveEach(HaveField("Spec.NodeName", k.cluster+"-control-plane")))
	k.m.kubectl("", "uncordon", k.cluster+"-worker")
}

// awaitOnlyTwoPods also waits for the old pods to end, which is when a request could be lost.
func (k *kind) awaitOnlyTwoPods() {
	k.m.kubectl("", "rollout", "status", "--namespace", namespace, deployment, k.timeoutFlag())
	k.m.await(Equal("true true"), "get", "pods", "--namespace", namespace, "--output", "jsonpath={.items[*].status.containerStatuses[0].ready}")
}

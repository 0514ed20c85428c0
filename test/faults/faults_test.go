//go:build faults

// Package faults breaks things around two replicas while clients keep the API server busy.
package faults

import (
	"context"
	"crypto/tls"
	"fmt"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"

	. "github.com/capz-armguard/armguard/internal/testkit/fixture"
	"github.com/capz-armguard/armguard/test/internal/cluster"
)

const (
	guard, namespace = "replicas", "tenant"
	// streak is how many right verdicts in a row show that armguard serves.
	streak = 4 * clients
)

type scene struct {
	ctx        context.Context
	management *cluster.Cluster
	replicas   *cluster.Replicas
	load       *load
}

func setUp(t *testing.T) *scene {
	t.Helper()
	g, s := NewWithT(t), &scene{ctx: t.Context()}
	SetDefaultEventuallyTimeout(3 * time.Minute)
	SetDefaultEventuallyPollingInterval(100 * time.Millisecond)
	var err error
	s.management, err = cluster.Start(s.ctx)
	t.Cleanup(func() { g.Expect(s.management.Stop(context.WithoutCancel(s.ctx))).To(Succeed()) })
	g.Expect(err).NotTo(HaveOccurred())

	s.create(g, Manifest{}.Add(fmt.Sprintf("{apiVersion: v1, kind: Namespace, metadata: {name: %s, labels: {%s: %s}}}", namespace, cluster.GuardLabel, guard)))
	s.create(g, SelfManaged().Set(Cluster, WatchLabel, guard).Without(Pool).In(namespace))
	s.replicas, err = s.management.InstallReplicas(s.ctx, guard)
	g.Expect(err).NotTo(HaveOccurred())
	t.Cleanup(s.replicas.Stop)
	s.create(g, Manifest{}.WithPolicy("fence", GroupID(Home, "atlas-rg"), GroupID(Home, "common"), GroupID(Away, "common")))
	s.awaitReplicas(NewWithT(t))
	s.awaitDenial(NewWithT(t), requests()[3].pool, `ARMPolicy "fence"`)

	var stop func()
	s.load, stop = startLoad(s.ctx, s.management.Admin)
	t.Cleanup(stop)
	return s
}

func (s *scene) create(g *WithT, m Manifest) {
	for _, obj := range m.Objects {
		g.ExpectWithOffset(1, s.management.Admin.Create(s.ctx, obj)).To(Succeed())
	}
}

func (s *scene) dryRun(pool Manifest) error {
	return s.management.Admin.Create(s.ctx, pool.In(namespace).Get(Pool), client.DryRunAll)
}

func (s *scene) awaitDenial(g *WithT, pool Manifest, text string) {
	g.EventuallyWithOffset(1, s.dryRun).WithArguments(pool).Should(MatchError(ContainSubstring(text)))
}

// awaitReplicas waits for two that are ready, other than the one that has gone.
func (s *scene) awaitReplicas(g *WithT, gone ...*cluster.Process) {
	g.EventuallyWithOffset(1, s.replicas.Ready).Should(And(HaveLen(2), Not(ContainElement(Satisfy(func(p *cluster.Process) bool {
		return len(gone) > 0 && p == gone[0]
	})))))
}

// awaitService waits for a streak of right verdicts.
func (s *scene) awaitService(g *WithT) {
	s.load.reset()
	g.EventuallyWithOffset(1, func(g Gomega) {
		count := s.load.count()
		if len(count.lost) > 0 {
			s.load.reset()
		}
		g.Expect(count.lost).To(BeEmpty())
		g.Expect(count.right).To(BeNumerically(">=", streak))
	}).Should(Succeed())
}

// expectNoLoss covers all requests since the last streak, and one more streak.
func (s *scene) expectNoLoss(g *WithT) {
	until := s.load.count().right + streak
	g.EventuallyWithOffset(1, func() int { return s.load.count().right }).Should(BeNumerically(">=", until))
	g.ExpectWithOffset(1, s.load.count().lost).To(BeEmpty())
}

func (s *scene) step(t *testing.T, name string, disturb func(*WithT)) {
	t.Helper()
	t.Run(name, func(t *testing.T) {
		g := NewWithT(t)
		s.awaitService(g)
		disturb(g)
		s.awaitService(g)
		g.Expect(s.load.count().wrong).To(BeEmpty())
		pools := &unstructured.UnstructuredList{}
		pools.SetGroupVersionKind(SelfManaged().Get(Pool).GroupVersionKind())
		g.Expect(s.management.Admin.List(s.ctx, pools)).To(Succeed())
		g.Expect(len(pools.Items)).To(BeZero(), "faulty pools are stored")
	})
}

func TestTwoReplicasUnderLoad(t *testing.T) {
	s := setUp(t)

	s.step(t, "a graceful stop loses no request", func(g *WithT) {
		for _, replica := range s.replicas.Ready() {
			g.Expect(replica.Terminate()).To(BeZero())
			s.awaitReplicas(g, replica)
		}
		s.expectNoLoss(g)
	})

	s.step(t, "a new certificate is served without a restart", func(g *WithT) {
		before := s.replicas.Ready()
		onlyRenewed, err := s.management.RenewCertificate(s.ctx)
		g.Expect(err).NotTo(HaveOccurred())
		for _, replica := range before {
			g.Eventually(func() error {
				connection, err := (&tls.Dialer{Config: onlyRenewed}).DialContext(s.ctx, "tcp", replica.WebhookAddress())
				if err != nil {
					return err
				}
				return connection.Close()
			}).Should(Succeed())
		}
		s.expectNoLoss(g)
		g.Expect(s.replicas.Ready()).To(HaveExactElements(BeIdenticalTo(before[0]), BeIdenticalTo(before[1])))
	})

	s.step(t, "a replica is killed", func(g *WithT) {
		replica := s.replicas.Ready()[0]
		replica.Kill()
		s.awaitReplicas(g, replica)
	})

	s.step(t, "the API server restarts", func(g *WithT) {
		g.Expect(s.management.RestartAPIServer(s.ctx)).To(Succeed())
		// The replicas' watches are still backing off, and a policy of that time must hold all the same.
		regions := Manifest{}.WithPolicy("regions", "/subscriptions/*").Set(Policy, "spec.allowedLocations", "[northeurope]")
		g.Eventually(func() error { return s.management.Admin.Create(s.ctx, regions.Get(Policy)) }).Should(Succeed())
		time.Sleep(time.Second) // For a watch that is back already to deliver it.
		abroad := SelfManaged().Set(Pool, "metadata.name", "alone").Set(Pool, "spec.location", "westus")
		g.Consistently(s.dryRun, 3*time.Second).WithArguments(abroad).ShouldNot(Succeed())
		s.awaitDenial(g, abroad, `ARMPolicy "regions"`)
		s.awaitReplicas(g)
	})
}

//go:build bench

package main

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log"
	"net/http"
	"strings"
	"time"

	admissionv1 "k8s.io/api/admission/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/capz-armguard/armguard/internal/testkit/fixture"
	"github.com/capz-armguard/armguard/test/internal/cluster"
	"github.com/capz-armguard/armguard/webhooks"
)

const (
	capzPath        = "/validate-infrastructure-cluster-x-k8s-io-v1beta1-azuremachinepool"
	capiPath        = "/validate-cluster-x-k8s-io-v1beta2-cluster"
	capiDefaultPath = "/mutate-cluster-x-k8s-io-v1beta2-cluster"
	admissionRounds = 20
	// turnLength is how long one webhook is measured before the next.
	turnLength = 250 * time.Millisecond
)

// review is one AdmissionReview with its own connection to one webhook.
type review struct {
	client *http.Client
	url    string
	body   []byte
	// isWrong is set for an object that must be denied.
	isWrong bool
	times   []time.Duration
}

// pair is one request, for armguard and for its peer.
type pair struct {
	ours, peer *review
	// peerDefaulting is for a Cluster, whose variables Cluster API validates in its mutating call.
	peerDefaulting *review
}

// creationOf returns the creation of a stored object, after an edit. So it has every default and its managedFields, as
// what the API server sends has.
func (m *management) creationOf(ctx context.Context, stored fixture.Manifest, kind string, edit func(fixture.Manifest) fixture.Manifest) (pair, error) {
	obj := stored.Get(kind)
	if err := m.Admin.Get(ctx, client.ObjectKeyFromObject(obj), obj); err != nil {
		return pair{}, err
	}
	obj = edit(fixture.Manifest{Objects: []*unstructured.Unstructured{obj}}).Get(kind)
	request := &admissionv1.AdmissionRequest{
		UID: obj.GetUID(), Operation: admissionv1.Create, Kind: metav1.GroupVersionKind(obj.GroupVersionKind()),
		Namespace: obj.GetNamespace(), Name: obj.GetName(),
	}
	request.Object.Object = obj
	body, err := json.Marshal(admissionv1.AdmissionReview{TypeMeta: metav1.TypeMeta{APIVersion: "admission.k8s.io/v1", Kind: "AdmissionReview"}, Request: request})
	to := func(address, path string) *review {
		return &review{
			client: &http.Client{Transport: &http.Transport{TLSClientConfig: m.TLS()}},
			url:    "https://" + address + path,
			body:   body,
		}
	}
	reviews := pair{ours: to(m.guard.WebhookAddress(), webhooks.ValidatePath), peer: to(m.CAPZ.WebhookAddress(), capzPath)}
	if kind == fixture.Cluster {
		reviews.peer = to(m.CAPI.WebhookAddress(), capiPath)
		reviews.peerDefaulting = to(m.CAPI.WebhookAddress(), capiDefaultPath)
	}
	return reviews, err
}

// poolOf is the creation of a team's pool, with one field set.
func (m *management) poolOf(ctx context.Context, team, field, value string) (pair, error) {
	return m.creationOf(ctx, clusterOf(team), fixture.Pool, func(pool fixture.Manifest) fixture.Manifest { return pool.SetText(fixture.Pool, field, value) })
}

func (r *review) send(ctx context.Context) error {
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, r.url, bytes.NewReader(r.body))
	if err != nil {
		return err
	}
	request.Header.Set("Content-Type", "application/json")
	start := time.Now()
	response, err := r.client.Do(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	answer, err := io.ReadAll(response.Body)
	r.times = append(r.times, time.Since(start))
	isAdmitted := bytes.Contains(answer, []byte(`"allowed":true`)) && !bytes.Contains(answer, []byte(`"warnings"`))
	isDenied := bytes.Contains(answer, []byte(`"reason":"Forbidden"`))
	if err == nil && (r.isWrong && !isDenied || !r.isWrong && !isAdmitted) {
		err = fmt.Errorf("%s gives another answer than expected: %s", r.url, answer)
	}
	return err
}

func (r *review) sendFor(ctx context.Context, length time.Duration) error {
	for start := time.Now(); time.Since(start) < length; {
		if err := r.send(ctx); err != nil {
			return err
		}
	}
	return nil
}

func (r *review) time() time.Duration { return median(r.times) }

func takeTurns(ctx context.Context, reviews ...*review) error {
	for range admissionRounds {
		for _, r := range reviews {
			time.Sleep(turnLength) // The last webhook's garbage is still being collected.
			if err := r.sendFor(ctx, turnLength); err != nil {
				return err
			}
		}
	}
	return nil
}

func measureAdmission(ctx context.Context, results *table, small, large *management, profiles string) error {
	log.Print("manager: timing admission")
	const mode = "spec.orchestrationMode"
	flexible, flexibleErr := large.poolOf(ctx, teamName(0), mode, "Flexible")
	few, fewErr := small.poolOf(ctx, teamName(0), mode, "Flexible")
	restricted, restrictedErr := large.poolOf(ctx, teamName(crowded), mode, "Uniform")
	early, earlyErr := large.poolOf(ctx, teamName(unrestricted), "metadata.name", "early")
	topology, topologyErr := small.topology(ctx)
	if err := errors.Join(flexibleErr, fewErr, restrictedErr, earlyErr, topologyErr); err != nil {
		return err
	}
	err := takeTurns(ctx,
		flexible.ours, flexible.peer, few.ours,
		restricted.ours, restricted.peer,
		early.ours, early.peer,
		topology.ours, topology.peer, topology.peerDefaulting,
	)
	if err != nil {
		return err
	}
	results.ratio("Flexible pool, 10,000 stored: CAPZ / armguard", flexible.peer.time(), flexible.ours.time(), atLeast(80))
	results.ratio("Flexible pool, armguard: 10,000 stored / 10", flexible.ours.time(), few.ours.time(), atMost(1.2))
	results.ratio("Uniform pool, 100 policies apply: armguard / CAPZ", restricted.ours.time(), restricted.peer.time(), atMost(1.2))
	results.ratio("pool before its MachinePool: armguard / CAPZ", early.ours.time(), early.peer.time(), atMost(5))
	bothCalls := topology.peerDefaulting.time() + topology.peer.time()
	results.ratio("topology Cluster: armguard / Cluster API's two calls", topology.ours.time(), bothCalls, atMost(5))
	results.ratio("topology Cluster: armguard / its validating call alone", topology.ours.time(), topology.peer.time(), target{})
	if profiles == "" {
		return nil
	}
	return errors.Join(
		large.profile(ctx, *restricted.ours, profiles, "policies"),
		large.profile(ctx, *early.ours, profiles, "early"),
		small.profile(ctx, *topology.ours, profiles, "topology"),
		large.profileHeap(ctx, profiles),
	)
}

// topology stores a class, which Cluster API reconciles, and returns the creation of a Cluster of it.
func (m *management) topology(ctx context.Context) (pair, error) {
	const namespace = "classes"
	class := fixture.Fleet().Set(fixture.Class, fixture.WatchLabel, cluster.CAPIWatchFilter).In(namespace)
	if err := m.create(ctx, fixture.Manifest{}.Add("{apiVersion: v1, kind: Namespace, metadata: {name: "+namespace+"}}").Join(class)); err != nil {
		return pair{}, err
	}
	return m.creationOf(ctx, class, fixture.Cluster, func(stored fixture.Manifest) fixture.Manifest {
		return stored.Set(fixture.Cluster, "metadata.name", "another")
	})
}

// measureDenial compares a policy's denial in two clusters, of which one has 300 policies for other namespaces.
func measureDenial(ctx context.Context, results *table, few, many *management) error {
	log.Print("manager: timing denials")
	if err := many.addPolicies(ctx, policyCount, 1+unrelatedPolicies); err != nil {
		return err
	}
	var reviews []*review
	for _, m := range []*management{many, few} {
		outside, err := m.poolOf(ctx, teamName(0), "spec.userAssignedIdentities[0].providerID", "azure://"+strings.Replace(nodeIdentity, "common", "other", 1))
		if err = errors.Join(err, m.awaitRest(ctx)); err != nil {
			return err
		}
		outside.ours.isWrong = true
		reviews = append(reviews, outside.ours)
	}
	if err := takeTurns(ctx, reviews...); err != nil {
		return err
	}
	results.ratio("denial: 300 unrelated policies / 2", reviews[0].time(), reviews[1].time(), atMost(1.2))
	return nil
}

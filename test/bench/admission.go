//go:build bench

package main

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"log"
	"net/http"
	"time"

	admissionv1 "k8s.io/api/admission/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/capz-armguard/armguard/internal/testkit/fixture"
	"github.com/capz-armguard/armguard/webhooks"
)

const (
	capzPath        = "/validate-infrastructure-cluster-x-k8s-io-v1beta1-azuremachinepool"
	admissionRounds = 20
	// turnLength is how long one webhook is measured before the next.
	turnLength = 250 * time.Millisecond
)

// review is one AdmissionReview with its own connection to one webhook.
type review struct {
	client *http.Client
	url    string
	body   []byte
	times  []time.Duration
}

// newReviews returns the creation of a team's pool, for armguard and for CAPZ. The pool is a stored one, so it has
// every default and its managedFields, as what the API server sends has.
func newReviews(ctx context.Context, m *management, team int, mode string) (ours, peer *review, err error) {
	pool := clusterOf(teamName(team)).Get(fixture.Pool)
	if err := m.Admin.Get(ctx, client.ObjectKeyFromObject(pool), pool); err != nil {
		return nil, nil, err
	}
	if err := unstructured.SetNestedField(pool.Object, mode, "spec", "orchestrationMode"); err != nil {
		return nil, nil, err
	}
	request := &admissionv1.AdmissionRequest{
		UID: pool.GetUID(), Operation: admissionv1.Create, Kind: metav1.GroupVersionKind(pool.GroupVersionKind()),
		Namespace: pool.GetNamespace(), Name: pool.GetName(),
	}
	request.Object.Object = pool
	body, err := json.Marshal(admissionv1.AdmissionReview{TypeMeta: metav1.TypeMeta{APIVersion: "admission.k8s.io/v1", Kind: "AdmissionReview"}, Request: request})
	to := func(address, path string) *review {
		return &review{client: &http.Client{Transport: &http.Transport{TLSClientConfig: m.TLS()}}, url: "https://" + address + path, body: body}
	}
	return to(m.guard.WebhookAddress(), webhooks.ValidatePath), to(m.CAPZ.WebhookAddress(), capzPath), err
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
	if err == nil && (!bytes.Contains(answer, []byte(`"allowed":true`)) || bytes.Contains(answer, []byte(`"warnings"`))) {
		err = fmt.Errorf("%s does not simply admit the pool: %s", r.url, answer)
	}
	return err
}

func (r *review) time() time.Duration { return median(r.times) }

func measureAdmission(ctx context.Context, results *table, small, large *management) error {
	log.Print("manager: timing admission")
	cases := []*struct {
		in         *management
		team       int
		mode       string
		ours, peer *review
	}{{in: large, mode: "Flexible"}, {in: small, mode: "Flexible"}, {in: large, mode: "Uniform"}, {in: large, team: crowded, mode: "Uniform"}}
	var reviews []*review
	for _, c := range cases {
		var err error
		if c.ours, c.peer, err = newReviews(ctx, c.in, c.team, c.mode); err != nil {
			return err
		}
		reviews = append(reviews, c.ours, c.peer)
	}
	for range admissionRounds {
		for _, r := range reviews {
			time.Sleep(turnLength) // The last webhook's garbage is still being collected.
			for start := time.Now(); time.Since(start) < turnLength; {
				if err := r.send(ctx); err != nil {
					return err
				}
			}
		}
	}

	flexible, few, uniform, fenced := cases[0], cases[1], cases[2], cases[3]
	results.ratio("Flexible pool, 10,000 stored: CAPZ / armguard", flexible.peer.time(), flexible.ours.time(), atLeast(60))
	results.ratio("Flexible pool, 10 stored: CAPZ / armguard", few.peer.time(), few.ours.time(), target{})
	results.ratio("Flexible pool, armguard: 10,000 stored / 10", flexible.ours.time(), few.ours.time(), atMost(1.2))
	results.ratio("Uniform pool, 1 of 100 policies applies: armguard / CAPZ", uniform.ours.time(), uniform.peer.time(), atMost(1.25))
	results.ratio("Uniform pool, all 100 apply: armguard / CAPZ", fenced.ours.time(), fenced.peer.time(), atMost(1.25))
	return nil
}

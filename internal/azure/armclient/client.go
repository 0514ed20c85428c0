// Package armclient reads Azure Resource Manager (ARM). It sends nothing but GET, and shares no answer between credentials.
package armclient

import (
	"context"
	"errors"
	"net/http"
	"net/url"
	"time"

	"github.com/Azure/azure-sdk-for-go/sdk/azcore"
	"github.com/Azure/azure-sdk-for-go/sdk/azcore/arm"
	"github.com/Azure/azure-sdk-for-go/sdk/azcore/policy"
	"github.com/Azure/azure-sdk-for-go/sdk/azcore/runtime"
	"github.com/prometheus/client_golang/prometheus"
	"golang.org/x/time/rate"
	"k8s.io/utils/clock"
)

// Client holds the sessions, answers and rate limits of one process. It is safe for concurrent use.
type Client struct {
	options  Options
	http     *http.Client
	clock    clock.PassiveClock
	requests *prometheus.CounterVec

	sessions  *recent[fingerprint, *Session]
	limiters  *recent[string, *rate.Limiter]
	throttled *recent[throttleKey, time.Time]
	resources *recent[question, *slot[Resource]]
	versions  *recent[question, *slot[map[string]string]]
	sizes     *recent[question, *slot[Sizes]]
	quotas    *recent[question, *slot[Quotas]]
}

// New checks the options. It sends no request.
func New(options Options, now clock.PassiveClock) (*Client, error) {
	client, err := options.httpClient()
	if err = errors.Join(options.check(), err); err != nil {
		return nil, err
	}
	const many = 4096
	return &Client{
		options: options, http: client, clock: now,
		requests: prometheus.NewCounterVec(prometheus.CounterOpts{
			Name: "armguard_azure_requests_total", Help: "Reads sent to Azure Resource Manager, by HTTP status.",
		}, []string{"code"}),
		sessions:  newRecent[fingerprint, *Session](many),
		limiters:  newRecent[string, *rate.Limiter](many),
		throttled: newRecent[throttleKey, time.Time](many),
		resources: newRecent[question, *slot[Resource]](16 * many),
		versions:  newRecent[question, *slot[map[string]string]](many),
		sizes:     newRecent[question, *slot[Sizes]](256), // Each has about a thousand entries.
		quotas:    newRecent[question, *slot[Quotas]](many),
	}, nil
}

// Metrics counts the client's requests.
func (c *Client) Metrics() prometheus.Collector { return c.requests }

// Session reads with one credential.
type Session struct {
	client *Client
	holder fingerprint
	arm    *arm.Client
}

// As returns the credential's session. It signs in at the first read.
func (c *Client) As(credential Credential) (*Session, error) {
	holder := credential.fingerprint()
	if session, found := c.sessions.Get(holder); found {
		return session, nil
	}
	env, err := c.options.environment(credential.Cloud)
	if err != nil {
		return nil, err
	}
	// The cache does the retrying.
	options := azcore.ClientOptions{Cloud: env.Configuration, Retry: policy.RetryOptions{MaxRetries: -1}}
	options.Transport = signInTransport{knownHosts: knownHosts{hosts: env.signInHosts(), client: c.http}}
	source, err := c.options.signIn(credential, options)
	if err != nil {
		return nil, err
	}
	options.Transport = knownHosts{hosts: []string{hostOf(env.endpoint())}, client: c.http}
	options.PerRetryPolicies = []policy.Policy{pacer{client: c, holder: holder, reads: env.reads}}
	client, err := arm.NewClient("armguard", "v1.0.0", tokens{source}, &arm.ClientOptions{ClientOptions: options, DisableRPRegistration: true})
	if err != nil {
		return nil, err
	}
	return c.sessions.GetOrAdd(holder, func() *Session { return &Session{client: c, holder: holder, arm: client} }), nil
}

var errNoAnswer = &Problem{Reason: Unavailable, Text: "Azure did not answer"}

// link escapes path, so that no name can alter the request.
func (s *Session) link(path string, query url.Values) string {
	return runtime.JoinPaths(s.arm.Endpoint(), (&url.URL{Path: path}).EscapedPath()) + "?" + query.Encode()
}

func get[T any](ctx context.Context, s *Session, link string) (body T, problem *Problem) {
	request, err := runtime.NewRequest(ctx, http.MethodGet, link)
	if err != nil {
		return body, errNoAnswer
	}
	response, err := s.arm.Pipeline().Do(request)
	if errors.As(err, &problem) {
		return body, problem
	} else if err != nil {
		return body, errNoAnswer
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return body, problemOf(response)
	}
	if runtime.UnmarshalAsJSON(response, &body) != nil {
		return body, &Problem{Reason: Unavailable, Text: "Azure's answer cannot be read"}
	}
	return body, nil
}

const maxPages = 100

// list calls each for every item of every page.
func list[T any](ctx context.Context, s *Session, link string, each func(T)) *Problem {
	type page struct {
		Value    []T    `json:"value"`
		NextLink string `json:"nextLink"`
	}
	for range maxPages {
		current, problem := get[page](ctx, s, link)
		if problem != nil {
			return problem
		}
		for _, item := range current.Value {
			each(item)
		}
		link = current.NextLink
		if link == "" {
			return nil
		}
	}
	return &Problem{Reason: Unavailable, Text: "Azure's list has no end"}
}

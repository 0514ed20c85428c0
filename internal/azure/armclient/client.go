// Package armclient reads Azure Resource Manager (ARM). It sends nothing but GET, and if its options allow that the two POSTs of
// post.go. It shares no answer between credentials, except those that are the same for everyone.
package armclient

import (
	"cmp"
	"errors"
	"net/http"
	"time"

	"github.com/Azure/azure-sdk-for-go/sdk/azcore"
	"github.com/Azure/azure-sdk-for-go/sdk/azcore/arm"
	"github.com/Azure/azure-sdk-for-go/sdk/azcore/policy"
	"github.com/prometheus/client_golang/prometheus"
	"golang.org/x/sync/semaphore"
	"golang.org/x/time/rate"
	"k8s.io/utils/clock"

	"github.com/capz-armguard/armguard/internal/base/memo"
)

// Client holds the sessions, answers and rate limits of one process. It is safe for concurrent use.
type Client struct {
	options  Options
	http     *http.Client
	clock    clock.PassiveClock
	requests *prometheus.CounterVec

	// underWay bounds the memory of answers, some of which are megabytes.
	underWay *semaphore.Weighted

	sessions  *memo.Recent[fingerprint, *Session]
	limiters  *memo.Recent[string, *rate.Limiter]
	throttled *memo.Recent[throttleKey, time.Time]
	// small and large have each credential's answers. The contents of the large ones are shared through catalogues.
	small, large *memo.Recent[question, *slot]
	public       *memo.Recent[question, Answer]
	catalogues   *memo.Recent[digest, any]
}

// New checks the options. It sends no request.
func New(options Options, now clock.PassiveClock) (*Client, error) {
	client, err := options.httpClient()
	if err = errors.Join(options.check(), err); err != nil {
		return nil, err
	}
	const many, mostAtOnce = 4096, 8
	return &Client{
		options: options, http: client, clock: now, underWay: semaphore.NewWeighted(mostAtOnce),
		requests: prometheus.NewCounterVec(prometheus.CounterOpts{
			Name: "armguard_azure_requests_total", Help: "Reads sent to Azure Resource Manager, by HTTP status.",
		}, []string{"code"}),
		sessions:   memo.NewRecent[fingerprint, *Session](many),
		limiters:   memo.NewRecent[string, *rate.Limiter](many),
		throttled:  memo.NewRecent[throttleKey, time.Time](many),
		small:      memo.NewRecent[question, *slot](16 * many),
		large:      memo.NewRecent[question, *slot](many),
		public:     memo.NewRecent[question, Answer](many),
		catalogues: memo.NewRecent[digest, any](256),
	}, nil
}

// Metrics counts the client's requests.
func (c *Client) Metrics() prometheus.Collector { return c.requests }

// Session reads with one credential.
type Session struct {
	client *Client
	holder fingerprint
	cloud  string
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
	options.PerRetryPolicies = []policy.Policy{methods{allowsValidation: c.options.AllowsValidation}, pacer{client: c, holder: holder, reads: env.reads}}
	client, err := arm.NewClient("armguard", "v1.0.0", tokens{source}, &arm.ClientOptions{ClientOptions: options, DisableRPRegistration: true})
	if err != nil {
		return nil, err
	}
	return c.sessions.GetOrAdd(holder, func() *Session {
		return &Session{client: c, holder: holder, cloud: cmp.Or(credential.Cloud, c.options.Cloud), arm: client}
	}), nil
}

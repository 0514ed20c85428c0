package armclient

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"time"

	"github.com/Azure/azure-sdk-for-go/sdk/azcore"
	"github.com/Azure/azure-sdk-for-go/sdk/azcore/policy"
	"github.com/Azure/azure-sdk-for-go/sdk/azcore/runtime"
	"github.com/Azure/azure-sdk-for-go/sdk/azidentity"
	"golang.org/x/time/rate"

	"github.com/capz-armguard/armguard/internal/target/facts"
)

// knownHosts sends only to its hosts, whatever a response has said about where to go next.
type knownHosts struct {
	hosts  []string
	client *http.Client
}

func (t knownHosts) Do(request *http.Request) (*http.Response, error) {
	host := strings.TrimSuffix(request.URL.Host, ":443")
	isKnown := slices.ContainsFunc(t.hosts, func(known string) bool { return strings.EqualFold(host, known) })
	if request.URL.Scheme != "https" || !isKnown {
		return nil, failing(facts.Unavailable, "Azure's answer led to another host")
	}
	return t.client.Do(request) //nolint:gosec // The host has just been checked.
}

// signInTransport notes when the token service could not say whether a credential is good. The SDK's errors keep
// that only as text.
type signInTransport struct{ knownHosts }

type signInProblemKey struct{}

func (t signInTransport) Do(request *http.Request) (*http.Response, error) {
	response, err := t.knownHosts.Do(request)
	if noted, isAsked := request.Context().Value(signInProblemKey{}).(*atomic.Pointer[failure]); isAsked {
		noted.Store(signInProblemOf(response))
	}
	return response, err
}

// signInProblemOf returns nil for an answer about the credential itself. response is nil if there was none.
func signInProblemOf(response *http.Response) *failure {
	switch {
	case response == nil, response.StatusCode == http.StatusRequestTimeout, response.StatusCode >= http.StatusInternalServerError:
		return errNoTokenService
	case response.StatusCode == http.StatusTooManyRequests:
		return failing(facts.Throttled, "the token service is throttling sign-ins")
	}
	return nil
}

var errNoTokenService = failing(facts.Unavailable, "the token service is not available")

// tokens turns a failure to sign in into a Problem.
type tokens struct{ azcore.TokenCredential }

func (t tokens) GetToken(ctx context.Context, options policy.TokenRequestOptions) (azcore.AccessToken, error) {
	var noted atomic.Pointer[failure]
	ctx, cancel := context.WithTimeout(context.WithValue(ctx, signInProblemKey{}, &noted), requestTimeout)
	defer cancel()
	token, err := t.TokenCredential.GetToken(ctx, options)
	if err == nil {
		return token, nil
	}
	problem := noted.Load()
	// A managed identity has a transport of its own.
	var failed *azidentity.AuthenticationFailedError
	if errors.As(err, &failed) && failed.RawResponse != nil {
		problem = signInProblemOf(failed.RawResponse)
	}
	if ctx.Err() != nil {
		problem = errNoTokenService
	}
	return token, cmp.Or(problem, failing(facts.NoCredential, "signing in to Azure failed"))
}

// errOverBudget is armguard's own limit. It says nothing about Azure, and is not cached.
var errOverBudget = failing(facts.Throttled, "armguard has used up its share of the subscription's reads")

// pacer runs after the token has been fetched, so that a made-up credential cannot spend a subscription's budget.
type pacer struct {
	client *Client
	holder fingerprint
	reads  rate.Limit
}

type throttleKey struct {
	holder       fingerprint
	subscription string
}

func (p pacer) Do(request *policy.Request) (*http.Response, error) {
	subscription := facts.SubscriptionOf(request.Raw().URL.Path)
	key := throttleKey{holder: p.holder, subscription: subscription}
	if until, held := p.client.throttled.Get(key); held && p.client.clock.Now().Before(until) {
		return nil, &failure{Problem: errThrottled.Problem, retryAt: until}
	}
	if p.limiter(request.Raw().Method, subscription).Wait(request.Raw().Context()) != nil || p.client.underWay.Acquire(request.Raw().Context(), 1) != nil {
		return nil, errOverBudget
	}
	defer p.client.underWay.Release(1)

	ctx, cancel := context.WithTimeout(request.Raw().Context(), requestTimeout)
	defer cancel() // The pipeline has read the body by then.
	response, err := request.WithContext(ctx).Next()
	if err != nil {
		p.client.requests.WithLabelValues("none").Inc()
		return nil, err
	}
	p.client.requests.WithLabelValues(strconv.Itoa(response.StatusCode)).Inc()
	if response.StatusCode != http.StatusTooManyRequests && response.StatusCode != http.StatusServiceUnavailable {
		return response, nil
	}
	until := retryAt(response.Header.Get("Retry-After"), p.client.clock.Now())
	if response.StatusCode == http.StatusTooManyRequests {
		p.client.throttled.Add(key, until)
		return nil, &failure{Problem: errThrottled.Problem, retryAt: until}
	}
	body, _ := runtime.Payload(response) // Without it there is only no code.
	failed := failureOf(response.StatusCode, body)
	failed.retryAt = until
	return nil, failed
}

// limiter stays below ARM's own limits, under which a POST counts as a write.
func (p pacer) limiter(method, subscription string) *rate.Limiter {
	const writesPerRead, tenthsOfUser = 0.4, 5
	return p.client.limiters.GetOrAdd(method+" "+subscription, func() *rate.Limiter {
		limit, atOnce := p.reads, burst
		if p.client.options.IsOfUser {
			limit, atOnce = limit*tenthsOfUser, burst*tenthsOfUser
		}
		if method != http.MethodGet {
			limit *= writesPerRead
		}
		return rate.NewLimiter(limit, atOnce)
	})
}

var errThrottled = failing(facts.Throttled, "Azure is throttling this credential's reads")

const requestTimeout = time.Minute

func retryAt(header string, now time.Time) time.Time {
	if seconds, err := strconv.ParseUint(header, 10, 31); err == nil {
		return now.Add(time.Duration(seconds) * time.Second)
	}
	if date, err := http.ParseTime(header); err == nil {
		return date
	}
	return now.Add(firstRetry)
}

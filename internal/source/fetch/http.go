package fetch

import (
	"context"
	"crypto/sha256"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"path"
	"syscall"
	"time"

	"oras.land/oras-go/v2/registry/remote/errcode"

	"github.com/capz-armguard/armguard/internal/source/remote"
)

const answerTimeout = 30 * time.Second

// guard sees every request, and so each redirect, each URL of an index and each server of tokens too.
type guard struct {
	next   http.RoundTripper
	visits *visits
	// signIn may add credentials.
	signIn func(*http.Request)
}

func (g guard) RoundTrip(request *http.Request) (*http.Response, error) {
	if request.Response != nil && request.Response.Request.URL.Scheme == "https" && request.URL.Scheme != "https" {
		return nil, errors.New("its server redirects from HTTPS to plain HTTP")
	}
	if err := g.visits.admit(request.URL.Host); err != nil {
		return nil, err
	}
	request = request.Clone(request.Context())
	request.Header.Set("User-Agent", "armguard")
	if g.signIn != nil {
		g.signIn(request)
	}
	return g.next.RoundTrip(request)
}

// newClient takes nil for the usual settings of TLS, and for no credentials.
func newClient(visits *visits, settings *tls.Config, signIn func(*http.Request)) *http.Client {
	dialer := &net.Dialer{Timeout: answerTimeout, Control: func(_, address string, _ syscall.RawConn) error {
		if isLinkLocal(address) {
			return &HostError{Host: address}
		}
		return nil
	}}
	return &http.Client{Transport: guard{visits: visits, signIn: signIn, next: &http.Transport{
		Proxy:                 http.ProxyFromEnvironment,
		DialContext:           dialer.DialContext,
		TLSClientConfig:       settings,
		TLSHandshakeTimeout:   answerTimeout,
		ResponseHeaderTimeout: answerTimeout,
		IdleConnTimeout:       time.Second,
		// A server may call an archive's own compression an encoding, and its digest is that of the packed form.
		DisableCompression: true,
	}}}
}

func get(ctx context.Context, client *http.Client, address string, limit int64) ([]byte, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, address, nil)
	if err != nil {
		return nil, remote.ErrAddress
	}
	response, err := client.Do(request)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	switch {
	case response.StatusCode != http.StatusOK:
		return nil, statusError(response.StatusCode)
	case response.ContentLength > limit:
		return nil, tooLarge(limit)
	}
	return readUpTo(response.Body, limit)
}

func statusError(code int) error {
	advice := ""
	if code == http.StatusUnauthorized || code == http.StatusForbidden {
		advice = "; sign in with `helm repo add`, `helm registry login` or `docker login`"
	}
	return fmt.Errorf("its server answers %d %s%s", code, http.StatusText(code), advice)
}

func readUpTo(in io.Reader, limit int64) ([]byte, error) {
	content, err := io.ReadAll(io.LimitReader(in, limit+1))
	if int64(len(content)) > limit {
		return nil, tooLarge(limit)
	}
	return content, err
}

func tooLarge(limit int64) error { return fmt.Errorf("it is larger than %d MiB", limit>>20) }

// withoutURL drops what the libraries put around a cause. A URL may have a token in it, and so may a server's text.
func withoutURL(err error) error {
	var ofRequest *url.Error
	var ofRegistry *errcode.ErrorResponse
	switch {
	case errors.As(err, &ofRequest):
		return withoutURL(ofRequest.Err)
	case errors.As(err, &ofRegistry):
		return statusError(ofRegistry.StatusCode)
	}
	return err
}

func digestOf(content []byte) string { return fmt.Sprintf("sha256:%x", sha256.Sum256(content)) }

// file fetches a manifest that a kustomization lists by its URL.
func (j *job) file(ctx context.Context) error {
	content, err := get(ctx, newClient(j.visits, nil, nil), j.source.URL, j.MaxSize)
	if err != nil {
		return err
	}
	if err := j.found(digestOf(content)); err != nil {
		return err
	}
	return j.add(remote.Entry{Name: path.Base(j.source.URL), Content: content})
}

// Package fakearm is a local TLS server in place of Azure Resource Manager and its token service. It stores what
// controllers send it, and does not imitate Azure's validation.
package fakearm

import (
	"crypto/tls"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	utilruntime "k8s.io/apimachinery/pkg/util/runtime"
	"k8s.io/client-go/util/cert"

	"github.com/capz-armguard/armguard/internal/azure/armclient"
)

// WrongSecret is the one client secret that the token service refuses.
const WrongSecret = "wrong-secret"

// Request is one that reached ARM, with the client that its token was given to.
type Request struct {
	Method, Path, Version, Client string
	// Body is as it was sent.
	Body string
	// ByController is set if the token was fetched as ControllerEnvironment has it.
	ByController bool
	Status       int
	// Actions are those that a controller's request needs, and Lacks is the first that its role does not have.
	Actions []string
	Lacks   string
}

// Server has no resource at first. Its VM sizes and quotas are the same everywhere.
type Server struct {
	// Options point a client at the server.
	Options armclient.Options
	// server and behindProxy answer alike. The second is on loopback.
	server, proxy, behindProxy *httptest.Server

	lock     sync.Mutex
	answers  map[string]Reply
	requests []Request
	// assertions are the tokens that clients have signed in with.
	assertions []string
	stored     resources
	// objections are by a resource's name, and roles by a subscription in lower case.
	objections map[string]string
	roles      map[string][]string
	// hidden are the IDs of subscriptions, in lower case.
	hidden []string
}

// Start serves on loopback, and keeps its files in dir.
func Start(dir string) (*Server, error) {
	return StartOn(dir, func() (net.Listener, error) { return net.ListenTCP("tcp", &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1)}) })
}

// StartOn is Start for clients in another network. It calls listen twice, and gives clients the addresses of those
// listeners, which it never dials itself.
func StartOn(dir string, listen func() (net.Listener, error)) (*Server, error) {
	direct, err := listen()
	if err != nil {
		return nil, err
	}
	proxied, err := listen()
	if err != nil {
		return nil, errors.Join(err, direct.Close())
	}
	certificate, key, err := cert.GenerateSelfSignedCertKey(armHost, []net.IP{direct.Addr().(*net.TCPAddr).IP}, []string{loginHost})
	if err != nil {
		return nil, err
	}
	pair, err := tls.X509KeyPair(certificate, key)
	if err != nil {
		return nil, err
	}
	s := &Server{answers: map[string]Reply{}, objections: map[string]string{}, roles: map[string][]string{}, stored: resources{byID: map[string]body{}}}
	mux := http.NewServeMux()
	mux.HandleFunc("GET /{tenant}/v2.0/.well-known/openid-configuration", describeTenant)
	mux.HandleFunc("POST /{tenant}/oauth2/v2.0/token", s.issueToken)
	mux.HandleFunc("/", s.serveARM)
	s.server = &httptest.Server{Listener: direct, Config: &http.Server{Handler: mux, ReadHeaderTimeout: time.Minute}}
	s.behindProxy = httptest.NewUnstartedServer(mux)
	for _, server := range []*httptest.Server{s.server, s.behindProxy} {
		server.TLS = &tls.Config{Certificates: []tls.Certificate{pair}}
		server.StartTLS()
	}
	s.proxy = &httptest.Server{Listener: proxied, Config: &http.Server{Handler: http.HandlerFunc(s.tunnel), ReadHeaderTimeout: time.Minute}}
	s.proxy.Start()
	s.Options = armclient.Options{
		Cloud: armclient.PublicCloud, Endpoint: s.server.URL, AuthorityHost: s.server.URL, Period: time.Minute,
		CAFile: filepath.Join(dir, "azure-ca.pem"), TokenFile: filepath.Join(dir, "azure-token"),
	}
	return s, errors.Join(
		os.WriteFile(s.Options.CAFile, certificate, 0o600),
		os.WriteFile(s.Options.TokenFile, []byte("a-service-account-token"), 0o600),
	)
}

// Close stops the server.
func (s *Server) Close() {
	s.proxy.Close()
	s.behindProxy.Close()
	s.server.Close()
}

// Flags are the Options for a command.
func (s *Server) Flags() []string {
	o := s.Options
	return []string{"--azure-endpoint", o.Endpoint, "--azure-authority-host", o.AuthorityHost, "--azure-ca-file", o.CAFile, "--azure-token-file", o.TokenFile}
}

// Answer sets the reply for a path.
func (s *Server) Answer(path string, reply Reply) {
	s.lock.Lock()
	defer s.lock.Unlock()
	s.answers[strings.ToLower(path)] = reply
}

// Put stores a resource as if someone had created it. It panics on a mistake in the test's JSON.
func (s *Server) Put(id, resourceJSON string) {
	var resource body
	utilruntime.Must(json.Unmarshal([]byte(resourceJSON), &resource))
	s.lock.Lock()
	defer s.lock.Unlock()
	s.stored.put(id, resource)
}

// Get returns a stored resource as JSON, or "" if there is none.
func (s *Server) Get(id string) string {
	s.lock.Lock()
	defer s.lock.Unlock()
	if s.stored.byID[strings.ToLower(id)] == nil {
		return ""
	}
	return ok(s.stored.view(id)).Body
}

// IDs returns the lower-case IDs of the stored resources in a subscription, sorted.
func (s *Server) IDs(subscription string) []string {
	s.lock.Lock()
	defer s.lock.Unlock()
	return slices.DeleteFunc(slices.Sorted(maps.Keys(s.stored.byID)), func(id string) bool { return !strings.Contains(id, subscription) })
}

// SetKubeconfig sets what every AKS cluster gives as its credentials.
func (s *Server) SetKubeconfig(kubeconfig []byte) {
	s.lock.Lock()
	defer s.lock.Unlock()
	s.stored.kubeconfig = kubeconfig
}

// Requests returns those whose path holds the text.
func (s *Server) Requests(text string) []Request {
	s.lock.Lock()
	defer s.lock.Unlock()
	return slices.DeleteFunc(slices.Clone(s.requests), func(r Request) bool { return !strings.Contains(r.Path, text) })
}

// Assertions returns the tokens with which workload identities have signed in.
func (s *Server) Assertions() []string {
	s.lock.Lock()
	defer s.lock.Unlock()
	return slices.Clone(s.assertions)
}

// CheckOnlyRead fails if any request to ARM was not a GET, apart from the controllers' and a user's validations.
func (s *Server) CheckOnlyRead() error {
	for _, request := range s.Requests("") {
		if request.Method != http.MethodGet && !request.ByController && !request.isValidation() {
			return fmt.Errorf("the fake ARM got %s %s", request.Method, request.Path)
		}
	}
	return nil
}

func describeTenant(w http.ResponseWriter, r *http.Request) {
	base := "https://" + r.Host + "/" + r.PathValue("tenant")
	ok(map[string]string{"authorization_endpoint": base + "/oauth2/v2.0/authorize", "token_endpoint": base + "/oauth2/v2.0/token", "issuer": base + "/v2.0"}).write(w)
}

// TokenPath is where a tenant's tokens come from. Answer can set its reply too.
func TokenPath(tenant string) string { return "/" + tenant + "/oauth2/v2.0/token" }

func (s *Server) issueToken(w http.ResponseWriter, r *http.Request) {
	s.lock.Lock()
	reply, isSet := s.answers[strings.ToLower(r.URL.Path)]
	s.lock.Unlock()
	if isSet {
		reply.write(w)
		return
	}
	r.Body = http.MaxBytesReader(w, r.Body, 1<<20)
	if r.PostFormValue("client_secret") == WrongSecret {
		Reply{Status: http.StatusUnauthorized, Body: `{"error": "invalid_client", "error_description": "Timestamp: ` + time.Now().String() + `"}`}.write(w)
		return
	}
	if assertion := r.PostFormValue("client_assertion"); assertion != "" {
		s.lock.Lock()
		s.assertions = append(s.assertions, assertion)
		s.lock.Unlock()
	}
	token := r.PostFormValue("client_id")
	if r.Host == loginHost {
		token = controllerPrefix + token
	}
	ok(map[string]any{"access_token": token, "expires_in": 3600}).write(w)
}

// controllerPrefix tells a controller's token from armguard's, which is for the same client.
const controllerPrefix = "controller."

func (s *Server) serveARM(w http.ResponseWriter, r *http.Request) {
	request := Request{Method: r.Method, Path: r.URL.Path, Version: r.URL.Query().Get("api-version")}
	request.Client, request.ByController = strings.CutPrefix(strings.TrimPrefix(r.Header.Get("Authorization"), "Bearer "), controllerPrefix)
	var sent body
	var text strings.Builder
	err := json.NewDecoder(io.TeeReader(r.Body, &text)).Decode(&sent)
	request.Body = text.String()

	s.lock.Lock()
	reply := Failure(http.StatusBadRequest, "InvalidRequestContent")
	if err == nil || errors.Is(err, io.EOF) && r.Method != http.MethodPut {
		reply = s.replyTo(r, &request, sent)
	}
	request.Status = reply.Status
	s.requests = append(s.requests, request)
	s.lock.Unlock()
	reply.write(w)
}

func (s *Server) replyTo(r *http.Request, request *Request, sent body) Reply {
	path := strings.ToLower(request.Path)
	reply, isSet := s.answers[path]
	switch {
	case request.Client == "":
		return Failure(http.StatusUnauthorized, "AuthenticationFailed")
	case isSet:
		return reply
	case request.isValidation():
		return s.validate(*request, sent)
	case request.ByController:
		if refusal, isRefused := s.refusal(request, sent); isRefused {
			return refusal
		}
	case request.Method != http.MethodGet, slices.Contains(s.hidden, subscriptionPrefix.FindString(path)):
		return Forbidden
	}
	if reply, isListed := fromCatalogue(r); isListed && request.Method == http.MethodGet {
		return reply
	}
	if strings.HasSuffix(path, "/providers/microsoft.authorization/permissions") {
		return ok(body{"value": []body{{"actions": s.roleAt(path), "notActions": []string{}}}})
	}
	return s.stored.serve(request.Method, request.Path, sent)
}

// Reply is one HTTP response.
type Reply struct {
	Status     int
	Body       string
	RetryAfter string
}

func (r Reply) write(w http.ResponseWriter) {
	if r.RetryAfter != "" {
		w.Header().Set("Retry-After", r.RetryAfter)
	}
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(r.Status)
	_, _ = w.Write([]byte(r.Body)) // The client may have gone.
}

func ok(body any) Reply {
	data, _ := json.Marshal(body) // Maps of text and numbers.
	return Reply{Status: http.StatusOK, Body: string(data)}
}

// Package fakearm is a local TLS server in place of Azure Resource Manager and its token service.
package fakearm

import (
	"encoding/json"
	"encoding/pem"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/capz-armguard/armguard/internal/azure"
)

// WrongSecret is the one client secret that the token service refuses.
const WrongSecret = "wrong-secret"

// Request is one that reached ARM, with the client that its token was given to.
type Request struct {
	Method, Path, Version, Client string
}

// Server has no resource at first. Its VM sizes and quotas are the same everywhere.
type Server struct {
	// Options point a client at the server.
	Options azure.Options
	server  *httptest.Server

	lock     sync.Mutex
	answers  map[string]Reply
	requests []Request
}

// Start serves on loopback, and keeps its files in dir.
func Start(dir string) (*Server, error) {
	s := &Server{answers: map[string]Reply{}}
	mux := http.NewServeMux()
	mux.HandleFunc("GET /{tenant}/v2.0/.well-known/openid-configuration", s.describeTenant)
	mux.HandleFunc("POST /{tenant}/oauth2/v2.0/token", issueToken)
	mux.HandleFunc("/", s.serveARM)
	s.server = httptest.NewTLSServer(mux)
	s.Options = azure.Options{
		Cloud: azure.PublicCloud, Endpoint: s.server.URL, AuthorityHost: s.server.URL, Period: time.Minute,
		CAFile: filepath.Join(dir, "azure-ca.pem"), TokenFile: filepath.Join(dir, "azure-token"),
	}
	return s, errors.Join(
		os.WriteFile(s.Options.CAFile, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: s.server.Certificate().Raw}), 0o600),
		os.WriteFile(s.Options.TokenFile, []byte("a-service-account-token"), 0o600),
	)
}

// Close stops the server.
func (s *Server) Close() { s.server.Close() }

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

// Requests returns those whose path holds the text.
func (s *Server) Requests(text string) []Request {
	s.lock.Lock()
	defer s.lock.Unlock()
	return slices.DeleteFunc(slices.Clone(s.requests), func(r Request) bool { return !strings.Contains(r.Path, text) })
}

// CheckOnlyRead fails if any request to ARM was not a GET.
func (s *Server) CheckOnlyRead() error {
	for _, request := range s.Requests("") {
		if request.Method != http.MethodGet {
			return fmt.Errorf("the fake ARM got %s %s", request.Method, request.Path)
		}
	}
	return nil
}

func (s *Server) describeTenant(w http.ResponseWriter, r *http.Request) {
	base := s.server.URL + "/" + r.PathValue("tenant")
	ok(map[string]string{"authorization_endpoint": base + "/oauth2/v2.0/authorize", "token_endpoint": base + "/oauth2/v2.0/token", "issuer": base + "/v2.0"}).write(w)
}

func issueToken(w http.ResponseWriter, r *http.Request) {
	r.Body = http.MaxBytesReader(w, r.Body, 1<<20)
	if r.PostFormValue("client_secret") == WrongSecret {
		Reply{Status: http.StatusUnauthorized, Body: `{"error": "invalid_client", "error_description": "Timestamp: ` + time.Now().String() + `"}`}.write(w)
		return
	}
	ok(map[string]any{"access_token": r.PostFormValue("client_id"), "expires_in": 3600}).write(w)
}

func (s *Server) serveARM(w http.ResponseWriter, r *http.Request) {
	client, path := strings.TrimPrefix(r.Header.Get("Authorization"), "Bearer "), strings.ToLower(r.URL.Path)
	s.lock.Lock()
	s.requests = append(s.requests, Request{Method: r.Method, Path: r.URL.Path, Version: r.URL.Query().Get("api-version"), Client: client})
	reply, isSet := s.answers[path]
	s.lock.Unlock()

	switch segments := strings.Split(path, "/"); {
	case client == "":
		reply = Failure(http.StatusUnauthorized, "AuthenticationFailed")
	case isSet:
	case strings.HasSuffix(path, "/microsoft.compute/skus"):
		reply = skuPage(s.server.URL, r)
	case strings.HasSuffix(path, "/usages"):
		reply = Reply{Status: http.StatusOK, Body: usages}
	case len(segments) == 5 && segments[3] == "providers":
		reply = Reply{Status: http.StatusOK, Body: provider}
	case len(segments) == 5:
		reply = Failure(http.StatusNotFound, "ResourceGroupNotFound")
	default:
		reply = Missing
	}
	reply.write(w)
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

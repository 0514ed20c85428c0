package fakearm

import (
	"io"
	"net"
	"net/http"
)

// The public cloud's hosts. CAPZ can be pointed at no others, so it reaches the server through a proxy.
const (
	armHost   = "management.azure.com"
	loginHost = "login.microsoftonline.com"
)

// ControllerEnvironment leads a controller's requests for the public cloud to the server, and has all others refused.
// Only the tokens that are fetched that way may write.
func (s *Server) ControllerEnvironment() []string {
	return []string{"HTTPS_PROXY=" + s.proxy.URL, "HTTP_PROXY=" + s.proxy.URL, "SSL_CERT_FILE=" + s.Options.CAFile}
}

// tunnel connects to the server itself, and never to the host that is asked for.
func (s *Server) tunnel(w http.ResponseWriter, r *http.Request) {
	if r.Method != http.MethodConnect || r.Host != armHost+":443" && r.Host != loginHost+":443" {
		http.Error(w, "there is no such host here", http.StatusBadGateway)
		return
	}
	server, err := new(net.Dialer).DialContext(r.Context(), "tcp", s.behindProxy.Listener.Addr().String())
	if err != nil {
		http.Error(w, err.Error(), http.StatusBadGateway)
		return
	}
	defer server.Close()
	w.WriteHeader(http.StatusOK)
	client, buffered, err := http.NewResponseController(w).Hijack()
	if err != nil {
		return
	}
	defer client.Close()
	// Either side's end closes both, and says nothing that a test could use.
	go func() {
		_, _ = io.Copy(server, buffered) // It may hold the first byte already.
		_ = server.Close()
	}()
	_, _ = io.Copy(client, server)
}

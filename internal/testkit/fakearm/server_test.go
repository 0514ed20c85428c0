package fakearm

import (
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
)

const group = "/subscriptions/0c0c0c0c-0000-4000-8000-000000000001/resourceGroups/shop"

func start(t *testing.T) *Server {
	t.Helper()
	s, err := Start(t.TempDir())
	NewWithT(t).Expect(err).NotTo(HaveOccurred())
	t.Cleanup(s.Close)
	return s
}

func send(t *testing.T, s *Server, token, method, path string) int {
	t.Helper()
	request := httptest.NewRequestWithContext(t.Context(), method, path, strings.NewReader(`{"location": "northeurope"}`))
	request.Header.Set("Authorization", "Bearer "+token)
	response := httptest.NewRecorder()
	s.serveARM(response, request)
	return response.Code
}

func TestOnlyControllersMayWrite(t *testing.T) {
	g := NewWithT(t)
	s := start(t)
	g.Expect(send(t, s, controllerPrefix+"client", http.MethodPut, group)).To(Equal(http.StatusOK))
	g.Expect(send(t, s, "client", http.MethodGet, group)).To(Equal(http.StatusOK))
	g.Expect(s.CheckOnlyRead()).To(Succeed())

	g.Expect(send(t, s, "client", http.MethodDelete, group)).To(Equal(http.StatusForbidden))
	g.Expect(s.Get(group)).To(ContainSubstring("northeurope"))
	g.Expect(s.CheckOnlyRead()).To(MatchError("the fake ARM got DELETE " + group))
}

func TestAResourceNeedsItsGroupAndGoesWithIt(t *testing.T) {
	const network = group + "/providers/Microsoft.Network/virtualNetworks/apps"
	const token = controllerPrefix + "client"
	g := NewWithT(t)
	s := start(t)
	g.Expect(send(t, s, token, http.MethodPut, network)).To(Equal(http.StatusNotFound))
	s.Put(group, "{}")
	g.Expect(send(t, s, token, http.MethodPut, network)).To(Equal(http.StatusOK))
	g.Expect(s.Get(network)).To(ContainSubstring(`"provisioningState":"Succeeded"`))
	g.Expect(send(t, s, token, http.MethodDelete, group)).To(Equal(http.StatusOK))
	g.Expect(s.IDs("")).To(BeEmpty())
}

func TestTheProxyKnowsNoOtherHost(t *testing.T) {
	s := start(t)
	response := httptest.NewRecorder()
	s.tunnel(response, httptest.NewRequestWithContext(t.Context(), http.MethodConnect, s.server.Listener.Addr().String(), http.NoBody))
	NewWithT(t).Expect(response.Code).To(Equal(http.StatusBadGateway))
}

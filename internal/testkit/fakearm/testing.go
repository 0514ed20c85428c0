package fakearm

import "testing"

// ForTest starts a server that ends with the test, and fails it on any write. The user's login is then one that the
// server accepts, and nothing in the environment can lead to the metadata address.
func ForTest(t *testing.T) *Server {
	t.Helper()
	for name, value := range map[string]string{
		"AZURE_REGIONAL_AUTHORITY_NAME": "", "MSAL_FORCE_REGION": "", "AZURE_TENANT_ID": "tenant", "AZURE_CLIENT_ID": User, "AZURE_CLIENT_SECRET": "secret",
	} {
		t.Setenv(name, value)
	}
	s, err := Start(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		s.Close()
		if err := s.CheckOnlyRead(); err != nil {
			t.Error(err)
		}
	})
	return s
}

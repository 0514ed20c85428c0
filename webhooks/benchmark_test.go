package webhooks_test

import (
	"fmt"
	"testing"

	. "github.com/capz-armguard/armguard/internal/testkit/fixture"
)

// BenchmarkValidate leaves out the network and the API server, so that a profile shows armguard's own work.
func BenchmarkValidate(b *testing.B) {
	restricted := SelfManaged()
	for i := range 100 {
		restricted = restricted.WithPolicy(fmt.Sprint("policy-", i), GroupID(Home, "atlas-*")).
			Set(Policy, "spec.allowedLocations", "[westeurope, northeurope]")
	}
	for _, c := range []struct {
		name   string
		stored Manifest
		kind   string
	}{
		{name: "pool", stored: SelfManaged(), kind: Pool},
		{name: "pool with 100 policies", stored: restricted, kind: Pool},
		{name: "topology", stored: Fleet(), kind: Cluster},
	} {
		b.Run(c.name, func(b *testing.B) {
			source := sourceOf(b, c.stored)
			guard := newGuard(b, source, source)
			request := creation(b, c.stored, c.kind)
			b.ReportAllocs()
			for b.Loop() {
				if response := guard.Validate(b.Context(), request); !response.Allowed || len(response.Warnings) > 0 {
					b.Fatalf("the object is not admitted as it is: %v %v", response.Result, response.Warnings)
				}
			}
		})
	}
}

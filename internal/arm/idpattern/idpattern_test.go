package idpattern_test

import (
	"strings"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/capz-armguard/armguard/internal/arm/armid"
	"github.com/capz-armguard/armguard/internal/arm/idpattern"
)

const (
	subscription = "/subscriptions/0a0a0a0a-0000-4000-8000-00000000000a"
	groups       = subscription + "/resourceGroups/"
	vault        = "/providers/Microsoft.KeyVault/vaults/keys"
)

func TestCovers(t *testing.T) {
	for _, c := range []struct {
		scope, id string
		want      bool
	}{
		{subscription + "/", groups + "a" + vault, true},
		{groups + "a", subscription, false},
		{groups + "Team-Ä", strings.ToUpper(groups) + "team-ä", true},
		{groups + "a", groups + "a-2", false},
		{groups + "a-*", groups + "a-", true},
		{groups + "a-*-z", groups + "a-z", false},
		{groups + "*a*a", groups + "a", false},
		{groups + "*keys", groups + "a" + vault, false},
		{"/subscriptions/*/resourceGroups/*/providers/*/vaults/k*", groups + "a" + vault, true},
		{"/subscriptions/*", groups + "a", true},
		{"/subscriptions/*/resourceGroups/a", groups + "a-2", false},
		{groups + "*", subscription, false},
		{groups + "*" + vault, groups + "a", false},
		{groups + "k", groups + "\u212a", false},
		{groups + "i", groups + "\u0130", false},
	} {
		g := NewWithT(t)
		s, err := idpattern.Parse(c.scope)
		g.Expect(err).NotTo(HaveOccurred())
		id, err := armid.Parse(c.id)
		g.Expect(err).NotTo(HaveOccurred())
		g.Expect(s.Covers(id)).To(Equal(c.want), "%s over %s", c.scope, c.id)
	}
}

func TestReachesInto(t *testing.T) {
	id, err := armid.Parse(groups + "a")
	NewWithT(t).Expect(err).NotTo(HaveOccurred())
	for scope, want := range map[string]bool{
		groups + "other":                             true,
		"/subscriptions/0A*/resourceGroups/b":        true,
		"/subscriptions/0b*/resourceGroups/a":        false,
		strings.ReplaceAll(subscription, "0a", "0b"): false,
	} {
		s, err := idpattern.Parse(scope)
		NewWithT(t).Expect(err).NotTo(HaveOccurred())
		NewWithT(t).Expect(idpattern.Set{s}.ReachesInto(idpattern.Prepare(id))).To(Equal(want), scope)
	}
}

func TestParseRefuses(t *testing.T) {
	for _, text := range []string{"", "*", "team-a", groups, groups + "a/..", "/subscriptions/production", groups + strings.Repeat("*", armid.MaxLength)} {
		_, err := idpattern.Parse(text)
		NewWithT(t).Expect(err).To(HaveOccurred(), text)
	}
}

func FuzzScope(f *testing.F) {
	f.Add(groups+"a*", groups+"ab"+vault)
	f.Add(groups+"a", groups+"A")
	f.Fuzz(func(t *testing.T, scopeText, idText string) {
		s, scopeErr := idpattern.Parse(scopeText)
		id, idErr := armid.Parse(idText)
		if scopeErr != nil || idErr != nil {
			return
		}
		if !idpattern.Exactly(id).Covers(id) {
			t.Errorf("%q does not cover itself", id)
		}
		below := strings.HasPrefix(strings.ToLower(id.String())+"/", strings.ToLower(strings.TrimSuffix(scopeText, "/"))+"/")
		if !strings.Contains(scopeText, "*") && s.Covers(id) && !below {
			t.Errorf("%q covers %q", scopeText, id)
		}
	})
}

func TestCoversInSomeSubscription(t *testing.T) {
	const elsewhere = "/subscriptions/00000000-0000-0000-0000-000000000000/resourceGroups/"
	for scope, want := range map[string]bool{
		"/subscriptions/5ab5c819-0000-4000-8000-000000000001/resourceGroups/team-*": true,
		"/subscriptions/5ab5*/resourceGroups/TEAM-a":                                true,
		"/subscriptions/*":                                   true,
		"/subscriptions/*/resourceGroups/other":              false,
		"/providers/Microsoft.Management/managementGroups/a": false,
	} {
		parsed, scopeErr := idpattern.Parse(scope)
		id, idErr := armid.Parse(elsewhere + "team-a")
		if got := (idpattern.Set{parsed}).CoversInSomeSubscription(id); got != want || scopeErr != nil || idErr != nil {
			t.Errorf("%s: got %t, %v and %v; want %t", scope, got, scopeErr, idErr, want)
		}
	}
}

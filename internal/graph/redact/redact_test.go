package redact_test

import (
	"strings"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/capz-armguard/armguard/internal/base/feature"
	"github.com/capz-armguard/armguard/internal/graph/redact"
	. "github.com/capz-armguard/armguard/internal/testkit/fixture"
	"github.com/capz-armguard/armguard/internal/testkit/ruletest"
)

func aso(kind string) Manifest {
	return Manifest{}.AddASO(kind, "shop", "{location: northeurope, owner: {armId: "+GroupID(Home, "shop")+"}}")
}

func TestAPlanShowsWhatIsHarmless(t *testing.T) {
	const entry = "spec.resources[0].spec."
	site, vault, cache, future := aso("web/Site"), aso("keyvault/Vault"), aso("cache/Redis"), aso("future/Thing")
	for _, c := range []struct {
		old                      Manifest
		kind, field, value, says string
	}{
		{old: vault, field: "spec.tags[cost center]", value: "Shop and web", says: `spec.tags[cost center]: (none) -> "Shop and web"`},
		{old: vault, field: "spec.tags.commit", value: "0f3a9c1d5e7b2468ace013579bdf02468ace1357", says: "0f3a9c1d5e7b"},
		{old: vault, field: "spec.tags.stripeKey", value: "a", says: "-> (hidden)"},
		{old: vault, field: "spec.properties.networkAcls.ipRules", value: "[{value: 203.0.113.0/24}]", says: `{"value":"203.0.113.0/24"}`},
		{old: cache, field: "spec.redisConfiguration.maxmemory-policy", value: "allkeys-lru", says: `"allkeys-lru"`},
		{old: cache, field: "spec.redisConfiguration.rdb-storage-connection-string", value: "a", says: "-> (hidden)"},
		{old: site, field: "spec.siteConfig.linuxFxVersion", value: "DOCKER|shop/web:1.2@sha256:0f3a", says: "shop/web:1.2@sha256:0f3a"},
		{old: site, field: "spec.siteConfig.appSettings", value: "[{name: MODE, value: fast}]", says: `{"name":"MODE","value":"(hidden)"}`},
		{old: site, field: "spec.siteConfig.appSettings", value: "[{name: PIN, valeu: 1234}]", says: `{"name":"PIN","valeu":"(hidden)"}`},
		{old: site, field: "spec.siteKonfig", value: "{name: a, more: b}", says: "spec.siteKonfig: (none) -> (hidden)\n"},
		{old: vault.Set("Vault", "apiVersion", "keyvault.azure.com/v20400101"), field: "spec.properties.sku.name", value: "premium", says: `-> "premium"`},
		{old: future, field: "spec.sku", value: "{name: Large, capacity: 3}", says: `spec.sku.capacity: (none) -> 3`},
		{old: future, field: "spec.greeting", value: "hello", says: "-> (hidden)"},
		{old: ASOManaged(), kind: ASOPool, field: entry + "nodeTaints", value: "[key=gpu:NoSchedule]", says: `["key=gpu:NoSchedule"]`},
		{old: ASOManaged(), kind: ASOControlPlane, field: entry + "httpProxyConfig.httpProxy", value: "http://proxy.example.com:3128/", says: "proxy.example.com:3128"},
		{old: ASOManaged(), kind: ASOControlPlane, field: entry + "httpProxyConfig.httpProxy", value: "http://proxy.example.com/abc", says: "-> (hidden)"},
		{old: ASOManaged(), kind: ASOCluster, field: "spec.resources", value: "[]", says: `metadata.name: "cygnus`},
		{old: AKS(), kind: AKSPool, field: "spec.taints", value: "[{key: sku, value: gpu, effect: NoSchedule}]", says: `{"effect":"NoSchedule","key":"sku","value":"gpu"}`},
		{old: SelfManaged(), kind: ControlPlane, field: "spec.kubeadmConfigSpec.files", value: "[{path: /etc/a, content: b}]", says: `{"content":"(hidden)","path":"/etc/a"}`},
	} {
		if c.kind == "" {
			c.kind = c.old.Objects[0].GetKind()
		}
		var text strings.Builder
		g := NewWithT(t)
		g.Expect(ruletest.Plan(t, c.old, c.old.Set(c.kind, c.field, c.value)).WriteText(&text, false)).To(Succeed())
		g.Expect(text.String()).To(ContainSubstring(c.says), c.field)
	}
}

func TestAFindingShowsWhatIsHarmless(t *testing.T) {
	const site = "apiVersion: web.azure.com/v1api20220301\nkind: Site\nmetadata: {name: shop}\nspec:\n  owner: {armId: /subscriptions/" + Home + "/resourceGroups/shop}\n"
	const placed = site + "  location: westeurope\n"
	for input, says := range map[string]string{
		site + "  location: westeurop # was hunter2\n":                                    "6 |   location: westeurop\n",
		site + "  location: https://me:hunter2@example.com\n":                             "6 |   location: …\n",
		placed + "  clientCertMode: Requierd\n":                                           `"Requierd" is not one of`,
		placed + "  clientCertMode: p@ss!hunter2\n":                                       "(hidden) is not one of",
		placed + "  siteConfig:\n    appSettings: [{name: A, value:hunter2}]\n":           "spec.siteConfig.appSettings[0].value:…\n",
		placed + "  siteConfig:\n    appCommandLine: run -p hunter2 ${PORT} # hunter2\n":  "appCommandLine: …\n",
		placed + "  siteConfig:\n    defaultDocuments:\n    - login -p hunter2 to: all\n": "9 |     - …\n",
	} {
		var text strings.Builder
		g := NewWithT(t)
		g.Expect(ruletest.Validate(t, input, "", feature.Defaults()).WriteText(&text, false)).To(Succeed())
		g.Expect(text.String()).To(And(ContainSubstring(says), Not(ContainSubstring("hunter2"))))
	}
}

func TestAFailingPatchDoesNotQuoteAVariable(t *testing.T) {
	for _, template := range []string{"{{ range .group }}{{ end }}", "{{ fail .group }}"} {
		m := Fleet().WithVariable("group", "hunter2").WithPatch(Template, "{op: add, path: /spec/template/spec/vmSize, valueFrom: {template: '"+template+"'}}")
		NewWithT(t).Expect(ruletest.Validate(t, m.YAML(), "", feature.Defaults()).Findings).
			To(ContainElement(HaveField("Message", And(ContainSubstring("the patch fails"), ContainSubstring(redact.Hidden), Not(ContainSubstring("hunter2"))))))
	}
}

func TestOrdinaryTextDoesNotLookSecret(t *testing.T) {
	for _, text := range []string{
		"Standard_D4s_v5", "AKSUbuntu2204Gen2Containerd", "DeliveryRuleUrlPathMatchConditionParameters", "me@example.com", "Basic tier2",
		GroupID(Home, "MC_shop_aks_westeurope"), "https://shop.vault.azure.net/keys/disk/0f3a9c1d5e7b2468ace013579bdf0246", "CriticalAddonsOnly=true:NoSchedule",
	} {
		NewWithT(t).Expect(redact.LooksSecret(text)).To(BeFalse(), text)
	}
}

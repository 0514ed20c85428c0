package armclient

import (
	"testing"

	. "github.com/onsi/gomega"
)

func TestEachCloudSignsInAtItsOwnHosts(t *testing.T) {
	hostsOf := func(options Options, cloud string) []string {
		env, err := options.environment(cloud)
		NewWithT(t).Expect(err).NotTo(HaveOccurred())
		return env.signInHosts()
	}
	g := NewWithT(t)
	g.Expect(hostsOf(Options{}, "AzureChinaCloud")).To(ConsistOf("login.chinacloudapi.cn", "login.partner.microsoftonline.cn"))
	g.Expect(hostsOf(Options{}, PublicCloud)).To(ConsistOf("login.microsoftonline.com"))
	g.Expect(hostsOf(Options{Endpoint: "https://arm.test", AuthorityHost: "https://login.test"}, "AzureChinaCloud")).To(ConsistOf("login.test"))
}

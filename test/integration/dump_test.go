package integration

import (
	"testing"

	. "github.com/onsi/gomega"

	"github.com/capz-armguard/armguard/internal/base/feature"
	"github.com/capz-armguard/armguard/internal/testkit/ruletest"
)

func TestWhatKubectlDumpsGetsTheFindingsOfTheCleanFile(t *testing.T) {
	n := newTenant(t, nil)
	clean := threeMistakes().In(n.namespace).YAML()
	kubectl := func(args ...string) string {
		out, err := management.Kubectl(n.ctx, clean, args...)
		n.Expect(err).NotTo(HaveOccurred(), out)
		return out
	}
	findings := func(text string) (messages []string) {
		for _, f := range ruletest.Validate(t, text, "", feature.Defaults()).Findings {
			messages = append(messages, f.Object.String()+" "+f.Field+": "+f.Message)
		}
		return messages
	}
	kubectl("apply", "-f", "-")
	kubectl("patch", "-n", n.namespace, "azurecluster/atlas-azure", "--subresource=status", "--type=merge", "-p", `{"status": {"ready": true}}`)

	n.Expect(findings(clean)).To(HaveLen(3))
	for _, format := range []string{"yaml", "json"} {
		n.Expect(findings(kubectl("get", "-f", "-", "--show-managed-fields", "-o", format))).To(ConsistOf(findings(clean)), format)
	}
}

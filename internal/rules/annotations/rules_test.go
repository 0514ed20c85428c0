package annotations_test

import (
	"testing"

	"github.com/capz-armguard/armguard/internal/rules/annotations"
	. "github.com/capz-armguard/armguard/internal/testkit/fixture"
	. "github.com/capz-armguard/armguard/internal/testkit/ruletest"
)

func TestRules(t *testing.T) {
	waive := func(text string) Manifest { return SelfManaged().SetText(Pool, Waive, text) }
	Run(t, annotations.Rules(nil), Table{
		"waiver-invalid": {
			Clean(waive(" arm-id-type = a=b is fine; owner-group=known; ")),
			Warning(waive("arm-id-type"), "gives no reason, so it does not count; write arm-id-type=REASON"),
			Warning(waive("arm-id-typo=known"), `"arm-id-typo" is not a rule that can be waived; did you mean "arm-id-type"?`),
		},
		"annotation-unknown": {
			Clean(SelfManaged().Set(Pool, "metadata.annotations[example.com/owner-armid]", "x")),
			Warning(SelfManaged().Set(Pool, "metadata.annotations[armguard.cluster.x-k8s.io/owner-armid]", "x"),
				`did you mean "armguard.cluster.x-k8s.io/owner-arm-id"?`),
		},
	})
}

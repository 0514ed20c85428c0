package azurepolicy_test

import (
	"fmt"
	"runtime"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
)

// list returns some items with commas, each with its number for "#".
func list(count int, item string) string {
	items := make([]string, count)
	for i := range items {
		items[i] = strings.ReplaceAll(item, "#", fmt.Sprint(i))
	}
	return strings.Join(items, ", ")
}

func nested(depth int, opening, innermost, closing string) string {
	return strings.Repeat(opening, depth) + innermost + strings.Repeat(closing, depth)
}

func TestAzuresLimitsOnARule(t *testing.T) {
	calls := func(count int) string { return `{value: [` + list(count, `"[true()]"`) + "], exists: true}" }
	const tooMany = "invalid: policy.json:1: policyRule.if: it has more than 4096 conditions"
	checkConditions(t, []conditionCase{
		{"{allOf: [" + list(4095, always) + "]}", "", refuses},
		{"{allOf: [" + list(4096, always) + "]}", "", tooMany},
		{nested(4094, "{not: ", always, "}"), "", refuses},
		{nested(4096, "{not: ", always, "}"), "", tooMany},
		{calls(2048), "", refuses},
		{calls(2049), "", "invalid: policy.json:1: policyRule: it has more than 2048 calls of functions"},
		{`{value: "[concat(field('a'), 'b')]", exists: true}`, "a: " + strings.Repeat("a", 131071), refuses},
		{`{value: "[concat(field('a'), 'b')]", exists: true}`, "a: " + strings.Repeat("a", 131072), "failure: concat() fails: a string is longer than 131072 characters"},
	})
	_, err := libraryOf(t, definition("d", nested(1000, "{not: ", "{}", "}"), "effect: deny")).Definitions[0].Check()
	NewWithT(t).Expect(len(err.Error())).To(BeNumerically("<", 300))
}

func TestTheBudgetIsAmpleForAzuresLargestSecurityGroup(t *testing.T) {
	const coversAPort = `{count: {field: "rules[*]", where: {count: {value: "[range(1, 20)]", where: {
      value: "[lessOrEquals(int(first(split(current('rules[*].ports'), '-'))), current())]", equals: true}}, greater: 0}}, equals: 1}`
	checkConditions(t, []conditionCase{{coversAPort, "rules: [" + list(999, `{name: rule#, ports: "8000-9000"}`) + `, {ports: "20-23"}]`, refuses}})
}

// allocated counts bytes, which unlike time does not depend on the machine.
func allocated(work func()) uint64 {
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	work()
	runtime.ReadMemStats(&after)
	return after.TotalAlloc - before.TotalAlloc
}

func TestWorkWithoutEndIsGivenUp(t *testing.T) {
	// Each of these would be evaluated a million million times. Without the body, there is nothing to count.
	often := func(condition string) string {
		return denying(nested(4, `{count: {value: "[field('many')]", where: `, condition, "}, greater: 0}"))
	}
	long, tags := strings.Repeat("a", 60000), list(3000, "key#: 1")
	for about, rules := range map[string][]string{
		"counts in counts":    {often("{field: tier, equals: gold}")},
		"a long constant":     {often(`{value: "[contains('` + long + `', current())]", equals: true}`)},
		"long delimiters":     {often(`{value: "[split(padLeft(current(), 120000, 'a'), createArray('` + long + `b', 'c'))]", equals: true}`)},
		"a walk that is idle": {often(`{value: "[field('many[*].absent')]", equals: true}`)},
		"keys in other cases": {often("{field: wide, equals: {" + strings.ToUpper(tags) + "}}")},
		"a value that shares": {denying(`{count: {value: ["[padLeft(field('tier'), 130000)]"], where: {value: "[string(createArray(` + list(128, "current()") + `))]", equals: a}}, equals: 1}`)},
		"many operations":     {modifying("m", "", list(3000, set("tags.key#", "1")))},
		"growing operations": {modifying("m", "", set("many[*].a", "["+list(1000, "{}")+"]"), set("many[*].a[*].b", "["+list(1000, "{}")+"]"),
			set("many[*].a[*].b[*].c", "1"))},
	} {
		t.Run(about, func(t *testing.T) {
			g := NewWithT(t)
			member := "a"
			if about == "growing operations" {
				member = "{}"
			}
			evaluator, request := evaluatorOf(t, rules...), shopWith("tier: gold, many: ["+list(1000, member)+"], wide: {"+tags+"}")
			var got string
			// This leaves room for the race detector, under which the compiler saves fewer allocations.
			g.Expect(allocated(func() { got = outcome(evaluator.Put(request)) })).To(BeNumerically("<", 512<<20))
			g.Expect(got).To(Equal("too long"))
		})
	}
}

func TestNothingIsCertainAfterChangesThatWereGivenUp(t *testing.T) {
	evaluator := evaluatorOf(t, modifying("m", "", list(3000, set("tags.key#", "1"))), denying("{field: tags.key7, exists: false}"))
	expectOutcome(t, "a tag that it adds", evaluator.Put(shopWith("")), `too long; Azure: how the assignment "m" changes the request`)
}

func TestNamesThatARuleMakesUpAreStillResolved(t *testing.T) {
	const each = `{count: {value: "[range(0, 5000)]", where: {field: "[concat('key', current())]", exists: true}}, equals: 2}`
	checkConditions(t, []conditionCase{{each, "key0: a, key4999: a", refuses}})
}

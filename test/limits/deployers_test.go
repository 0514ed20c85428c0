package limits

import (
	"fmt"
	"strings"
	"testing"

	. "github.com/onsi/gomega"

	. "github.com/capz-armguard/armguard/internal/testkit/fixture"
)

func TestNothingGrowsWithTheSquareOfTheDeployers(t *testing.T) {
	const many = 2400
	for name, isChain := range map[string]bool{"side by side": false, "in a chain": true} {
		t.Run(name, func(t *testing.T) {
			g := NewWithT(t)
			renameAll := func(count int) outcome {
				files := Deployers(count, isChain)
				old := writeFiles(t, files)
				for name, text := range files {
					files[name] = strings.Replace(text, "name: k", "name: renamed", 1)
				}
				planned := run(t, nil, "plan", "--old", old, writeFiles(t, files))
				g.Expect(planned.text).To(ContainSubstring(fmt.Sprintf("Plan: %d to replace.", count)))
				return planned
			}
			small, big := renameAll(many/factor), renameAll(many)
			t.Logf("%v and %d MiB, then %v and %d MiB", small.processor, small.memory>>20, big.processor, big.memory>>20)
			g.Expect(big.processor).To(BeNumerically("<", 2*factor*small.processor))
			g.Expect(big.memory).To(BeNumerically("<", 2*factor*small.memory))
		})
	}
}

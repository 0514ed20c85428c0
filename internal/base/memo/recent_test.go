package memo_test

import (
	"testing"

	. "github.com/onsi/gomega"

	"github.com/capz-armguard/armguard/internal/base/memo"
)

func TestOnlyWhatWasUsedLeastRecentlyIsCreatedAgain(t *testing.T) {
	recent := memo.NewRecent[string, int](2)
	created := 0
	var values []int
	for _, key := range []string{"a", "b", "a", "c", "a", "b"} {
		values = append(values, recent.GetOrAdd(key, func() int { created++; return created }))
	}
	NewWithT(t).Expect(values).To(Equal([]int{1, 2, 1, 3, 1, 4}))
}

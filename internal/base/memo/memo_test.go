package memo_test

import (
	"sync"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/capz-armguard/armguard/internal/base/memo"
)

func TestWorkMayAskOtherQuestionsAndIsNotRepeated(t *testing.T) {
	var m memo.Memo
	var table memo.Table[int, int]
	calls := 0
	var fibonacci func(n int) int
	fibonacci = func(n int) int {
		return table.Get(n, func() int {
			return memo.Get(&m, n, func() int {
				calls++
				if n < 2 {
					return n
				}
				return fibonacci(n-1) + fibonacci(n-2)
			})
		})
	}
	g := NewWithT(t)
	g.Expect(fibonacci(20)).To(Equal(6765))
	g.Expect(memo.Get(&m, 10, func() int { return -1 })).To(Equal(55))
	g.Expect(calls).To(Equal(21))
}

func TestThoseWhoAskAtOnceGetOneAnswer(t *testing.T) {
	const askers = 8
	var m memo.Memo
	var table memo.Table[string, *int]
	for _, ask := range []func(work func() *int) *int{
		func(work func() *int) *int { return memo.Get(&m, "question", work) },
		func(work func() *int) *int { return table.Get("key", work) },
	} {
		var working, done sync.WaitGroup
		working.Add(askers)
		answers := make([]*int, askers)
		for i := range answers {
			done.Go(func() {
				answers[i] = ask(func() *int {
					working.Done()
					working.Wait()
					return new(int)
				})
			})
		}
		done.Wait()
		NewWithT(t).Expect(answers).To(HaveEach(BeIdenticalTo(answers[0])))
	}
}

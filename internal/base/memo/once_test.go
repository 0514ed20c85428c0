package memo_test

import (
	"io"
	"runtime"
	"sync"
	"sync/atomic"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/capz-armguard/armguard/internal/base/memo"
)

func TestOnceDoesTheWorkOnceEvenIfItFails(t *testing.T) {
	g := NewWithT(t)
	var once memo.Once[string, int32]
	var calls atomic.Int32
	var askers sync.WaitGroup
	errs := make([]error, 8)
	for i := range errs {
		askers.Go(func() {
			_, errs[i] = once.Get("asked", func() (int32, error) {
				runtime.Gosched()
				return calls.Add(1), io.EOF
			})
		})
	}
	askers.Wait()
	g.Expect(errs).To(HaveEach(io.EOF))
	g.Expect(calls.Load()).To(BeEquivalentTo(1))
	g.Expect(once.Has("asked")).To(BeTrue())
	g.Expect(once.Has("other")).To(BeFalse())
}

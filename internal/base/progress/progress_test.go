package progress_test

import (
	"strings"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	clocktesting "k8s.io/utils/clock/testing"

	"github.com/capz-armguard/armguard/internal/base/progress"
)

func TestOnlyALongRunShowsProgressAndItLeavesNothingBehind(t *testing.T) {
	var terminal strings.Builder
	clock := clocktesting.NewFakeClock(time.Now())
	meter := progress.New(&terminal, clock)
	meter.Begin("Quick", 2)
	meter.Step()
	meter.Step()
	meter.Begin("Slow", 4)
	for _, pause := range []time.Duration{time.Second, time.Millisecond, time.Second, time.Second} {
		clock.Step(pause)
		meter.Step()
	}
	NewWithT(t).Expect(strings.Split(terminal.String(), "\r\x1b[K")).To(Equal([]string{"", "Slow: 25%", "Slow: 75%", ""}))
}

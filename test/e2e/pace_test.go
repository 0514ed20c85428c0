//go:build e2e

package e2e

import (
	"context"
	"os"
	"os/signal"
	"strconv"
	"syscall"
	"testing"
	"time"
)

// On a machine that is not slow, a controller has shortWait to react, and pods have longWait to come up.
const shortWait, longWait = 2 * time.Minute, 5 * time.Minute

const slownessVariable = "E2E_SLOWNESS"

// pace says how far a test has got, and how long it waits.
type pace struct {
	t        *testing.T
	started  time.Time
	slowness int
}

func newPace(t *testing.T) *pace {
	t.Helper()
	p := &pace{t: t, started: time.Now()}
	p.setSlowness(1)
	return p
}

// setSlowness takes the machine's default, which the variable overrides.
func (p *pace) setSlowness(slowness int) {
	if text := os.Getenv(slownessVariable); text != "" {
		var err error
		if slowness, err = strconv.Atoi(text); err != nil || slowness < 1 {
			p.t.Fatalf("%s is %q, but must be a whole number from 1 up", slownessVariable, text)
		}
	}
	p.slowness = slowness
}

// scaled is for what the test waits, and never for what it asks of armguard.
func (p *pace) scaled(wait time.Duration) time.Duration { return time.Duration(p.slowness) * wait }

func (p *pace) step(name string) {
	p.t.Helper()
	p.t.Logf("%4.0f s: %s", time.Since(p.started).Seconds(), name)
}

// cleanupTime is kept back from the time limit of `go test`, which runs no cleanup once that has passed.
const cleanupTime = 3 * time.Minute

// stopInTime returns a context that ends on a signal and before that limit, so that the test stops what it has started.
func stopInTime(t *testing.T) context.Context {
	t.Helper()
	ctx, stop := signal.NotifyContext(t.Context(), os.Interrupt, syscall.SIGTERM)
	t.Cleanup(stop)
	if deadline, hasOne := t.Deadline(); hasOne {
		ctx, stop = context.WithDeadline(ctx, deadline.Add(-cleanupTime))
		t.Cleanup(stop)
	}
	return ctx
}

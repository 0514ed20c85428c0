//go:build bench

package main

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"time"

	"golang.org/x/sync/errgroup"
)

const profileLength = 5 * time.Second

// profile writes the manager's CPU profile while it answers one review again and again. Those times are not counted.
func (m *management) profile(ctx context.Context, r review, dir, name string) error {
	r.times = nil
	var group errgroup.Group
	group.Go(func() error { return r.sendFor(ctx, profileLength) })
	profile, err := m.guard.CPUProfile(ctx, profileLength)
	if err := errors.Join(err, group.Wait(), os.MkdirAll(dir, 0o700)); err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(dir, name+".pprof"), profile, 0o600)
}

func (m *management) profileHeap(ctx context.Context, dir string) error {
	profile, err := m.guard.HeapProfile(ctx)
	if err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(dir, "heap.pprof"), profile, 0o600)
}

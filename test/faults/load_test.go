//go:build faults

package faults

import (
	"context"
	"fmt"
	"maps"
	"strings"
	"sync"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/util/wait"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/capz-armguard/armguard/internal/arm/armid"
	. "github.com/capz-armguard/armguard/internal/testkit/fixture"
)

const (
	clients = 50
	// pause keeps two cores from saturating, where the API server's timeouts would be all that is tested.
	pause = time.Second
)

// request is a pool with the rule that must refuse it, if any.
type request struct {
	pool Manifest
	rule string
}

func requests() []request {
	withKey := func(id string) Manifest {
		return SelfManaged().Set(Pool, ClusterLabel, "atlas").SetText(Pool, PoolDiskKey, id)
	}
	return []request{
		{pool: withKey(ID(Home, armid.DiskEncryptionSet))},
		{withKey(ID(Home, armid.KeyVault)), "arm-id-type"},
		{withKey(ID(Away, armid.DiskEncryptionSet)), "arm-id-subscription"},
		{withKey(armid.Format(Home, "elsewhere", armid.DiskEncryptionSet, "key")), "policy-scope"},
	}
}

// tally counts what the clients got.
type tally struct {
	right int
	// wrong holds wrong verdicts, and lost the requests that got none, by their message.
	wrong, lost map[string]int
}

// load is clients that keep creating pools.
type load struct {
	lock  sync.Mutex
	tally tally
}

func startLoad(ctx context.Context, api client.Client) (l *load, stop func()) {
	l = &load{}
	l.reset()
	ctx, cancel := context.WithCancel(ctx)
	var running sync.WaitGroup
	all := requests()
	for i := range clients {
		running.Go(func() {
			r := all[i%len(all)]
			wait.JitterUntilWithContext(ctx, func(ctx context.Context) { l.send(ctx, api, r) }, pause/2, 2, true)
		})
	}
	return l, func() { cancel(); running.Wait() }
}

func (l *load) send(ctx context.Context, api client.Client, r request) {
	pool := r.pool.In(namespace).Get(Pool)
	pool.SetName("")
	pool.SetGenerateName("load-")
	var options []client.CreateOption
	if r.rule == "" {
		options = append(options, client.DryRunAll) // So that any pool which is stored is a faulty one.
	}
	err := api.Create(ctx, pool, options...)

	l.lock.Lock()
	defer l.lock.Unlock()
	switch {
	case err != nil && !apierrors.IsForbidden(err):
		l.tally.lost[fmt.Sprintf("%.300s", err)]++
	case err == nil && r.rule == "", err != nil && strings.Contains(err.Error(), "["+r.rule+"]"):
		l.tally.right++
	default:
		l.tally.wrong[fmt.Sprintf("expected %q, got %v", r.rule, err)]++
	}
}

// reset starts a new count, but never forgets a wrong verdict.
func (l *load) reset() {
	l.lock.Lock()
	defer l.lock.Unlock()
	l.tally.right, l.tally.lost = 0, map[string]int{}
	if l.tally.wrong == nil {
		l.tally.wrong = map[string]int{}
	}
}

func (l *load) count() tally {
	l.lock.Lock()
	defer l.lock.Unlock()
	return tally{right: l.tally.right, wrong: maps.Clone(l.tally.wrong), lost: maps.Clone(l.tally.lost)}
}

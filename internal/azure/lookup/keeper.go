package lookup

import (
	"cmp"
	"context"
	"sync"
	"time"
	"unique"

	"golang.org/x/sync/semaphore"
	"k8s.io/client-go/util/workqueue"
	"k8s.io/utils/clock"

	"github.com/capz-armguard/armguard/internal/azure/armclient"
	"github.com/capz-armguard/armguard/internal/base/memo"
	"github.com/capz-armguard/armguard/internal/target/facts"
)

const (
	// askTimeout is for one question. The first on a subscription's policy reads all of Azure's built-in definitions.
	askTimeout = 10 * time.Minute
	// idleAge is how long an answer is kept fresh that nobody reads.
	idleAge = time.Hour
	// Any tenant can have a question asked, with a dry run. These bound the memory and the reads that one takes.
	mostQuestions, mostPerNamespace = 1 << 17, 2048
	// mostPerSubscription may be under way at once. All of them wait for the same reads as the reports, which must get their share.
	mostPerSubscription = 2
)

// Keeper is the facts.Source of the webhooks. It answers at once from memory, and has what it lacks asked in the background. An
// answer is then kept fresh while anyone reads it.
type Keeper struct {
	client *armclient.Client
	// keyring returns a new one, on the objects as they are now.
	keyring func(context.Context) *Keyring
	clock   clock.WithTicker
	period  time.Duration
	queue   workqueue.TypedDelayingInterface[keptKey]
	// turns are by subscription, and questions has the one that all entries of a key share.
	turns     *memo.Recent[string, *semaphore.Weighted]
	questions *memo.Recent[unique.Handle[string], *facts.Question]

	lock   sync.Mutex
	kept   map[keptKey]*kept
	lanes  map[string]*lane
	logins map[facts.Credential]login
}

// keptKey is small, since a fleet has the same questions for each of its credentials.
type keptKey struct {
	by       unique.Handle[facts.Credential]
	question unique.Handle[string]
}

type kept struct {
	question *facts.Question
	answer   facts.Answer
	// given is when Azure last answered, and read when a rule last asked.
	given, read time.Time
}

// lane asks the questions of one namespace, one at a time. So a namespace that has many, or whose subscription has used up its
// reads, holds up no other.
type lane struct {
	questions int
	due       []keptKey
	isAsking  bool
}

// login is what a credential signs in with, until its objects are read again.
type login struct {
	session *armclient.Session
	problem *facts.Problem
	expires time.Time
	// pause is the last one after a problem.
	pause time.Duration
}

// NewKeeper returns one that reads each credential again after a period. It asks nothing until it is started.
func NewKeeper(client *armclient.Client, keyring func(context.Context) *Keyring, period time.Duration, now clock.WithTicker) *Keeper {
	return &Keeper{
		client: client, keyring: keyring, clock: now, period: period,
		queue: workqueue.NewTypedDelayingQueueWithConfig(workqueue.TypedDelayingQueueConfig[keptKey]{Clock: now}),
		kept:  map[keptKey]*kept{}, lanes: map[string]*lane{}, logins: map[facts.Credential]login{},
		turns:     memo.NewRecent[string, *semaphore.Weighted](mostPerNamespace),
		questions: memo.NewRecent[unique.Handle[string], *facts.Question](mostPerNamespace),
	}
}

var errNotYet = &facts.Problem{Reason: facts.NotAsked, Text: "Azure has not been asked yet"}

// Answer implements facts.Source.
func (k *Keeper) Answer(by facts.Credential, q *facts.Question) facts.Answer {
	key, now := keptKey{by: unique.Make(by), question: unique.Make(q.Key())}, k.clock.Now()
	k.lock.Lock()
	defer k.lock.Unlock()
	entry := k.kept[key]
	if entry == nil {
		if own := cmp.Or(k.lanes[by.UsedIn], &lane{}); len(k.kept) < mostQuestions && own.questions < mostPerNamespace {
			shared := k.questions.GetOrAdd(key.question, func() *facts.Question { return q })
			k.kept[key] = &kept{question: shared, answer: facts.Answer{Problem: errNotYet}, given: now, read: now}
			k.lanes[by.UsedIn] = own
			own.questions++
			k.queue.Add(key)
		}
		return facts.Answer{Problem: errNotYet}
	}
	entry.read = now
	answer := entry.answer
	answer.Outdated = facts.OutdatedAt(entry.given, now)
	return answer
}

// NeedLeaderElection is false, since every replica serves the webhooks.
func (*Keeper) NeedLeaderElection() bool { return false }

// Start asks until ctx ends.
func (k *Keeper) Start(ctx context.Context) error {
	defer context.AfterFunc(ctx, k.queue.ShutDown)()
	var asking sync.WaitGroup
	for key, isOver := k.queue.Get(); !isOver; key, isOver = k.queue.Get() {
		k.queue.Done(key) // It is added again only once it has been asked.
		k.lock.Lock()
		own := k.lanes[key.by.Value().UsedIn]
		if own.due = append(own.due, key); !own.isAsking {
			own.isAsking = true
			asking.Go(func() { k.drain(ctx, own) })
		}
		k.lock.Unlock()
	}
	asking.Wait()
	return nil
}

func (k *Keeper) drain(ctx context.Context, own *lane) {
	for ctx.Err() == nil {
		k.lock.Lock()
		due := own.due
		own.due, own.isAsking = nil, len(due) > 0
		k.lock.Unlock()
		if len(due) == 0 {
			return
		}
		for i := 0; i < len(due) && ctx.Err() == nil; i++ {
			k.refresh(ctx, due[i])
		}
	}
}

func (k *Keeper) refresh(ctx context.Context, key keptKey) {
	entry := k.stillWanted(key)
	if entry == nil {
		return
	}
	signedIn := k.loginOf(ctx, key.by.Value())
	answer := armclient.Answer{Answer: facts.Answer{Problem: signedIn.problem}, Expires: signedIn.expires}
	if signedIn.problem == nil {
		answer = k.ask(ctx, signedIn.session, entry.question)
	}
	now := k.clock.Now()
	k.lock.Lock()
	// Through an outage, what Azure last said is the best that is known. It turns into warnings with age.
	if !answer.Problem.MayPass() {
		entry.answer, entry.given = answer.Answer, now
	}
	k.lock.Unlock()
	k.queue.AddAfter(key, min(answer.Expires.Sub(now), k.period))
}

func (k *Keeper) ask(ctx context.Context, session *armclient.Session, q *facts.Question) armclient.Answer {
	turn := k.turns.GetOrAdd(facts.SubscriptionOf(q.Path), func() *semaphore.Weighted { return semaphore.NewWeighted(mostPerSubscription) })
	// Without a turn ctx has ended, and then nothing is sent.
	if turn.Acquire(ctx, 1) == nil {
		defer turn.Release(1)
	}
	ctx, cancel := context.WithTimeout(ctx, askTimeout)
	defer cancel()
	return session.Answer(ctx, q)
}

// stillWanted returns an entry, or forgets it if nobody reads it any more.
func (k *Keeper) stillWanted(key keptKey) *kept {
	k.lock.Lock()
	defer k.lock.Unlock()
	entry := k.kept[key]
	if k.clock.Since(entry.read) <= idleAge+k.period {
		return entry
	}
	delete(k.kept, key)
	delete(k.logins, key.by.Value())
	own := k.lanes[key.by.Value().UsedIn]
	if own.questions--; own.questions == 0 {
		delete(k.lanes, key.by.Value().UsedIn)
	}
	return nil
}

// loginRetry is how soon a credential that is of no use is read again at first. It may be on its way with the same kubectl apply.
const loginRetry = time.Second

var errNoKeyring = &facts.Problem{Reason: facts.Unavailable, Text: "the credential could not be read"}

func (k *Keeper) loginOf(ctx context.Context, by facts.Credential) login {
	k.lock.Lock()
	known, now := k.logins[by], k.clock.Now()
	k.lock.Unlock()
	if now.Before(known.expires) {
		return known
	}
	ctx, cancel := context.WithTimeout(ctx, askTimeout)
	defer cancel()
	keyring, found := k.keyring(ctx), login{expires: now.Add(k.period)}
	if found.session, found.problem = keyring.session(ctx, k.client, by); found.problem != nil {
		found.pause = min(max(loginRetry, 2*known.pause), k.period)
		found.expires = now.Add(found.pause)
	}
	if found.problem != nil && (keyring.Err != nil || keyring.Graph.Err() != nil) {
		found.problem = errNoKeyring
	}
	k.lock.Lock()
	defer k.lock.Unlock()
	k.logins[by] = found
	return found
}

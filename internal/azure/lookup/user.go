// Package lookup has the three ways in which questions reach Azure: a command's with the user's login, a report's with the credentials
// of its cluster, and those that the manager keeps fresh for its webhooks.
package lookup

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"maps"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/capz-armguard/armguard/internal/arm/armid"
	"github.com/capz-armguard/armguard/internal/azure/armclient"
	"github.com/capz-armguard/armguard/internal/base/memo"
	"github.com/capz-armguard/armguard/internal/target/facts"
)

// A question is tried so often, and each pause may be so long.
const mostTries, longestPause = 3, time.Minute

// User asks Azure with the login of whoever runs a command, and waits for each answer. It is a facts.Source and a facts.Validator.
type User struct {
	ctx    context.Context
	client *armclient.Client

	// answers stay for the whole run, so that every object is judged by the same.
	answers     memo.Once[string, facts.Answer]
	validations memo.Once[[sha256.Size]byte, armclient.Outcome[[]facts.Objection]]
	names       memo.Once[string, armclient.Outcome[bool]]
	// hasGivenUp is set once a question has used up its tries. Waiting for each of the rest would take hours.
	hasGivenUp atomic.Bool
	login      atomic.Pointer[facts.Problem]

	lock  sync.Mutex
	tally Tally
}

// NewUser returns one whose questions end with ctx.
func NewUser(ctx context.Context, client *armclient.Client) *User {
	return &User{ctx: ctx, client: client, tally: Tally{Validated: sets.New[string](), LeftOut: map[string]string{}}}
}

// LoginErr is nil unless signing in has failed.
func (u *User) LoginErr() error {
	if problem := u.login.Load(); problem != nil {
		return fmt.Errorf("%w; run `az login`, or check the variables AZURE_* if you have set them", problem)
	}
	return nil
}

// Answer implements facts.Source.
func (u *User) Answer(by facts.Credential, q *facts.Question) facts.Answer {
	answer, _ := u.answers.Get(by.Cloud+" "+q.Key(), func() (answer facts.Answer, _ error) {
		if q.Derive != nil {
			return q.Derive(facts.Facts{Source: u, By: by}, nil), nil
		}
		answer.Problem = u.try(by, func(s *armclient.Session) (*facts.Problem, time.Time) {
			got := s.Answer(u.ctx, q)
			answer = got.Answer
			return got.Problem, got.Expires
		})
		return answer, nil
	})
	return answer
}

// try calls ask again, at the time that it returns, while its problem may pass.
func (u *User) try(by facts.Credential, ask func(*armclient.Session) (*facts.Problem, time.Time)) *facts.Problem {
	if failed := u.login.Load(); failed != nil {
		return failed
	}
	session, problem := sessionOf(u.client, armclient.Credential{Method: armclient.UserLogin, Cloud: by.Cloud})
	for tries := 1; session != nil; tries++ {
		var next time.Time
		if problem, next = ask(session); !problem.MayPass() || u.hasGivenUp.Load() {
			break
		}
		if tries == mostTries || time.Until(next) > longestPause {
			u.hasGivenUp.Store(true)
			break
		}
		select {
		case <-time.After(time.Until(next)):
		case <-u.ctx.Done():
			return problem
		}
	}
	if problem.Has(facts.NoCredential) {
		u.login.Store(problem)
	}
	return problem
}

func outcomeOf[T any](u *User, by facts.Credential, post func(*armclient.Session) armclient.Outcome[T]) (outcome armclient.Outcome[T]) {
	problem := u.try(by, func(s *armclient.Session) (*facts.Problem, time.Time) {
		outcome = post(s)
		return outcome.Problem, outcome.RetryAt
	})
	outcome.Problem = problem
	return outcome
}

// Validate implements facts.Validator. A request that both revisions have is sent once.
func (u *User) Validate(by facts.Credential, submitted facts.Submission) ([]facts.Objection, *facts.Problem) {
	text, _ := json.Marshal([]any{by.Cloud, submitted.ID.String(), submitted.APIVersion, submitted.Body}) // It is decoded JSON.
	outcome, _ := u.validations.Get(sha256.Sum256(text), func() (armclient.Outcome[[]facts.Objection], error) {
		return outcomeOf(u, by, func(s *armclient.Session) armclient.Outcome[[]facts.Objection] { return s.Validate(u.ctx, submitted) }), nil
	})
	if outcome.Problem != nil {
		u.LeaveOut(submitted.ID.String(), "Azure gave no verdict")
		return nil, outcome.Problem
	}
	u.lock.Lock()
	defer u.lock.Unlock()
	u.tally.Validated.Insert(strings.ToLower(submitted.ID.String()))
	return outcome.Value, nil
}

// LeaveOut implements facts.Validator.
func (u *User) LeaveOut(address, reason string) {
	u.lock.Lock()
	defer u.lock.Unlock()
	u.tally.LeftOut[strings.ToLower(address)] = reason
}

// IsTaken implements facts.Validator.
func (u *User) IsTaken(by facts.Credential, id armid.ID) (bool, *facts.Problem) {
	outcome, _ := u.names.Get(strings.ToLower(by.Cloud+" "+id.String()), func() (armclient.Outcome[bool], error) {
		return outcomeOf(u, by, func(s *armclient.Session) armclient.Outcome[bool] { return s.IsTaken(u.ctx, id) }), nil
	})
	return outcome.Value, outcome.Problem
}

// Tally is what has become of the requests, by their IDs in lower case.
type Tally struct {
	Validated sets.Set[string]
	// LeftOut has the reasons.
	LeftOut map[string]string
}

// Tally returns the one so far.
func (u *User) Tally() Tally {
	u.lock.Lock()
	defer u.lock.Unlock()
	return Tally{Validated: u.tally.Validated.Clone(), LeftOut: maps.Clone(u.tally.LeftOut)}
}

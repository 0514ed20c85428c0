package armclient

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"time"

	"github.com/capz-armguard/armguard/internal/target/facts"
)

// firstRetry is how long a problem is kept at first. Each repeat doubles it, up to the period.
const firstRetry = time.Second

// How long the answers are kept that are large and seldom change.
const catalogueAge, publicAge = time.Hour, 24 * time.Hour

// Answer is what Azure said.
type Answer struct {
	facts.Answer
	// Expires is when asking again may give something new.
	Expires time.Time

	backoff time.Duration
	digest  digest
}

// slot holds one question's answer. Whoever has the turn asks, and the others then find the answer.
type slot struct {
	turn   chan struct{}
	answer Answer
}

// question has either the credential that asks, or for a public answer its cloud.
type question struct {
	holder fingerprint
	cloud  string
	key    string
}

// Answer returns the one that this session's credential has got, and asks if that has expired.
func (s *Session) Answer(ctx context.Context, q *facts.Question) (answer Answer) {
	answer.Answer = facts.ThroughList(q, func(q *facts.Question) facts.Answer {
		own := s.cached(ctx, q)
		answer.Expires = own.Expires
		return own.Answer
	})
	return answer
}

func (s *Session) cached(ctx context.Context, q *facts.Question) Answer {
	c, slots := s.client, s.client.small
	if q.Lifetime != facts.Current || q.Derive != nil {
		slots = c.large
	}
	entry := slots.GetOrAdd(question{holder: s.holder, key: q.Key()}, func() *slot { return &slot{turn: make(chan struct{}, 1)} })
	select {
	case entry.turn <- struct{}{}:
		defer func() { <-entry.turn }()
	case <-ctx.Done():
		return Answer{Answer: facts.Answer{Problem: errNoAnswer.Problem}, Expires: c.clock.Now().Add(firstRetry)}
	}
	last := entry.answer
	if c.clock.Now().Before(last.Expires) {
		return last
	}
	public := question{cloud: s.cloud, key: q.Key()}
	if shared, isShared := c.public.Get(public); isShared && c.clock.Now().Before(shared.Expires) {
		return shared
	}

	var answer Answer
	content, failed := s.ask(ctx, q, last.Content)
	switch now := c.clock.Now(); {
	case failed == nil:
		answer = c.kept(q, content, last)
		if q.Lifetime == facts.Public {
			c.public.Add(public, answer)
			return answer
		}
	case failed.Problem == errOverBudget.Problem, ctx.Err() != nil:
		// The caller ran out of time, which is no news about Azure.
		if answer.Problem = failed.Problem; !last.Expires.IsZero() {
			answer = last
		}
		answer.Expires = now.Add(firstRetry)
		return answer
	default:
		answer.Problem, answer.backoff = failed.Problem, min(max(2*last.backoff, firstRetry), c.options.Period)
		if answer.Expires = now.Add(answer.backoff); failed.retryAt.After(answer.Expires) {
			answer.Expires = failed.retryAt
		}
	}
	entry.answer = answer
	return answer
}

// ask takes the content of the answer before, or nil.
func (s *Session) ask(ctx context.Context, q *facts.Question, previous any) (any, *failure) {
	if q.Derive == nil {
		return s.get(ctx, q)
	}
	answer := q.Derive(facts.Facts{Source: s.until(ctx)}, previous)
	if answer.Problem != nil {
		return nil, &failure{Problem: answer.Problem}
	}
	return answer.Content, nil
}

// waiting is a session as a facts.Source.
type waiting func(*facts.Question) facts.Answer

func (w waiting) Answer(_ facts.Credential, q *facts.Question) facts.Answer { return w(q) }

func (s *Session) until(ctx context.Context) waiting {
	return func(q *facts.Question) facts.Answer { return s.Answer(ctx, q).Answer }
}

type digest [sha256.Size]byte

// kept makes an answer of new content. Content that is there already takes its place, so that what is derived from it stays valid,
// and a catalogue that many credentials get is in memory once.
func (c *Client) kept(q *facts.Question, content any, last Answer) Answer {
	age := map[facts.Lifetime]time.Duration{facts.Current: c.options.Period, facts.Catalogue: catalogueAge, facts.Public: publicAge}[q.Lifetime]
	answer := Answer{Answer: facts.Answer{Content: content}, Expires: c.clock.Now().Add(age)}
	if q.Derive != nil {
		return answer
	}
	hash := sha256.New()
	_, _ = fmt.Fprintf(hash, "%T", content)   // A hash takes all.
	_ = json.NewEncoder(hash).Encode(content) // It has just been decoded from JSON.
	switch answer.digest = digest(hash.Sum(nil)); {
	case answer.digest == last.digest:
		answer.Content = last.Content
	case q.Lifetime != facts.Current:
		answer.Content = c.catalogues.GetOrAdd(answer.digest, func() any { return content })
	}
	return answer
}

package lookup

import (
	"context"
	"time"

	"github.com/capz-armguard/armguard/internal/azure/armclient"
	"github.com/capz-armguard/armguard/internal/target/facts"
)

// Inquiry is the facts.Source of one report. It waits for each answer, and is for one goroutine.
type Inquiry struct {
	expires time.Time
	ctx     context.Context
	client  *armclient.Client
	keyring *Keyring
}

// NewInquiry returns one whose questions end with ctx.
func NewInquiry(ctx context.Context, client *armclient.Client, keyring *Keyring) *Inquiry {
	return &Inquiry{ctx: ctx, client: client, keyring: keyring}
}

// Answer implements facts.Source.
func (i *Inquiry) Answer(by facts.Credential, q *facts.Question) facts.Answer {
	session, problem := i.keyring.session(i.ctx, i.client, by)
	if problem != nil {
		return facts.Answer{Problem: problem}
	}
	answer := session.Answer(i.ctx, q)
	if i.expires.IsZero() || answer.Expires.Before(i.expires) {
		i.expires = answer.Expires
	}
	return answer.Answer
}

// Expires is when the first answer so far may change. It is zero if Azure has not been asked.
func (i *Inquiry) Expires() time.Time { return i.expires }

// Err is that of the keyring.
func (i *Inquiry) Err() error { return i.keyring.Err }

package facts

import (
	"slices"
	"strings"
)

// Reason says why a question has no answer. Only NotFound means that there is no such thing.
type Reason string

// The reasons, as conditions show them.
const (
	NotFound     Reason = "NotFound"
	NotReadable  Reason = "NotReadable"
	Forbidden    Reason = "Forbidden"
	Throttled    Reason = "Throttled"
	Unavailable  Reason = "AzureUnavailable"
	NoCredential Reason = "NoCredential"
	// NotAsked is for what a snapshot lacks, or the manager has yet to find out.
	NotAsked Reason = "NotAsked"
	// IDNotKnown is for a question that the objects do not give all parts of.
	IDNotKnown Reason = "IDNotKnown"
)

// Problem is the lack of an answer. Its text is the same each time, so that no status is rewritten for a new request ID, and it
// quotes nothing of a response but the code.
type Problem struct {
	Reason Reason
	// Code is Azure's, if it has given one.
	Code string
	Text string
}

func (p *Problem) Error() string { return p.Text }

// Has reports whether there is a problem, and it has one of some reasons.
func (p *Problem) Has(reasons ...Reason) bool { return p != nil && slices.Contains(reasons, p.Reason) }

// MayPass reports whether there is a problem that says nothing about the question, and that waiting may end.
func (p *Problem) MayPass() bool { return p.Has(Throttled, Unavailable) }

// LacksSubscription reports whether Azure does not know the subscription that it was asked about.
func (p *Problem) LacksSubscription() bool {
	return p != nil && strings.EqualFold(p.Code, "SubscriptionNotFound")
}

// ReasonOf returns what one of Azure's codes says by itself, or "".
func ReasonOf(code string) Reason {
	switch code = strings.ToLower(code); {
	case slices.Contains([]string{"invalidresourcetype", "invalidresourcenamespace", "noregisteredproviderfound", "missingsubscriptionregistration", "subscriptionnotregistered"}, code):
		return NotReadable
	case strings.Contains(code, "authoriz"), strings.Contains(code, "authenticat"), strings.Contains(code, "forbidden"):
		return Forbidden
	case strings.Contains(code, "notfound"), strings.Contains(code, "doesnotexist"):
		return NotFound
	}
	return ""
}

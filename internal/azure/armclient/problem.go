package armclient

import (
	"encoding/json"
	"fmt"
	"net/http"
	"strings"
	"time"

	"github.com/capz-armguard/armguard/internal/target/facts"
)

// failure is a problem on its way through the SDK's pipeline.
type failure struct {
	*facts.Problem
	retryAt time.Time
}

func failing(reason facts.Reason, text string) *failure {
	return &failure{Problem: &facts.Problem{Reason: reason, Text: text}}
}

var (
	errNoAnswer   = failing(facts.Unavailable, "Azure did not answer")
	errUnreadable = failing(facts.Unavailable, "Azure's answer cannot be read")
)

// failureOf takes a response that is no success.
func failureOf(status int, body []byte) *failure {
	var answer struct {
		Code  string
		Error struct{ Code string }
	}
	_ = json.Unmarshal(body, &answer) // A gateway's page has no code.
	code := fmt.Sprintf("%.64s", answer.Error.Code+answer.Code)
	failed := failing(facts.Unavailable, strings.TrimSpace(fmt.Sprintf("Azure answered %d %s", status, code)))
	switch failed.Code = code; {
	case status == http.StatusUnauthorized, status == http.StatusForbidden:
		failed.Reason = facts.Forbidden
	case status == http.StatusTooManyRequests:
		failed.Reason = facts.Throttled
	case status == http.StatusRequestTimeout, status >= http.StatusInternalServerError:
	case status == http.StatusNotFound && facts.ReasonOf(code) != facts.NotReadable:
		failed.Reason = facts.NotFound
	default:
		// Azure has understood, and will say the same again.
		failed.Reason = facts.NotReadable
	}
	return failed
}

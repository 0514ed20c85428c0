package fakearm

import (
	"fmt"
	"net/http"
	"time"
)

// Replies that tests use often.
var (
	Missing   = Failure(http.StatusNotFound, "ResourceNotFound")
	Forbidden = Failure(http.StatusForbidden, "AuthorizationFailed")
	Outage    = Reply{Status: http.StatusServiceUnavailable, Body: "<html><body>Service unavailable</body></html>"}
)

// In is a resource that exists in a region.
func In(location string) Reply { return ok(map[string]string{"location": location}) }

// Failure is ARM's usual error.
func Failure(status int, code string) Reply {
	return Reply{Status: status, Body: fmt.Sprintf(`{"error": {"code": %q, "message": "Described for people."}}`, code)}
}

// Throttled asks for a pause.
func Throttled(pause time.Duration) Reply {
	reply := Failure(http.StatusTooManyRequests, "TooManyRequests")
	reply.RetryAfter = fmt.Sprint(int(pause.Seconds()))
	return reply
}

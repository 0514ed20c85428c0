package armclient

import (
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/Azure/azure-sdk-for-go/sdk/azcore"
	"github.com/Azure/azure-sdk-for-go/sdk/azcore/runtime"
)

// Reason says why a read gave no resource. Only NotFound means that there is none.
type Reason string

// The reasons, as conditions show them.
const (
	NotFound     Reason = "NotFound"
	NotReadable  Reason = "NotReadable"
	Forbidden    Reason = "Forbidden"
	Throttled    Reason = "Throttled"
	Unavailable  Reason = "AzureUnavailable"
	NoCredential Reason = "NoCredential"
)

// Problem is a read that gave no resource. Its text is the same each time, so that no status is rewritten for a
// new request ID, and it quotes nothing of a response but the code.
type Problem struct {
	Reason Reason
	Text   string

	retryAt time.Time
}

func (p *Problem) Error() string { return p.Text }

func problemOf(response *http.Response) *Problem {
	var failure *azcore.ResponseError
	errors.As(runtime.NewResponseError(response), &failure)
	status, code := response.StatusCode, ""
	if failure != nil {
		code = failure.ErrorCode
	}
	problem := &Problem{Reason: Unavailable, Text: strings.TrimSpace(fmt.Sprintf("Azure answered %d %.64s", status, code))}
	switch {
	case status == http.StatusMethodNotAllowed, slices.Contains([]string{"InvalidResourceType", "InvalidResourceNamespace", "NoRegisteredProviderFound"}, code):
		problem.Reason = NotReadable
	case status == http.StatusNotFound:
		problem.Reason = NotFound
	case status == http.StatusUnauthorized, status == http.StatusForbidden:
		problem.Reason = Forbidden
	case status == http.StatusTooManyRequests:
		problem.Reason = Throttled
	}
	return problem
}

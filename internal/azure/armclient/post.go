package armclient

import (
	"cmp"
	"context"
	"encoding/json"
	"maps"
	"net/http"
	"net/url"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/Azure/azure-sdk-for-go/sdk/azcore/policy"
	"github.com/Azure/azure-sdk-for-go/sdk/azcore/runtime"

	"github.com/capz-armguard/armguard/internal/arm/armid"
	"github.com/capz-armguard/armguard/internal/target/facts"
)

// This file has the only requests that are no GET. Neither changes anything.

const validatePath = "/providers/Microsoft.Resources/validateResources"

func namePath(subscription string, t armid.Type) string {
	return facts.ScopeOf(subscription) + "/providers/" + facts.NamespaceOf(t) + "/checkNameAvailability"
}

// methods is the last word on what is sent, whoever has built the request.
type methods struct{ allowsValidation bool }

func (m methods) Do(request *policy.Request) (*http.Response, error) {
	raw := request.Raw()
	isNamed := raw.URL.Path == validatePath || slices.ContainsFunc(facts.NameChecks, func(check facts.NameCheck) bool {
		return strings.EqualFold(raw.URL.Path, namePath(facts.SubscriptionOf(raw.URL.Path), check.Type))
	})
	if raw.Method == http.MethodGet || raw.Method == http.MethodPost && isNamed && m.allowsValidation {
		return request.Next()
	}
	return nil, failing(facts.NotAsked, "armguard sends no such request")
}

// Outcome is what a POST has led to. RetryAt is set if its Problem may pass.
type Outcome[T any] struct {
	Value   T
	Problem *facts.Problem
	RetryAt time.Time
}

func failedAs[T any](s *Session, failed *failure) Outcome[T] {
	return Outcome[T]{Problem: failed.Problem, RetryAt: cmp.Or(failed.retryAt, s.client.clock.Now().Add(firstRetry))}
}

func (s *Session) post(ctx context.Context, path, version string, content any) (status int, body []byte, failed *failure) {
	request, err := runtime.NewRequest(ctx, http.MethodPost, s.link(path, url.Values{"api-version": {version}}))
	if err != nil || runtime.MarshalAsJSON(request, content) != nil {
		return 0, nil, errNoAnswer
	}
	return s.send(request)
}

// IsTaken asks whether a name that must be unique is in use. One that is not valid is not.
func (s *Session) IsTaken(ctx context.Context, id armid.ID) Outcome[bool] {
	check := facts.NameCheckOf(id.Type)
	status, body, failed := s.post(ctx, namePath(id.Subscription, check.Type), check.Version, map[string]string{"name": id.Name, "type": string(check.Type)})
	var answer struct {
		// SQL has another name for it.
		NameAvailable, Available *bool
		Reason                   string
	}
	switch {
	case failed != nil:
	case status != http.StatusOK:
		failed = failureOf(status, body)
	case json.Unmarshal(body, &answer) != nil || cmp.Or(answer.NameAvailable, answer.Available) == nil:
		failed = errUnreadable
	default:
		return Outcome[bool]{Value: !*cmp.Or(answer.NameAvailable, answer.Available) && !strings.Contains(strings.ToLower(answer.Reason), "invalid")}
	}
	return failedAs[bool](s, failed)
}

// Validate has Azure Policy and the resource's provider judge a request. Reading rights are enough for that.
func (s *Session) Validate(ctx context.Context, submitted facts.Submission) Outcome[[]facts.Objection] {
	status, body, failed := s.post(ctx, validatePath, "2022-06-01", validationOf(submitted))
	var answer struct{ Error armError }
	_ = json.Unmarshal(body, &answer) // What is no error of ARM's has no code.
	switch {
	case failed != nil:
	case status == http.StatusOK:
		return Outcome[[]facts.Objection]{}
	case strings.EqualFold(answer.Error.Code, "ResourceValidationFailed"), strings.EqualFold(answer.Error.Code, facts.DeniedByPolicy):
		return Outcome[[]facts.Objection]{Value: answer.Error.objections()}
	default:
		failed = failureOf(status, body)
	}
	return failedAs[[]facts.Objection](s, failed)
}

type validation struct {
	Provider  string           `json:"provider"`
	Type      string           `json:"type"`
	Scope     string           `json:"scope"`
	Location  string           `json:"location,omitempty"`
	Resources []map[string]any `json:"resources"`
	// The caller is seldom who will write.
	SkipsRights bool `json:"performPreflightWithoutRbacWriteCheck"`
}

func validationOf(s facts.Submission) validation {
	v := validation{Location: s.Location, SkipsRights: true}
	v.Provider, v.Type, _ = strings.Cut(string(s.ID.Type), "/")
	// A child goes by the names of its parents too, and its scope is theirs.
	scope, names := s.ID.String(), []string{}
	for range strings.Count(string(s.ID.Type), "/") {
		scope, names = armid.Above(scope), append([]string{path.Base(scope)}, names...)
	}
	if v.Scope = scope; !s.ID.Type.Is(armid.ResourceGroup) {
		v.Scope = armid.Above(scope)
	}
	resource := maps.Clone(s.Body)
	resource["apiVersion"], resource["name"] = s.APIVersion, strings.Join(names, "/")
	v.Resources = []map[string]any{resource}
	return v
}

// armError is a tree, whose leaves say what is wrong.
type armError struct {
	Code, Message, Target string
	Details               []armError
	AdditionalInfo        []struct {
		Type string
		Info struct {
			PolicyAssignmentName string
			EvaluationDetails    struct {
				EvaluatedExpressions []struct{ Path string }
			}
		}
	}
}

func (e armError) objections() (leaves []facts.Objection) {
	if len(e.Details) > 0 && !strings.EqualFold(e.Code, facts.DeniedByPolicy) {
		for _, detail := range e.Details {
			leaves = append(leaves, detail.objections()...)
		}
		return leaves
	}
	// AKS puts an error of its own into the message, after some words.
	if start, end := strings.Index(e.Message, "{"), strings.LastIndex(e.Message, "}"); start >= 0 && end > start {
		var inner armError
		if _ = json.Unmarshal([]byte(e.Message[start:end+1]), &inner); inner.Code != "" && inner.Message != "" {
			return inner.objections()
		}
	}
	own := facts.Objection{Code: e.Code, Message: e.Message, Target: e.Target}
	for _, more := range e.AdditionalInfo {
		if more.Type == "PolicyViolation" {
			violation := own
			violation.Assignment = more.Info.PolicyAssignmentName
			for _, expression := range more.Info.EvaluationDetails.EvaluatedExpressions {
				violation.Paths = append(violation.Paths, expression.Path)
			}
			leaves = append(leaves, violation)
		}
	}
	if leaves == nil {
		return []facts.Objection{own}
	}
	return leaves
}

package fakearm

import (
	"fmt"
	"net/http"
	"regexp"
	"strings"
)

// This file has the only requests beside GET that armguard may send, and only for a person.

// User is the client that a command signs in as in tests.
const User = "user"

// ValidatePath is where Azure's own validation is asked for.
const ValidatePath = "/providers/Microsoft.Resources/validateResources"

var namePath = regexp.MustCompile(`(?i)^/subscriptions/[^/]+/providers/[^/]+/checkNameAvailability$`)

func (r Request) isValidation() bool {
	return r.Method == http.MethodPost && r.Client == User && (r.Path == ValidatePath || namePath.MatchString(r.Path))
}

// Object makes Azure's validation refuse each resource of a name with an error, which is JSON. It judges nothing by itself.
func (s *Server) Object(name, errorJSON string) {
	s.lock.Lock()
	defer s.lock.Unlock()
	s.objections[name] = errorJSON
}

func (s *Server) validate(request Request, sent body) Reply {
	if request.Path != ValidatePath {
		for _, resource := range s.stored.byID {
			if resource["name"] == sent["name"] && strings.EqualFold(string(typeOf(resource)), fmt.Sprint(sent["type"])) {
				return ok(body{"nameAvailable": false, "reason": "AlreadyExists", "message": "Described for people."})
			}
		}
		return ok(body{"nameAvailable": true})
	}
	resources, _ := sent["resources"].([]any)
	if sent["provider"] == nil || sent["type"] == nil || sent["scope"] == nil || len(resources) == 0 {
		return Failure(http.StatusBadRequest, "InvalidRequestContent")
	}
	var validated []string
	for _, item := range resources {
		resource, _ := item.(body)
		if objection, isRefused := s.objections[fmt.Sprint(resource["name"])]; isRefused {
			return Reply{Status: http.StatusBadRequest, Body: `{"error": {"code": "ResourceValidationFailed", "message": "Described for people.", "details": [` + objection + `]}}`}
		}
		validated = append(validated, fmt.Sprint(sent["scope"], "/providers/", sent["provider"], "/", sent["type"], "/", resource["name"]))
	}
	return ok(body{"properties": body{"validatedResources": validated}})
}

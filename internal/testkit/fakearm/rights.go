package fakearm

import (
	"net/http"
	"path"
	"slices"
	"strings"

	"github.com/capz-armguard/armguard/internal/arm/armid"
	"github.com/capz-armguard/armguard/internal/base/wildcard"
	"github.com/capz-armguard/armguard/internal/doc/fieldpath"
)

// This file works out the actions of a request from what is sent, and so without armguard's tables.

// Limit gives a controller only some actions in a subscription, where it would otherwise have all. Nil lifts that.
func (s *Server) Limit(subscription string, actions []string) {
	s.lock.Lock()
	defer s.lock.Unlock()
	s.roles[strings.ToLower(subscription)] = actions
}

// Hide lets nobody but a controller read a subscription.
func (s *Server) Hide(subscription string) {
	s.lock.Lock()
	defer s.lock.Unlock()
	s.hidden = append(s.hidden, "/subscriptions/"+strings.ToLower(subscription))
}

func (s *Server) roleAt(id string) []string {
	if role := s.roles[strings.TrimPrefix(subscriptionPrefix.FindString(strings.ToLower(id)), "/subscriptions/")]; role != nil {
		return role
	}
	return []string{"*"}
}

// refusal returns the answer to a request that its role does not allow, and notes its actions.
func (s *Server) refusal(request *Request, sent body) (_ Reply, isRefused bool) {
	request.Actions = append([]string{actionOf(request.Method, request.Path)}, linkedActions(request.Path, sent)...)
	i := slices.IndexFunc(request.Actions, func(action string) bool { return !wildcard.MatchAny(s.roleAt(request.Path), action) })
	if i < 0 {
		return Reply{}, false
	}
	if request.Lacks = request.Actions[i]; i > 0 {
		return Failure(http.StatusForbidden, "LinkedAuthorizationFailed"), true
	}
	return Forbidden, true
}

// typeAt returns that of an ID or of a list.
func typeAt(id string) string {
	last := strings.LastIndex(strings.ToLower(id), "/providers/")
	if last < 0 {
		return "Microsoft.Resources/subscriptions/resourceGroups"
	}
	segments := strings.Split(id[last+len("/providers/"):], "/")
	levels := []string{segments[0]}
	for i := 1; i < len(segments); i += 2 {
		levels = append(levels, segments[i])
	}
	return strings.Join(levels, "/")
}

func actionOf(method, id string) string {
	switch method {
	case http.MethodGet, http.MethodHead:
		return typeAt(id) + "/read"
	case http.MethodDelete:
		return typeAt(id) + "/delete"
	case http.MethodPost:
		return typeAt(path.Dir(id)) + "/" + path.Base(id) + "/action"
	}
	return typeAt(id) + "/write"
}

// joined are the types that it takes join/action to refer to, by their last names.
var joined = strings.Fields(`subnets networksecuritygroups routetables natgateways publicipaddresses publicipprefixes networkinterfaces
	backendaddresspools inboundnatrules ddosprotectionplans virtualnetworks`)

// linkedActions are those on what a body refers to. What Azure has only reported in it, and the controller sends back, counts too.
func linkedActions(self string, sent body) (actions []string) {
	for at, content := range fieldpath.All(sent, nil) {
		text, _ := content.(string)
		if at != nil && at.Parent() != nil && at.Parent().Last().Name == "userAssignedIdentities" {
			text = at.Last().Name
		}
		id, err := armid.Parse(text)
		if err != nil || strings.HasPrefix(strings.ToLower(text+"/"), strings.ToLower(self+"/")) {
			continue
		}
		switch target := string(id.Type); {
		case id.Type.Is(armid.UserAssignedIdentity):
			actions = append(actions, target+"/assign/action")
		case at.Has("remoteVirtualNetwork"):
			actions = append(actions, target+"/peer/action")
		case at.Has("virtualNetworkRules"):
			actions = append(actions, target+"/joinViaServiceEndpoint/action")
		case id.Type.In([]armid.Type{armid.DiskEncryptionSet, armid.GalleryImageVersion, armid.Image}):
			actions = append(actions, target+"/read")
		case slices.Contains(joined, strings.ToLower(path.Base(target))):
			actions = append(actions, target+"/join/action")
		}
	}
	return actions
}

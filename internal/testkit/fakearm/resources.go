package fakearm

import (
	"fmt"
	"maps"
	"net/http"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/capz-armguard/armguard/internal/arm/armid"
)

// body is a resource as JSON. Its fields differ for every type.
type body = map[string]any

// resources holds what has been written, by lower-case ID. It stores what it is sent and validates nothing, except
// that a resource needs its group.
type resources struct {
	byID map[string]body
	// kubeconfig is what every AKS cluster gives as its credentials.
	kubeconfig []byte
}

// serve answers a request for a resource or a list of them.
func (rs *resources) serve(method, path string, sent body) Reply {
	id, isForTags := strings.CutSuffix(path, tagsSuffix)
	stored := rs.byID[strings.ToLower(id)]
	group := groupOf(path)
	lacksGroup := group != "" && rs.byID[group] == nil
	createsGroup := method == http.MethodPut && strings.EqualFold(path, group)
	switch {
	case lacksGroup && !createsGroup:
		return Failure(http.StatusNotFound, "ResourceGroupNotFound")
	case isForTags && stored != nil:
		return tags(stored, sent)
	case method == http.MethodPut:
		rs.put(path, sent)
		return ok(rs.view(path))
	case method == http.MethodPost && strings.HasSuffix(path, "Credential"):
		return ok(body{"kubeconfigs": []body{{"name": "clusterAdmin", "value": rs.kubeconfig}}})
	case method == http.MethodGet && isList(path):
		return ok(body{"value": rs.list(path)})
	case stored == nil && method == http.MethodDelete:
		return Reply{Status: http.StatusNoContent}
	case stored == nil:
		return Missing
	case method == http.MethodPatch:
		overlay(stored, sent)
		rs.put(path, stored)
	case method == http.MethodDelete:
		rs.remove(path)
		return Reply{Status: http.StatusOK}
	}
	return ok(rs.view(path))
}

var groupPrefix = regexp.MustCompile(`^/subscriptions/[^/]+/resourcegroups/[^/]+`)

// groupOf returns the lower-case ID of the group that a path is in, or "".
func groupOf(path string) string { return groupPrefix.FindString(strings.ToLower(path)) }

// isList is true for a path that ends in a type, where an ID has pairs of a type and a name.
func isList(path string) bool {
	return strings.HasPrefix(path, "/subscriptions/") && strings.Count(path, "/")%2 == 1
}

func (rs *resources) put(id string, sent body) {
	sent["id"], sent["name"] = id, path.Base(id)
	if parsed, err := armid.Parse(id); err == nil {
		sent["type"] = string(parsed.Type)
	}
	// These have no such state.
	if !typeOf(sent).In([]armid.Type{armid.RoleAssignment, armid.UserAssignedIdentity}) {
		within(sent, "properties")["provisioningState"] = "Succeeded"
	}
	rs.byID[strings.ToLower(id)] = sent
	rs.complete(id, sent)
}

func (rs *resources) remove(id string) {
	id = strings.ToLower(id)
	rs.shrinkScaleSetOf(rs.byID[id])
	maps.DeleteFunc(rs.byID, func(other string, resource body) bool {
		return other == id || strings.HasPrefix(other, id+"/") || scaleSetOf(resource) == id
	})
}

func (rs *resources) list(collection string) []body {
	collection = strings.ToLower(collection)
	found := []body{}
	for _, id := range slices.Sorted(maps.Keys(rs.byID)) {
		switch {
		case path.Dir(id) == collection, isListedAcross(collection, id, typeOf(rs.byID[id])):
			found = append(found, rs.view(id))
		case scaleSetOf(rs.byID[id])+"/virtualmachines" == collection:
			found = append(found, asInstance(rs.byID[id]))
		}
	}
	return found
}

// isListedAcross is for the list of all in a group, and for that of a type in a whole subscription.
func isListedAcross(collection, id string, t armid.Type) bool {
	if group, isOfGroup := strings.CutSuffix(collection, "/resources"); isOfGroup {
		return strings.HasPrefix(id, group+"/providers/") && strings.Count(string(t), "/") == 1 && !strings.HasPrefix(string(t), "Microsoft.Authorization/")
	}
	subscription := subscriptionPrefix.FindString(collection)
	return strings.HasPrefix(id, subscription+"/") && strings.EqualFold(collection, subscription+"/providers/"+string(t))
}

const tagsSuffix = "/providers/Microsoft.Resources/tags/default"

// tags serves the API that reads and merges the tags of any resource.
func tags(resource, sent body) Reply {
	if sent != nil {
		maps.Copy(within(resource, "tags"), within(sent, "properties", "tags"))
	}
	return ok(body{"id": fmt.Sprint(resource["id"], tagsSuffix), "properties": body{"tags": resource["tags"]}})
}

// within returns the mapping at a path, and makes it if there is none.
func within(fields body, names ...string) body {
	for _, name := range names {
		inner, isMapping := fields[name].(body)
		if !isMapping {
			inner = body{}
			fields[name] = inner
		}
		fields = inner
	}
	return fields
}

func overlay(stored, patch body) {
	for name, value := range patch {
		if inner, isMapping := value.(body); isMapping {
			overlay(within(stored, name), inner)
		} else {
			stored[name] = value
		}
	}
}

func typeOf(resource body) armid.Type {
	text, _ := resource["type"].(string)
	return armid.Type(text)
}

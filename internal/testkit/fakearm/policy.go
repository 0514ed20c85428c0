package fakearm

import (
	"encoding/json"
	"fmt"
	"os"
	"path"
	"strings"
)

const authorization = "/providers/Microsoft.Authorization/"

// Govern makes some files the Azure Policy of a subscription. Each is a list of assignments, definitions or initiatives. One without
// an ID, as a library keeps it, gets that by which another refers to its name.
func (s *Server) Govern(subscription string, files ...string) error {
	var documents []body
	for _, file := range files {
		var list []body
		text, err := os.ReadFile(file)
		if err == nil {
			err = json.Unmarshal(text, &list)
		}
		if err != nil {
			return fmt.Errorf("%s: %w", file, err)
		}
		for _, document := range list {
			if document["properties"] == nil {
				document = body{"name": document["name"], "properties": document} // The Azure CLI prints them flat.
			}
			documents = append(documents, document)
		}
	}
	referred, scope := referencesIn(documents), "/subscriptions/"+subscription
	lists := map[string][]body{}
	for _, document := range documents {
		name, properties := fmt.Sprint(document["name"]), within(document, "properties")
		if properties["policyDefinitionId"] != nil {
			document["id"] = fmt.Sprint(properties["scope"], authorization, "policyAssignments/", name)
		} else if document["id"] == nil {
			document["id"] = referred[strings.ToLower(name)]
		}
		// The tenant lists what is built in, and the subscription all else.
		id, _ := document["id"].(string)
		list := authorization + path.Base(path.Dir(id))
		if !strings.HasPrefix(id, authorization) {
			list = scope + list
		}
		lists[strings.ToLower(list)] = append(lists[strings.ToLower(list)], document)
	}
	for list, items := range lists {
		s.Answer(list, ok(body{"value": items}))
	}
	return nil
}

// referencesIn returns the IDs of the definitions that some documents assign or include, by their names in lower case.
func referencesIn(documents []body) map[string]string {
	ids := map[string]string{}
	for _, document := range documents {
		properties := within(document, "properties")
		members, _ := properties["policyDefinitions"].([]any)
		for _, each := range append([]any{properties}, members...) {
			if id, refers := each.(body)["policyDefinitionId"].(string); refers {
				ids[strings.ToLower(path.Base(id))] = id
			}
		}
	}
	return ids
}

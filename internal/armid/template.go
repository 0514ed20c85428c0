package armid

import (
	"fmt"
	"strings"
)

// Format writes the ID of a resource of type t in a resource group. names has one name for each level of the type.
func Format(subscription, group string, t Type, names ...string) string {
	id := "/subscriptions/" + subscription + "/resourceGroups/" + group
	if t == ResourceGroup {
		return id
	}
	levels := strings.Split(string(t), "/")
	id += "/providers/" + levels[0]
	for i, level := range levels[1:] {
		id += fmt.Sprintf("/%s/%s", level, names[i])
	}
	return id
}

// Shape shows how an ID of type t is written, with placeholders for its variable parts.
func Shape(t Type) string {
	names := make([]string, strings.Count(string(t), "/"))
	for i := range names {
		names[i] = "{name}"
	}
	return Format("{subscription}", "{group}", t, names...)
}

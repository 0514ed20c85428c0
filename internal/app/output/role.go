package output

import (
	"github.com/capz-armguard/armguard/internal/run"
	"github.com/capz-armguard/armguard/internal/target/facts"
)

// Role is a custom role in the form that the Azure CLI takes.
type Role struct {
	Name             string   `json:"Name"`
	IsCustom         bool     `json:"IsCustom"`
	Description      string   `json:"Description"`
	Actions          []string `json:"Actions"`
	NotActions       []string `json:"NotActions"`
	DataActions      []string `json:"DataActions"`
	NotDataActions   []string `json:"NotDataActions"`
	AssignableScopes []string `json:"AssignableScopes"`
}

// NewRole names the role after its credential.
func NewRole(role run.Role) Role {
	printed := Role{
		Name: role.Credential.String(), IsCustom: true, Description: "What CAPZ and ASO need for the objects that use " + role.Credential.String() + ".",
		Actions: role.Actions, NotActions: []string{}, DataActions: []string{}, NotDataActions: []string{},
	}
	for _, subscription := range role.Subscriptions {
		printed.AssignableScopes = append(printed.AssignableScopes, facts.ScopeOf(subscription))
	}
	return printed
}
